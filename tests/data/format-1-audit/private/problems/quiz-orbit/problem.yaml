format: 1
fixed: true
title: quiz orbit
benchmark: quiz
fields:
- imported
imported:
  source: questions
  ids:
  - orbit
  unmet: []
  sha256: 26b7830b0eeb3830eb86e727ade34d5f7b0ef642906904fc23a327d22a892c24
parts:
  challenge:
    level: challenge
    kind: number
    answer: '6'
    question: Give the radius of the innermost stable circular orbit of a Schwarzschild black hole, in
      units of $GM/c^2$.
    source_id: orbit
    rtol: '0.01'

format: 1
fixed: true
title: quiz hydrogen
benchmark: quiz
fields:
- imported
imported:
  source: questions
  ids:
  - hydrogen
  unmet: []
  sha256: f5d787101a2421303d36979cd2c6bb8fbb566b6dbf97b533fc6b65cb898e9621
parts:
  challenge:
    level: challenge
    kind: number
    answer: -13.6 eV
    question: What is the ground-state energy of the hydrogen atom?
    source_id: hydrogen
    rtol: '0.01'

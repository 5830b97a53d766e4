format: 1
fixed: true
title: quiz rolling
benchmark: quiz
fields:
- imported
imported:
  source: questions
  ids:
  - rolling
  unmet: []
  sha256: 2d6654f16f692e130a91866d717f80fcd02c46bc5880f90aedf461e0f90ae4be
parts:
  challenge:
    level: challenge
    kind: formula
    answer: \frac{5}{7} g \sin\theta
    question: A uniform solid ball rolls down a slope of angle $\theta$. Find its acceleration.
    source_id: rolling
    rtol: '0.01'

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
  sha256: c17af174f87975d1ca58e628607426c72e6305ea1f6037c787c4f552a4a5138f
parts:
  challenge:
    level: challenge
    kind: formula
    answer: \frac{5}{7} g \sin\theta
    question: A uniform solid ball rolls without slipping down a slope of angle $\theta$. Find its acceleration
      in terms of $g$ and $\theta$.
    source_id: rolling
    rtol: '0.01'

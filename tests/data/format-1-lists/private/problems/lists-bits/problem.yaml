format: 1
fixed: true
title: lists bits
benchmark: lists
fields:
- imported
imported:
  source: questions
  ids:
  - bits
  unmet: []
  sha256: 8844218b58f9eea1803fce6f8d8e84ce939f63197926dc3214197a3369f48b9d
parts:
  challenge:
    level: challenge
    kind: number
    answer: '1024'
    question: How many states have ten spins of one half?
    source_id: bits
    rtol: '0.01'

format: 1
fixed: true
title: lists fall
benchmark: lists
fields:
- imported
imported:
  source: questions
  ids:
  - fall
  unmet: []
  sha256: 1e6cedaa9907ab7e621dc1d616450188299bd1ddbce3a679ff82fd8f13803bdd
parts:
  challenge:
    level: challenge
    kind: formula
    answer: v = \sqrt{2gh}, t = \sqrt{2h/g}
    question: A stone falls from rest through a height $h$. Find its speed and the time.
    source_id: fall
    rtol: '0.01'

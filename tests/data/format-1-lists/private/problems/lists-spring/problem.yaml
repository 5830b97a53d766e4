format: 1
fixed: true
title: lists spring
benchmark: lists
fields:
- imported
imported:
  source: questions
  ids:
  - spring
  unmet: []
  sha256: e07e9ee0665b0139b0131e835d3d64a06d2d00917503132f95e93a5eccc523c9
parts:
  challenge:
    level: challenge
    kind: formula
    answer: \omega = \sqrt{k/m}, E = k A^2/2
    question: Find the angular frequency and the energy of a mass $m$ on a spring $k$, at amplitude $A$.
    source_id: spring
    rtol: '0.01'

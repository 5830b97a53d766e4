format: 1
fixed: true
title: Challenge_1
benchmark: critpt
fields:
- unclassified
imported:
  source: critpt
  ids:
  - Challenge_1_main
  unmet: []
  sha256: 18bcbe8cd837b31d94e857f89d441e3c41496ca33c2a6d59281bb48ae50b9252
setup: A ball of radius $r$ has the moment of inertia $\frac{2}{5} r^2$.
parts:
  challenge:
    level: challenge
    source_id: Challenge_1_main
    kind: expression
    arguments:
    - r
    question: Find it for a ring.
    template: |-
      import sympy as sp

      r = sp.symbols('r')

      def answer(r):
          # ------------------ FILL IN YOUR RESULTS BELOW ------------------
          value = ...
          # ------------------------------------

          return value

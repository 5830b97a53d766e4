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
  sha256: 1ff04c74ca50124a52a07b3b7d9a3b3b5b0d5efaa10c42f71db0fd16d911f969
setup: A ball of radius $r$ has the moment of inertia $\frac{2}{5} r^2$.
parts:
  challenge:
    level: challenge
    source_id: Challenge_1_main
    kind: expression
    arguments:
    - r
    question: Find that of a disc.
    template: |-
      import sympy as sp

      r = sp.symbols('r')

      def answer(r):
          # ------------------ FILL IN YOUR RESULTS BELOW ------------------
          value = ...
          # ------------------------------------

          return value

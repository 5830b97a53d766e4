format: 1
fixed: true
title: disc
benchmark: critpt-answered
fields:
- unclassified
imported:
  source: critpt
  ids:
  - disc_main
  unmet: []
  sha256: 40eeecc509c71761e71746d41c69525ee0cf4b6d842772c009eed920c14ffa02
setup: A ball of radius $r$ has the moment of inertia $\frac{2}{5} r^2$.
parts:
  challenge:
    level: challenge
    source_id: disc_main
    kind: expression
    arguments:
    - r
    question: Find it for a disc.
    template: |-
      import sympy as sp

      r = sp.symbols('r')

      def answer(r):
          # ------------------ FILL IN YOUR RESULTS BELOW ------------------
          value = ...
          # ------------------------------------

          return value
    answer: |-
      import sympy as sp

      r = sp.symbols('r')

      def answer(r):
          value = r**2/2


          return value
    rtol: 1e-12

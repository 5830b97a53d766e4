format: 1
title: Tunnelling in a double well
fields: [quantum-mechanics]
research_type: computation
origin: new-application
methods:
  reference: Diagonalisation in a basis of oscillator states.
  check: Numerov shooting from the origin, in C.

# The check is a compiled program. {build} is a scratch folder, and a file named here is hashed.
solvers:
  check:
    build: [cc, -O2, -o, "{build}/numerov", numerov.c, -lm]
    command: ["{build}/numerov"]
    conda: environment.yaml  # used with --sdm conda
    mem_mb: 300
    runtime: 5

parameters:
  quadratic:
    type: real
    domain: {min: -8, max: 8}
    draw: {min: -4, max: -1, step: 0.01}
  quartic:
    type: real
    domain: {min: 0, max: 8}
    draw: {min: 0.8, max: 2, step: 0.01}
source_point: {quadratic: 0, quartic: 1}

parts:
  even: {level: checkpoint, quantity: even, rtol: 1e-6, atol: 1e-7}
  odd: {level: checkpoint, quantity: odd, rtol: 1e-6, atol: 1e-7}
  challenge: {level: challenge, quantity: splitting, rtol: 1e-6}

anchors:
  - parameters: {quadratic: 4, quartic: 0}
    values: {even: 2, odd: 6, splitting: 4}
    rtol: 1e-9
    source: Closed form, for the harmonic oscillator.

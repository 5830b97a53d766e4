format: 1
title: Onset of Tollmien–Schlichting waves over a slippery wall
fields: [fluid-dynamics]
research_type: computation
origin: modified-result
authorship: model-written
sources: []
methods:
  reference: >-
    Stream function and vorticity are collocated at Chebyshev points, and Newton's method finds the
    nose of the neutral curve.
  check: >-
    Compound matrices are shot towards the wall with an implicit Runge–Kutta rule, and the neutral
    Reynolds number is minimised over the wavenumber.

# draw.py holds the ranges, which depend on the flow.
parameters:
  flow:
    type: text
    description: >-
      blasius is the boundary layer, in the length unit sqrt(nu x / U); poiseuille is the channel,
      in units of the half-width and the centre-line speed
    domain: {choices: [blasius, poiseuille]}
  reynolds:
    type: real
    description: the Reynolds number in those units
    domain: {above: 0}
  alpha:
    type: real
    description: the real, non-zero wavenumber of a disturbance exp(i alpha (x - c t))
  slip:
    type: real
    description: Navier's slip length, for the base flow and the disturbance
    default: 0
    domain: {min: 0}
  gradient:
    type: real
    description: the exponent m of the outer stream x^m; blasius only
    default: 0
    domain: {min: -0.09, max: 1}
  hartmann:
    type: real
    description: the Hartmann number of a field normal to the walls; poiseuille only
    default: 0
    domain: {min: 0, max: 20}
  onset:
    type: integer
    description: 1 adds critical_reynolds and neutral_reynolds, where they are found
    default: 0
    domain: {choices: [0, 1]}

source_point: {flow: poiseuille, reynolds: 10000, alpha: 1, onset: 1}

parts:
  wall-shear: {level: checkpoint, quantity: wall_shear, rtol: 1e-6}
  # Im c passes through zero within the ranges.
  phase-speed: {level: checkpoint, quantity: phase_speed, rtol: 1e-6, atol: 1e-8}
  neutral: {level: checkpoint, quantity: neutral_reynolds, rtol: 1e-6}
  challenge: {level: challenge, quantity: critical_reynolds, rtol: 1e-6}

anchors:
  - parameters: {flow: poiseuille, reynolds: 10000, alpha: 1}
    values: {c_re: 0.23752649, c_im: 0.00373967}
    atol: 1e-8
    source: A published value, recalled and recomputed, for Orszag's plane Poiseuille mode.
  - parameters: {flow: blasius, reynolds: 580, alpha: 0.179}
    values: {c_re: 0.36412287, c_im: 0.00795972}
    atol: 1e-8
    source: A published value, recalled and recomputed, for Mack's Blasius mode.
  - parameters: {flow: blasius, reynolds: 580, alpha: 0.179}
    values: {wall_shear: 0.332057336215}
    atol: 1e-12
    source: A published value, recalled and recomputed, for the Blasius constant.
  - parameters: {flow: poiseuille, reynolds: 10000, alpha: 1, onset: 1}
    values: {critical_reynolds: 5772.22}
    atol: 0.005
    source: A published value, recalled and recomputed, for Orszag's critical Reynolds number.
  - parameters: {flow: poiseuille, reynolds: 10000, alpha: 1, hartmann: 1, onset: 1}
    values: {critical_reynolds: 10016.262}
    atol: 0.001
    source: A published value, recalled and recomputed, for Takashima's Hartmann flow.
  - parameters: {flow: poiseuille, reynolds: 10000, alpha: 1, hartmann: 1, slip: 1/100}
    values: {wall_shear: sinh(1)/(cosh(1) - 1 + sinh(1)/100)}
    rtol: 1e-12
    source: Closed form. Hartmann flow with slip is a constant minus a multiple of cosh(H y).
  - parameters: {flow: blasius, reynolds: 10000, alpha: 0.16}
    values: {c_re: 0.30451, c_im: -0.02359}
    atol: 1e-5
    source: >-
      Model-computed, as the least damped slow mode of the full matrix spectrum. The other wall
      mode, at 0.17707 - 0.03905i, is easily reached in its place.

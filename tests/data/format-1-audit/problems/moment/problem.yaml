format: 1
title: Moment of inertia of a graded rod
fields: [mechanics]
research_type: theory
origin: new-application
methods: {reference: the closed form, check: integration}
parameters:
  n: {type: integer, draw: {min: 3, max: 60, step: 1}}
source_point: {n: 1}
parts:
  challenge:
    {level: challenge, kind: formula, quantity: inertia, symbols: {M: {above: 0}, L: {above: 0}}}
anchors: [{parameters: {n: 0}, values: {inertia: M*L**2/3}, source: the uniform rod}]

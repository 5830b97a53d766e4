format: 1
title: A cylinder rolling in a trough
# One problem with a typed answer. It is unverified, and scored only on request, until a check.py
# whose solve() returns the same answer stands beside this file.
fixed: true
fields: [mechanics]
parts:
  challenge: {level: challenge, answer: 2*pi*sqrt(3*(0.73 - 0.11)/(2*9.81)), rtol: 1e-4, unit: s}

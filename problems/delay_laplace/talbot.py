"""The expansion of inversion.py at many times at once, in doubles.

Term n is inverted at t − nτ on Talbot's contour, moved to the right of any growing pole. Two
contours give the error. A time at which they differ, or at which a complex pole could lie outside
both, is left to the slower inversion in mpmath.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from delay_laplace.inversion import Equation, invert, poles
from physassay import Estimate

NODES = (32, 40)
AGREEMENT = 1e-9
MAX_TERMS = 2000
# In z = s t, both contours enclose a pole this near the axis, and one this far left has died.
ENCLOSED, DEAD = 4, -60


def on_contour(
    equation: Equation, n: int, elapsed: NDArray[np.float64], shift: float, nodes: int
) -> NDArray[np.float64]:
    """Term n at positive times t − nτ, by the midpoint rule on the contour's upper half."""
    theta = np.pi * np.arange(1, nodes, 2) / nodes
    cot = 1 / np.tan(0.6407 * theta)
    z = nodes * (0.5017 * theta * cot - 0.6122 + 0.2645j * theta)
    slope = 0.5017 * (cot - 0.6407 * theta * (1 + cot**2)) + 0.2645j
    s = shift + z / elapsed[:, None]
    p = s - sum(float(weight) * s ** float(order) for order, weight in equation.terms)
    drive = float(equation.k + equation.c * equation.history)  # exact, as it may cancel
    source = (float(equation.f0) + drive / s) / p - (float(equation.history) / s if n else 0)
    total = ((float(equation.c) / p) ** n * source) @ (np.exp(z) * slope)
    return np.asarray(2 * total.imag * np.exp(shift * elapsed) / elapsed)


def invert_all(equation: Equation, times: list[Fraction]) -> list[Estimate]:
    """f at increasing times."""
    count = math.ceil(times[-1] / equation.tau) if equation.c else 1
    if count > MAX_TERMS:
        return [invert(equation, t) for t in times]
    roots = [complex(s) for s in poles(equation, 30)]
    shift = max([0.0] + [s.real for s in roots])
    sums = np.zeros((len(NODES), len(times)))
    with np.errstate(all="ignore"):
        for n in range(count):
            start = n * equation.tau
            elapsed = np.array([float(t - start) for t in times if t > start])
            tail = sums[:, len(times) - len(elapsed) :]
            tail += [on_contour(equation, n, elapsed, shift, nodes) for nodes in NODES]
            for s in roots:
                outside = (abs(s.imag) * elapsed > ENCLOSED) & (s.real * elapsed > DEAD)
                tail[:, outside] = np.nan
        errors = np.abs(sums[1] - sums[0])
        settled = errors < AGREEMENT * np.abs(sums[1])
    return [
        Estimate(float(value), float(error)) if good else invert(equation, t)
        for t, value, error, good in zip(times, sums[1], errors, settled, strict=True)
    ]

"""The expansion of inversion.py at many times at once, in hardware floating point.

Term n is inverted at t − nτ on Talbot's contour, moved to the right of any growing pole and
stretched upwards round any complex one. Two contours give the error. A time at which they differ is
left to larger contours in long doubles, and then to the slower inversion in mpmath.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from delay_laplace.inversion import Equation, invert, poles
from physassay import Estimate

Kind = type[np.floating[Any]]
Reals = NDArray[np.floating[Any]]

# More nodes resolve later terms and enclose further poles, but lose more digits to rounding.
PASSES: tuple[tuple[Kind, tuple[int, int]], ...] = (
    (np.float64, (32, 40)),
    (np.longdouble, (56, 64)),
    (np.longdouble, (88, 96)),
)
FEW = 20  # times, which are not worth another pass
AGREEMENT = 1e-9
MAX_TERMS = 2000
MAX_STRETCH = 40
# In z = s t, a contour encloses a pole this near the axis per node, and one this far left has died.
ENCLOSED, DEAD = 1 / 8, -60


def rounded(x: Fraction, kind: Kind) -> Any:
    """An exact number in a floating type that may be longer than a double."""
    return kind(float(x)) + kind(float(x - Fraction(float(x))))


def on_contour(
    equation: Equation, n: int, elapsed: Reals, shift: float, nodes: int, stretch: int
) -> Reals:
    """Term n at positive times t − nτ, by the midpoint rule on the contour's upper half."""
    kind = elapsed.dtype.type
    theta = np.arccos(kind(-1)) * np.arange(1, nodes * stretch, 2) / (nodes * stretch)
    height = 0.2645j * stretch
    cot = 1 / np.tan(0.6407 * theta)
    z = nodes * (0.5017 * theta * cot - 0.6122 + height * theta)
    slope = 0.5017 * (cot - 0.6407 * theta * (1 + cot**2)) + height
    s = shift + z / elapsed[:, None]
    p = s - sum(rounded(w, kind) * s ** rounded(order, kind) for order, w in equation.terms)
    drive = equation.k + equation.c * equation.history  # exact, as it may cancel
    f0, k, c, h = (rounded(x, kind) for x in (equation.f0, drive, equation.c, equation.history))
    source = (f0 + k / s) / p - (h / s if n else 0)
    total = ((c / p) ** n * source) @ (np.exp(z) * slope)
    return np.asarray(2 * total.imag * np.exp(shift * elapsed) / (stretch * elapsed))


def settled(
    equation: Equation, times: list[Fraction], count: int, kind: Kind, nodes: tuple[int, int]
) -> dict[Fraction, Estimate]:
    """The sum of `count` terms, at those times at which two contours agree."""
    roots = [complex(s) for s in poles(equation, 30)]
    shift = max([0.0] + [s.real for s in roots])
    sums = np.zeros((2, len(times)), kind)
    with np.errstate(all="ignore"):
        for n in range(count):
            start = n * equation.tau
            elapsed = np.array([rounded(t - start, kind) for t in times if t > start], kind)
            tail = sums[:, len(times) - len(elapsed) :]
            needed = np.ones(len(elapsed))
            for s in roots:
                reach = abs(s.imag) * elapsed * (s.real * elapsed > DEAD)
                needed = np.maximum(needed, reach / (ENCLOSED * nodes[0]))
            stretch = math.ceil(min(needed.max(initial=1), MAX_STRETCH))
            tail += [on_contour(equation, n, elapsed, shift, size, stretch) for size in nodes]
            tail[:, needed > stretch] = np.nan
        values, errors = sums[1].astype(float), np.abs(sums[1] - sums[0]).astype(float)
        agree = np.isfinite(values) & (errors < AGREEMENT * np.abs(values))
    return {
        t: Estimate(float(value), float(error))
        for t, value, error, good in zip(times, values, errors, agree, strict=True)
        if good
    }


def invert_all(equation: Equation, times: list[Fraction]) -> list[Estimate]:
    """f at increasing times."""
    count = math.ceil(times[-1] / equation.tau) if equation.c else 1
    found: dict[Fraction, Estimate] = {}
    rest = times if count <= MAX_TERMS else []
    for kind, nodes in PASSES:
        if rest:
            found |= settled(equation, rest, count, kind, nodes)
        rest = [t for t in rest if t not in found]
        if len(rest) <= FEW:
            break
    return [found[t] if t in found else invert(equation, t) for t in times]

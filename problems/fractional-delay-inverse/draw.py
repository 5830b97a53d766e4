"""Draws an equation with one or two fractional terms, and a window that its curve fills.

Every curve drops from f0 in a cusp, climbs to a corner at τ and then oscillates. No equation
without a delay has the corner. Short delays can mimic the memory, but not with the terms that
remain once the source and the feedback have theirs. So the draw is made in ratios that keep this
shape.
"""

import math
from fractions import Fraction
from typing import Any

from delay_laplace.inversion import Equation, merge_terms
from delay_laplace.talbot import invert_all

GRID = Fraction(1, 10)  # of the window's limits


def draw(rng: Any) -> dict[str, Fraction]:
    """The parameters of a variant."""

    def between(low: float, high: float) -> Fraction:
        return Fraction(rng.integer(round(100 * low), round(100 * high)), 100)

    def rounded(value: float) -> Fraction:
        return Fraction(round(1000 * value), 1000)

    tau, f0 = between(0.7, 1.4), between(1.5, 3)
    # The memory's strength over one delay, against that of f', and the first term's share of it.
    memory = float(between(6, 11))
    if rng.choice([True, False]):
        share, alpha, beta = between(0.2, 0.4), between(0.15, 0.35), between(0.55, 0.7)
    else:
        share, alpha, beta = Fraction(0), Fraction(1, 2), between(0.45, 0.6)
    a, b = (
        rounded(-memory * part * math.gamma(2 - order) / float(tau) ** float(1 - order))
        for part, order in ((share, alpha), (1 - share, beta))
    )
    # A unit source moves f by about 1/stiffness within one delay.
    stiffness = (1 + memory) / tau
    c = rounded(-stiffness * between(0.85, 1.15))
    k = rounded(stiffness * f0 * between(0.4, 0.55))
    corner = f0 * between(0.75, 0.9)  # roughly f(τ)
    history = rounded((stiffness * corner - f0 / tau - k) / c)
    t_max = Fraction(round(2 * tau * between(4, 5)), 2)

    equation = Equation(merge_terms((alpha, a), (beta, b)), c, tau, k, history, f0)
    times = [tau * j / 20 for j in range(1, math.floor(20 * t_max / tau) + 1)]
    values = [float(f0), *(float(f.value) for f in invert_all(equation, times))]
    return {
        **{"a": a, "alpha": alpha, "b": b, "beta": beta, "c": c, "tau": tau, "k": k},
        **{"history": history, "f0": f0, "t_max": t_max},
        "f_min": GRID * math.floor(min(values) / GRID - 0.5),
        "f_max": GRID * math.ceil(max(values) / GRID + 0.5),
    }

"""Universal constants as limits along the superstable orbits of the map itself.

At the parameter μ_n with period P = p^n, let d_n = f^{P/p}(0), and let
w_n(s) = (Σ_t |∂x_P/∂x_t|^s)^{1/s} be the width that unit stable noise gains in one period. Then

    (μ_n − μ_{n−1})/(μ_{n+1} − μ_n) → δ,   d_n/d_{n+1} → α,   |d_n/d_{n+1}| w_{n+1}/w_n → κ(s).

The equation ln κ(s) = target · ln δ is solved at each level. All four sequences approach their
limits as sums of geometric terms, which Wynn's epsilon algorithm removes. The error is the change
of the extrapolated value over the last levels.
"""

from fractions import Fraction
from itertools import pairwise
from math import exp, inf, log

import numpy as np
from superstable import Orbit, cascade

from physassay import DomainError, Estimate

GOAL = 4e-9
ACCEPTED = 2e-8
LONGEST_PERIOD = 2**18


def shanks(sequence: list[float]) -> float:
    """The last entry of the highest even column of the epsilon table."""
    before, column, best = [0.0] * len(sequence), sequence, sequence[-1]
    for order in range(1, len(sequence)):
        steps = [b - a for a, b in pairwise(column)]
        if 0 in steps:
            break
        before, column = column, [e + 1 / d for e, d in zip(before[1:], steps, strict=False)]
        if order % 2 == 0:
            best = column[-1]
    return best


def limit(sequence: list[float]) -> tuple[float, float]:
    """The limit and its relative error. Two changes are used, as one can be small by chance."""
    if len(sequence) < 4:
        return 0, inf
    old, recent, new = (shanks(sequence[: len(sequence) - k]) for k in (2, 1, 0))
    return new, max(abs(recent / new - 1), abs(old / new - 1) / 10)


def log_growth(outer: Orbit, inner: Orbit, index: float) -> tuple[float, float]:
    """s ln κ(s) between two levels, and its derivative in s."""
    value = slope = 0.0
    for sign, orbit in ((-1, outer), (1, inner)):
        logs = np.log(np.abs(orbit.gains / orbit.distance))
        weights = np.exp(index * (logs - logs.max()))
        value += sign * (log(weights.sum()) + index * logs.max())
        slope += sign * (weights @ logs) / weights.sum()
    return float(value), float(slope)


def crossing(outer: Orbit, inner: Orbit, log_factor: float) -> float | None:
    """Newton's method from s = 0, where s ln κ is ln p, climbs to the first root."""
    index = 0.0
    for _ in range(40):
        value, slope = log_growth(outer, inner, index)
        step = (value - index * log_factor) / (log_factor - slope)
        index += step
        if not 0 < index < 4:
            break
        if abs(step) < 1e-10 * index:
            return index
    return None


def solve(z: Fraction, period: int, target: Fraction) -> dict[str, object]:
    if z < Fraction(101, 100):
        raise DomainError("a cascade needs z > 1, and its ratios settle too slowly below z = 1.01")
    terms: dict[str, list[float]] = {"delta": [], "alpha": [], "noise_factor": [], "levy_index": []}
    limits: dict[str, tuple[float, float]] = {}
    for outer, inner in pairwise(cascade(z, period)):
        ratio = outer.gap / inner.gap
        terms["delta"].append(ratio)
        terms["alpha"].append(outer.distance / inner.distance)
        terms["noise_factor"].append(exp(log_growth(outer, inner, 2)[0] / 2))
        index = crossing(outer, inner, float(target) * log(ratio)) if target else None
        terms["levy_index"] = [] if index is None else [*terms["levy_index"], index]
        limits = {name: limit(sequence) for name, sequence in terms.items()}
        needed = ["delta", "alpha"] + (["noise_factor", "levy_index"] if index else [])
        if all(limits[name][1] < GOAL for name in needed):
            break
        if len(inner.gains) * period > LONGEST_PERIOD:
            break
    result: dict[str, object] = {
        name: Estimate(value, abs(value) * error)
        for name, (value, error) in limits.items()
        if error < ACCEPTED and (name != "levy_index" or value <= 2)
    }
    if not {"delta", "alpha"} <= result.keys():
        raise DomainError(f"the cascade converges too slowly for 7 digits at z = {float(z):g}")
    return result

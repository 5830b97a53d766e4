"""Comparisons of two scores on the same families. Each takes the families' differences."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from physassay.stats.scores import Z

ALPHA, POWER = 0.05, 0.8
_GRID = 25_200  # a multiple of the usual numbers of runs, parts and variants
_MOST_STEPS = 100_000


class Difference(NamedTuple):
    families: int
    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    wins: int
    losses: int
    spread: float  # the standard deviation of one family's difference


def interval(differences: Sequence[float]) -> tuple[float, float, float]:
    """The ends of the 95% interval for the mean, and the spread that it rests on.

    One family won and one lost are added, so that it never shrinks to a point. For families that
    are all right or all wrong, that is Bonett and Price's adjusted Wald interval.
    """
    padded, observed = [*differences, 1.0, -1.0], fmean(differences)
    centre = fmean(padded)
    spread = math.sqrt(fmean([(value - centre) ** 2 for value in padded]))
    half = Z * spread / math.sqrt(len(padded))
    return max(-1.0, min(centre - half, observed)), min(1.0, max(centre + half, observed)), spread


def difference(differences: Sequence[float]) -> Difference:
    low, high, spread = interval(differences)
    wins, losses = (sum(sign * value > 1e-12 for value in differences) for sign in (1, -1))
    mean, p_value = fmean(differences), sign_flip(differences)
    return Difference(len(differences), mean, low, high, p_value, wins, losses, spread)


def sign_flip(differences: Sequence[float]) -> float:
    """The exact two-sided permutation test. With differences of ±1 it is McNemar's exact test."""
    import numpy as np

    steps = [round(value * _GRID) for value in differences]
    unit = math.gcd(*steps) or 1
    unit = max(unit, math.ceil(sum(map(abs, steps)) / _MOST_STEPS))
    steps = [step for value in steps if (step := round(value / unit))]
    tail = min(sum(abs(step) for step in steps if step * sign > 0) for sign in (1, -1))
    chances = np.zeros(tail + 1)  # of each sum of the steps that happen to be positive
    chances[0] = 1
    for step in map(abs, steps):
        chances[step:] += chances[: max(0, tail + 1 - step)].copy()
        chances /= 2
    return min(1.0, 2 * math.fsum(chances))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust for several tests, so that the chance of any false finding stays under the level."""
    adjusted, largest = [0.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        largest = max(largest, min(1.0, (len(p_values) - place) * p_values[index]))
        adjusted[index] = largest
    return adjusted


def widened(spread: float, gap: float) -> float:
    """The spread if a share `gap` of families were won outright, beyond the present differences."""
    return math.sqrt(spread**2 + gap * (1 - gap))


def families_needed(gap: float, spread: float, tests: int = 1) -> int | None:
    """The families that show a true gap 80% of the time, as one of several tests at 5%."""
    if abs(gap) < 1e-9:
        return None
    level, quantile = ALPHA / tests, NormalDist().inv_cdf
    normal = ((quantile(1 - level / 2) + quantile(POWER)) * spread / gap) ** 2
    # However clear the gap, the exact test's p is at least 2/2ⁿ.
    return math.ceil(max(normal, math.log2(2 / level)))

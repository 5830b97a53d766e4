"""Accuracy, consistency and the Wilson interval."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import NormalDist, fmean
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Score(NamedTuple):
    families: int
    variants: int
    accuracy: float
    ci_low: float
    ci_high: float
    consistent: float


def wilson(share: float, count: int) -> tuple[float, float]:
    """The 95% interval of Wilson (1927), which keeps its width at 0% and at 100%."""
    weight = _Z**2 / count
    centre = (share + weight / 2) / (1 + weight)
    half = _Z * math.sqrt(share * (1 - share) / count + weight / (4 * count)) / (1 + weight)
    return max(0.0, centre - half), min(1.0, centre + half)


def score(attempts: Iterable[tuple[str, str, str, bool]]) -> Score:
    """Each attempt is its family, variant and part, and whether it is correct.

    Runs are averaged within a part, parts within a variant and variants within a family. The
    interval counts each family once. A family's score lies between 0 and 1, so its variance is at
    most that of one coin, and the interval errs on the wide side.
    """
    nested: dict[str, dict[str, dict[str, list[bool]]]] = defaultdict(lambda: defaultdict(dict))
    for family, variant, part, correct in attempts:
        nested[family][variant].setdefault(part, []).append(correct)

    def overall(of_runs: Callable[[list[bool]], float]) -> float:
        return fmean(
            fmean(fmean(map(of_runs, parts.values())) for parts in variants.values())
            for variants in nested.values()
        )

    accuracy = overall(fmean)
    consistent = overall(lambda runs: 5 * sum(runs) >= 4 * len(runs))
    variants = sum(map(len, nested.values()))
    return Score(len(nested), variants, accuracy, *wilson(accuracy, len(nested)), consistent)

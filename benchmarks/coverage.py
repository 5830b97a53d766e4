"""How often the 95% intervals hold the truth, on seeded clustered data.

Each family's chance of success is drawn from a beta distribution with a given mean and correlation
within the family, and is tried 15 times, as three variants in five runs are. For a difference, a
second entry finds the same families hard, and is right only 70% as often.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import binom

from physassay.stats.paired import interval
from physassay.stats.scores import bounds, clopper_pearson

MEANS, CORRELATIONS, TRIES = (0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99), (0.1, 0.4, 0.7), 15
FAMILIES = (5, 10, 17, 20, 40, 70)


def _holds(ends: Any, truth: float) -> Any:
    return (ends[0] <= truth) & (truth <= ends[1])


def coverage(families: int, repeats: int) -> dict[str, dict[tuple[float, float], float]]:
    rng = np.random.default_rng(families)
    found: dict[str, dict[tuple[float, float], float]] = {"accuracy": {}, "difference": {}}
    for mean, correlation in itertools.product(MEANS, CORRELATIONS):
        size = 1 / correlation - 1
        chances = rng.beta(mean * size, (1 - mean) * size, (repeats, families))
        first, second = (rng.binomial(TRIES, share * chances) / TRIES for share in (1, 0.7))
        totals, counts = np.unique((first * TRIES).round().sum(axis=1), return_counts=True)
        ends = np.array([bounds(total / TRIES / families, families) for total in totals]).T
        found["accuracy"][mean, correlation] = counts @ _holds(ends, mean) / repeats
        ends = np.array([interval(row) for row in (first - second)[: repeats // 40].tolist()]).T
        found["difference"][mean, correlation] = _holds(ends, 0.3 * mean).mean()
    return found


def all_or_nothing(
    method: Callable[[float, int], tuple[float, float]], families: int
) -> list[float]:
    """The exact coverage at each of 99 accuracies, if every family is one toss of a coin."""
    counts = np.arange(families + 1)
    low, high = np.array([method(count / families, families) for count in counts]).T
    return [
        binom.pmf(counts, families, p) @ ((low <= p) & (p <= high)) for p in np.arange(1, 100) / 100
    ]


def main() -> None:
    print("| Families | Accuracy | Difference | All or nothing: mean | worst | worst of `exact` |")
    print("|---" * 6 + "|")
    for families in FAMILIES:
        worst = [min(cases.values()) for cases in coverage(families, 40_000).values()]
        usual, exact = (all_or_nothing(method, families) for method in (bounds, clopper_pearson))
        figures = [*worst, sum(usual) / len(usual), min(usual), min(exact)]
        print(f"| {families} | {' | '.join(f'{value:.1%}' for value in figures)} |")


if __name__ == "__main__":
    main()

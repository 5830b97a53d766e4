"""Draws a Hamiltonian, and yes/no questions about it whose answers are a random pattern.

The pattern is drawn first and a probe is then found for each answer, so that neither the physics
nor the order of the questions favours a guess.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol, TypeVar

import numpy as np
from parity_chain import STRONGEST, Model, best_squeezing, crossings, splitting, squeezing
from rabi_mistakes import answers, mistaken

T = TypeVar("T")

QUESTIONS = 16
MARGIN = 0.03  # the least splitting at a probe, in units of the photon energy


class Random(Protocol):
    def integer(self, low: int, high: int, /) -> int: ...
    def choice(self, options: Sequence[T], /) -> T: ...


def pattern(rng: Random) -> list[bool]:
    """Neither nearly constant, nor nearly alternating as the source point's answers are."""
    while True:
        bits = [rng.choice([True, False]) for _ in range(QUESTIONS)]
        if 5 <= sum(bits) <= 11 and 4 <= sum(a != b for a, b in pairwise(bits)) <= 11:
            return bits


def questions(rng: Random, model: Model, wanted: list[bool]) -> list[tuple[int, float]]:
    probes: dict[int, float] = {}  # a level is asked about once
    while len(probes) < len(wanted):
        n, g = rng.integer(2, 30), rng.integer(40, 160) / 100
        sign = -1 if wanted[len(probes)] else 1
        if n not in probes and sign * splitting(model, n, g) > MARGIN:
            probes[n] = g
    return list(probes.items())


def clear_crossing(model: Model, level: int) -> float | None:
    """The second crossing, if both are steep and apart, and no near miss could be miscounted."""
    roots = crossings(model, level)
    if len(roots) < 2 or min(np.diff([0, *roots, STRONGEST])) < 0.1:
        return None
    away = (g for g in np.arange(0, roots[1] + 0.08, 0.01) if min(abs(g - r) for r in roots) > 0.04)
    clear = all(abs(splitting(model, level, float(g))) > MARGIN for g in away)
    return roots[1] if clear else None


def clear_optimum(model: Model) -> float | None:
    """The best coupling, if the variance falls up to it and then stays well above its minimum."""
    best = best_squeezing(model)
    if best is None:
        return None
    least = squeezing(model, best)[0]
    for g in np.linspace(0.1, STRONGEST, 20):
        variance, slope, _ = squeezing(model, g)
        if (g < best and slope >= 0) or (abs(g - best) > 0.15 and variance < least + 1e-3):
            return None
    return best


def draw(rng: Random) -> dict[str, str]:
    while True:
        model = Model(
            delta=rng.integer(30, 90) / 100,
            anisotropy=rng.choice([rng.integer(35, 80), rng.integer(120, 150)]) / 100,
            stark=rng.choice([1, -1]) * rng.integer(8, 25) / 100,
        )
        level = rng.integer(3, 6)
        if not (crossing := clear_crossing(model, level)) or not (best := clear_optimum(model)):
            continue
        wanted = pattern(rng)
        probes = questions(rng, model, wanted)
        # The last is the source point, whose list of answers the pattern already avoids.
        rivals = [(wrong, level) for wrong in mistaken(model).values()] + [(Model(0.4, 1, 0), 2)]
        if all(
            abs(other.second_crossing - crossing) > 1e-3
            and abs(other.best_coupling - best) > 1e-3
            and sum(a != b for a, b in zip(other.orderings, wanted, strict=True)) >= 2
            for other in (answers(*rival, probes) for rival in rivals)
        ):
            return {name: str(value) for name, value in model._asdict().items()} | {
                "level": str(level),
                "probes": ",".join(f"{n}:{g}" for n, g in probes),
            }

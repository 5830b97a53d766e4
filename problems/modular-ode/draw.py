"""Draws the order, exponents that suit Wronskian index 6, and the first coefficient."""

from fractions import Fraction
from itertools import combinations
from math import prod
from typing import Any


def monic_c1(exponents: list[Fraction]) -> Fraction:
    a = exponents[0]
    return (
        1728 * prod((a + Fraction(k, 3)) / (1 + a - b) for k, b in enumerate(exponents)) - 744 * a
    )


def admissible(exponents: list[Fraction], c1: int) -> bool:
    # The first exponent is the vacuum's, and the monodromy must be irreducible.
    gaps = [a - b for a, b in combinations(exponents, 2)]
    if exponents[0] != min(exponents):
        return False
    if any(x.denominator == 1 for x in gaps + [6 * a for a in exponents]):
        return False
    # At these c1 the form solves an equation of index 0, with one exponent raised.
    raised = ([a + (i == k) for i, a in enumerate(exponents)] for k in range(1, len(exponents)))
    return all(c1 != monic_c1(other) for other in raised)


def draw(rng: Any) -> dict[str, object]:
    order = rng.choice([2, 3])
    while True:
        unit = rng.choice([24, 30, 36, 42, 48, 60])
        exponents = [Fraction(-rng.integer(unit // 2, 2 * unit), unit)]
        if order == 3:
            exponents.append(Fraction(rng.integer(-unit // 2, unit), unit))
        exponents.append(Fraction(order * (order - 1) - 12, 12) - sum(exponents))
        c1 = rng.integer(1, 240)
        if admissible(exponents, c1):
            return {"exponents": ",".join(map(str, exponents)), "index": 6, "c1": c1}

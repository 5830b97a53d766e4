"""Draws an integer λ one time in four, since its asymptotics differ and a range would miss it."""

from fractions import Fraction
from typing import Any


def draw(rng: Any) -> dict[str, object]:
    whole = rng.integer(1, 4) == 1
    lam = Fraction(rng.integer(1, 8)) if whole else Fraction(rng.integer(12, 160), 20)
    scheme = rng.choice(["richardson", "aitken", "levin"])
    # The offset drops out of Levin's scheme at this order, so it would only repeat an answer.
    offset = 0 if scheme == "levin" else rng.integer(0, 9)
    return {"lam": lam, "scheme": scheme, "ratio": rng.integer(2, 6), "offset": offset}

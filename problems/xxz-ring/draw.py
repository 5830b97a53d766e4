"""Draws the geometry: a twisted ring, or an open chain with opposite fields at its ends."""

from fractions import Fraction
from typing import Protocol


class Random(Protocol):
    def integer(self, low: int, high: int, /) -> int: ...


def draw(rng: Random) -> dict[str, object]:
    """A twist means nothing on an open chain, and a ring has no ends, so they are drawn jointly."""
    if rng.integer(0, 1):
        twist = Fraction(rng.integer(80, 260), 100)
        return {"boundary": "ring", "twist": twist, "h_first": 0, "h_last": 0}
    first, last = (Fraction(sign * rng.integer(10, 45), 100) for sign in (1, -1))
    return {"boundary": "open", "twist": 0, "h_first": first, "h_last": last}

"""Draws a flow, and then the numbers that suit it. The two flows have very different scales."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Protocol, TypeVar

T = TypeVar("T")

# (lowest, highest, denominator). Every α lies below the critical one, so it has a neutral point,
# and every R is close enough to onset that the least damped slow mode is beyond doubt.
RANGES = {
    "blasius": {
        "reynolds": (400, 1100, 1),
        "alpha": (100, 125, 1000),
        "slip": (30, 100, 1000),
        "gradient": (100, 500, 10000),
    },
    "poiseuille": {
        "reynolds": (8000, 19000, 1),
        "alpha": (720, 800, 1000),
        "slip": (50, 120, 10000),
        "hartmann": (500, 1300, 1000),
    },
}


class Random(Protocol):
    def choice(self, options: Sequence[T], /) -> T: ...
    def integer(self, low: int, high: int, /) -> int: ...


def draw(rng: Random) -> dict[str, object]:
    """A boundary layer with a pressure gradient of either sign, or a channel in a field."""
    flow = rng.choice(list(RANGES))
    numbers = {
        name: Fraction(rng.integer(low, high), denominator)
        for name, (low, high, denominator) in RANGES[flow].items()
    }
    if flow == "blasius":
        numbers["gradient"] *= rng.choice([1, -1])
    return {"flow": flow, "onset": 1, **numbers}

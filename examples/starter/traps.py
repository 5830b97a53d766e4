"""Tempting wrong solutions. Each public function is one, and must fail the challenge."""

from fractions import Fraction
from math import pi


def first_order(coupling: Fraction, energy: Fraction, gold: dict[str, float]) -> dict[str, float]:
    """Stops at the first order of perturbation theory."""
    return {"period": 2 * pi / (1 + 3 * coupling * gold["amplitude"] ** 2 / 8)}

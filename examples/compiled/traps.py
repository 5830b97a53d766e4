"""Tempting wrong solutions."""

from fractions import Fraction


def half_splitting(
    quadratic: Fraction, quartic: Fraction, gold: dict[str, float]
) -> dict[str, float]:
    """Gives the tunnelling matrix element, which is half the splitting."""
    return {"splitting": gold["splitting"] / 2}

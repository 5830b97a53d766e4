"""Tempting wrong solutions, each the right calculation for the wrong ion or the wrong length."""

from fractions import Fraction
from typing import Any

from reference import critical_point
from spheroidal_ritz import Ion


def sigma_state_in_three_dimensions(z1: Fraction, z2: Fraction, **_: Any) -> dict[str, object]:
    """Uses the familiar separated equations, without the terms from D and m."""
    return {name: v.value for name, v in critical_point(Ion(float(z1), float(z2), 0)).items()}


def mean_charge(z1: Fraction, z2: Fraction, m: int, dimension: int, **_: Any) -> dict[str, object]:
    """Gives both nuclei the mean charge, as if the asymmetry did not matter."""
    mean = float(z1 + z2) / 2
    found = critical_point(Ion(mean, mean, m + (dimension - 3) / 2))
    return {name: v.value for name, v in found.items()}


def distance_not_rescaled(gold: dict[str, Any], **_: Any) -> dict[str, object]:
    """Moves the factor s into the repulsion by scaling lengths, and does not scale them back."""
    return {"critical_distance": gold["critical_distance"] * gold["critical_scale"]}

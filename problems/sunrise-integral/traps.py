"""Tempting wrong solutions. Each errs in a fixed direction, so none can meet the true coupling."""

from fractions import Fraction
from math import pi
from typing import Any

from reference import Sunrise, critical


def _sunrise(p: dict[str, Fraction]) -> Sunrise:
    powers = (float(p["nu1"]), float(p["nu2"]), float(p["nu3"]))
    return Sunrise((p["m1"], p["m2"], p["m3"]), powers, float(p["d"]), 8)


def slope_at_bare_mass(**p: Fraction) -> dict[str, Any]:
    """Takes S' at the bare pole, where it is steeper than at the dressed one."""
    return {"critical_coupling": float(1 - 1 / p["residue"]) / _sunrise(p).slope(-(p["m0"] ** 2))}


def linear_residue(**p: Fraction) -> dict[str, Any]:
    """Expands the residue to Z = 1 + g S', which reaches the target too early."""
    return dict(critical(_sunrise(p), p["m0"] ** 2, 1 / (2 - p["residue"])))


def textbook_measure(**p: Fraction) -> dict[str, Any]:
    """Integrates each loop with d^dk / (2π)^d, which divides S by (4π)^d."""
    g = critical(_sunrise(p), p["m0"] ** 2, p["residue"])["critical_coupling"]
    return {"critical_coupling": g * (4 * pi) ** float(p["d"])}

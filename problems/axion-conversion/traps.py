"""Tempting wrong values of the largest conversion probability."""

from math import pi
from typing import Any

from reference import CALIBRATION_MBAR, Quadrature, dimensionless, summit


def _best(p: dict[str, Any]) -> dict[str, float]:
    bore = dimensionless(p)
    _, size = summit(bore, float(p["max_pressure"] / CALIBRATION_MBAR), 16)
    return {"best_probability": (float(bore.theta) * size) ** 2}


def gaussian_units(gold: dict[str, Any], **p: Any) -> dict[str, float]:
    """Converts the tesla in Gaussian units, where B² is larger by 4π."""
    return {"best_probability": 4 * pi * float(gold["best_probability"])}


def matched_masses(**p: Any) -> dict[str, float]:
    """Tunes to m_γ = m_a at mid-length, where the reversed sections cancel the others."""
    bore, x = dimensionless(p), float((p["m_a"] / p["m_gamma"]) ** 2)
    return {"best_probability": (float(bore.theta) * Quadrature(bore, x, 16).size(x)) ** 2}


def amplitude_damped_by_gamma(**p: Any) -> dict[str, float]:
    """Damps the amplitude at the intensity's rate Γ, and not at Γ/2."""
    return _best(p | {"absorption": 2 * p["absorption"]})


def polarity_ignored(**p: Any) -> dict[str, float]:
    """Treats the magnet as one uniform coil, as if only B² mattered and the gaps were closed."""
    return _best(p | {"coils": "uniform"})

"""Tempting wrong solutions. Each maximises the wrong damping rate over the charge."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from qnm_pencil import Field, extremal_charge2, frequency, light_ring, metric
from reference import summit


def _field(p: dict[str, Any]) -> Field:
    return Field(p["spin"], p["l"], float(p["correction"]), p["power"])


def _charge(peak: tuple[float, float] | None) -> dict[str, object]:
    return {"peak_charge": peak[0] if peak else 0.0}


def _barrier_top(field: Field, centrifugal: float, curvature: float) -> dict[str, object]:
    """Uses ω² = V − i √(−V''/2) at the top of V = x² f (centrifugal + curvature · r f')."""

    def rate(charge2: float) -> float:
        coefficients = metric(field, charge2)
        f, x = Polynomial(coefficients), Polynomial([0, 1])
        v = x * x * f * (centrifugal - curvature * x * f.deriv())
        slope, bend, top = v.deriv(), v.deriv(2), light_ring(coefficients)
        for _ in range(8):
            top -= slope(top) / bend(top)
        return float(-np.sqrt(v(top) - 1j * top**2 * f(top) * np.sqrt(-bend(top) / 2)).imag)

    return _charge(summit(rate, 0.75 * extremal_charge2(field), 18))


def light_ring_rate(**p: Any) -> dict[str, object]:
    """Maximises the Lyapunov exponent of the photon sphere, which is the limit of large l."""
    return _barrier_top(_field(p), 1e12, 0)


def first_order_wkb(**p: Any) -> dict[str, object]:
    """Replaces the barrier by a parabola."""
    return _barrier_top(_field(p), p["l"] * (p["l"] + 1), 1 - p["spin"] ** 2)


def correction_dropped(**p: Any) -> dict[str, object]:
    """Gives the Reissner–Nordström value, as if the further term were negligible."""
    field = _field(p | {"correction": Fraction(0)})
    return _charge(summit(lambda q: -frequency(field, q, 40).imag, 0.66, 14))

"""Tempting wrong Page times. With n = d - 1, the horizon is at u_h = n/(4 pi T)."""

import math
from collections.abc import Mapping
from fractions import Fraction

import hm_quadrature
import reference
from scipy.integrate import quad

from physassay import DomainError

Values = Mapping[str, Fraction | float]


def _horizon(d: int, temperature: Fraction) -> float:
    return (d - 1) / (4 * math.pi * temperature)


def _crossing_time(d: int, temperature: Fraction, area: float) -> float:
    u_h = _horizon(d, temperature)
    return u_h * hm_quadrature.time_to_grow(area * u_h ** (d - 2), d - 1)


def _another_problem(d: int, theta: Fraction, temperature: Fraction) -> Values:
    try:
        solution = reference.solve(d, theta, temperature)
    except DomainError:
        # Above the critical angle one would conclude that the island wins from the start.
        return {"page_time": 0}
    return {name: float(estimate.value) for name, estimate in solution.items()}


def late_time_growth(d: int, theta: Fraction, temperature: Fraction, gold: Values) -> Values:
    """Lets the Hartman-Maldacena area grow at its late-time rate from t = 0 on."""
    return {"page_time": 2 * _horizon(d, temperature) ** (d - 1) * gold["area_difference"]}


def summed_times(d: int, theta: Fraction, temperature: Fraction, gold: Values) -> Values:
    """Reports t_L + t_R instead of the time on one side."""
    return {"page_time": 2 * gold["page_time"]}


def two_sided_growth(d: int, theta: Fraction, temperature: Fraction, gold: Values) -> Values:
    """Compares the growth of the whole Hartman-Maldacena surface with one island surface."""
    return {"page_time": _crossing_time(d, temperature, float(gold["area_difference"]) / 2)}


def island_on_horizon(d: int, theta: Fraction, temperature: Fraction) -> Values:
    """Runs the island surface straight to the horizon and along it, without minimising."""
    along_horizon, _ = quad(lambda mu: math.sin(mu) ** (1 - d), float(theta), math.pi / 2)
    area = along_horizon * _horizon(d, temperature) ** (2 - d)
    return {
        "u_brane": 1,
        "area_difference": area,
        "page_time": _crossing_time(d, temperature, area),
    }


def geodesic_length(d: int, theta: Fraction, temperature: Fraction) -> Values:
    """Uses the length of a curve along the horizon, ln cot(theta/2), in place of an area."""
    return {"u_brane": 1, "page_time": -_horizon(d, temperature) * math.log(math.tan(theta / 2))}


def four_dimensional_formulas(d: int, theta: Fraction, temperature: Fraction) -> Values:
    """Keeps the published d = 4 equations and changes only the angle and the temperature."""
    return _another_problem(4, theta, temperature)


def angle_from_normal(d: int, theta: Fraction, temperature: Fraction) -> Values:
    """Measures the brane angle from mu = pi/2 instead of from the conformal boundary."""
    return _another_problem(d, Fraction(math.pi / 2) - theta, temperature)

"""Tempting wrong solutions."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import fmpq
from reference import (
    PARTNER_TERMS,
    Equation,
    fractions,
    indicial_constants,
    read,
    without_logarithms,
)


def same_weight(exponents: str, c1: Fraction, **_: Any) -> dict[str, object]:
    """Finds the right equation, but uses weight 0 in every factor of D for the series."""
    powers = read(exponents, 6)
    equation = replace(without_logarithms(powers, fmpq(*c1.as_integer_ratio())), weight_step=0)
    return {"partner": fractions(equation.series(powers[1], PARTNER_TERMS))}


def monic_equation(exponents: str, **_: Any) -> dict[str, object]:
    """Raises the first exponent by 1 and solves at index 0, as if c1 did not affect the partner."""
    powers = read(exponents, 6)
    equation = Equation(indicial_constants([powers[0] + 1, *powers[1:]]), 0)
    return {"partner": fractions(equation.series(powers[1], PARTNER_TERMS))}


def logarithms_allowed(exponents: str, c1: Fraction, **_: Any) -> dict[str, object]:
    """Leaves out the accessory parameters, and fits the position of the pole alone to c1."""
    powers = read(exponents, 6)
    mu = indicial_constants(powers)
    at_zero, at_one = (Equation(mu, 6, p).series(powers[0], 1)[0] for p in (0, 1))
    pole = (fmpq(*c1.as_integer_ratio()) - at_zero) / (at_one - at_zero)
    return {"partner": fractions(Equation(mu, 6, pole).series(powers[1], PARTNER_TERMS))}

"""Tempting wrong solutions. Each finds the heaviest star, and then misjudges its tide."""

from math import pi
from typing import Any

from love_enthalpy import Core, integrate
from reference import deformability, love_number, turning_point

TOLERANCE = 1e-10


class _SmoothCore(Core):
    def kink(self, v: complex) -> complex:
        return 0


class _NewtonianKink(Core):
    def kink(self, v: complex) -> complex:
        return 4 * pi * self.gap / v


def _at_maximum(kind: type[Core], p: dict[str, Any]) -> dict[str, object]:
    core = kind(float(p["k"] * p["rho_t"]), float(p["jump"]), float(p["sound2"]))
    start = 0.68 * core.sound2**0.5  # within 15% of the maximum at every drawable point
    h, l = turning_point(start, 1.05 * start, core, TOLERANCE), p["multipole"]
    star = integrate(h, core, [l], TOLERANCE)
    compactness = (star.mass / star.radius).real
    love = love_number(l, compactness, star.y[0])
    return {"deformability_at_max": deformability(l, compactness, love)}


def no_junction_condition(**p: Any) -> dict[str, object]:
    """Keeps y continuous across the phase boundary, as an integrator does by default."""
    return _at_maximum(_SmoothCore, p)


def junction_without_pressure(**p: Any) -> dict[str, object]:
    """Uses the jump 4πr³Δε/m of a free surface, where m + 4πr³p belongs in the denominator."""
    return _at_maximum(_NewtonianKink, p)

"""The lattice tadpole as an integral over proper time.

The denominator is m² + Σ_(i<d) (k̂_i² + c k̂_i⁴) + ξ² k̂_d², with k̂ = 2 sin(k/2). Writing its
inverse as ∫ dt e^(−t ...) separates the directions:

    Z(m²) = ∫_0^∞ dt e^(−t m²) h(t)^(d − 1) h_d(t).

An infinite unimproved direction has the heat kernel h = e^(−2t) I0(2t). An improved one is
integrated over k, and a finite last direction is a sum over its L modes k = 2π(n + a)/L, with
a = 0 (periodic) or 1/2 (antiperiodic). The lowest mode is taken out of h_d and added to m², so that
nothing grows when m² < 0. The trapezoidal rule in log t converges exponentially, and also at
m² = 0, where the tail is a power of t.

The large-N gap equation at the bulk critical coupling is Z_L(m²) = Z_∞(0).
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import exp, log, pi, sin
from typing import Any

import numpy as np
from scipy.special import i0e

from physassay import DomainError, Estimate


@dataclass(frozen=True)
class Lattice:
    d: int
    xi2: float
    improvement: float
    extent: int
    antiperiodic: bool
    step: float

    @property
    def lowest(self) -> float:
        """The smallest eigenvalue of the massless operator."""
        if self.extent and self.antiperiodic:
            return 4 * self.xi2 * sin(pi / (2 * self.extent)) ** 2
        return 0.0

    def transverse(self, t: Any) -> Any:
        if not self.improvement:
            return i0e(2 * t)
        # The midpoint rule spans a period, or else stops where the integrand is below e^−45.
        c, count = self.improvement, round(16 / self.step)
        edge2 = 90 / t / (1 + np.sqrt(1 + 180 * c / t))
        edge = 2 * np.arcsin(np.sqrt(np.minimum(1, edge2 / 4)))
        hat2 = 4 * np.sin(np.outer(edge, np.arange(0.5, count) / count) / 2) ** 2
        return edge / pi * np.exp(-t[:, None] * hat2 * (1 + c * hat2)).mean(axis=1)

    def last(self, t: Any) -> Any:
        if not self.extent:
            return i0e(2 * self.xi2 * t)
        # Folded to k ≥ 0, so that both lowest antiperiodic modes give exactly zero.
        n = np.arange(self.extent) + self.antiperiodic / 2
        levels = 4 * self.xi2 * np.sin(pi * np.minimum(n, self.extent - n) / self.extent) ** 2
        return np.exp(-np.outer(t, levels - levels.min())).mean(axis=1)

    def spectrum(self, smallest: float, largest: float) -> tuple[Any, Any]:
        """Return t and w with Z = Σ w e^(−t z), for z = m² + lowest in the given range."""
        start = -38 - log(largest + self.d + self.xi2)
        stop = log(45 / smallest) if smallest else 76 - log(min(1, self.xi2 or 1))
        t = np.exp(self.step * np.arange(round(start / self.step), round(stop / self.step) + 1))
        return t, self.step * t * self.transverse(t) ** (self.d - 1) * self.last(t)

    def tadpole(self, mass2: float) -> float | None:
        """Return Z, or None where it has an infrared divergence or a pole."""
        z = mass2 + self.lowest
        infinite = self.d - (1 if self.extent or not self.xi2 else 0)
        # Rounding in the lowest eigenvalue would spoil a value just above the pole.
        if z < 1e-5 * self.lowest or (z == 0 and infinite < 3):
            return None
        t, w = self.spectrum(z, z)
        return float(w @ np.exp(-t * z))

    def gap(self, beta: float) -> float | None:
        """Solve Z(m²) = beta by bisection in log z. Z decreases, and is below 1/z."""
        low, high = max(1e-12, 1e-5 * self.lowest), 1 / beta
        t, w = self.spectrum(low, high)
        if w @ np.exp(-t * low) <= beta:
            return None
        low, high = log(low), log(high)
        for _ in range(60):
            middle = (low + high) / 2
            low, high = (middle, high) if w @ np.exp(-t * exp(middle)) > beta else (low, middle)
        return exp(low) - self.lowest


def quantities(lattice: Lattice, mass2: float) -> dict[str, float]:
    found = {"value": lattice.tadpole(mass2)}
    if lattice.extent:
        bulk = replace(lattice, extent=0)
        found["bulk_value"] = bulk.tadpole(mass2)
        found["critical_beta"] = beta = bulk.tadpole(0)
        found["gap_mass2"] = lattice.gap(beta) if beta and lattice.xi2 else None
    return {name: value for name, value in found.items() if value is not None}


def solve(
    d: int, mass2: Fraction, xi: Fraction, improvement: Fraction, extent: int, boundary: str
) -> dict[str, Estimate]:
    if any(x and not 1e-100 < abs(x) < 1e100 for x in (mass2, xi**2)):
        raise DomainError("mass2 and xi^2 must be zero or between 1e-100 and 1e100 in size")
    coarse, fine = (
        quantities(
            Lattice(d, float(xi**2), float(improvement), extent, boundary == "antiperiodic", step),
            float(mass2),
        )
        for step in (0.25, 0.2)
    )
    if "value" not in fine:
        raise DomainError(
            "mass2 must keep the denominator positive; a zero mode needs three infinite directions"
        )
    errors = {name: abs(fine[name] - coarse[name]) for name in fine.keys() & coarse.keys()}
    # On a thick slab the gap is a difference of nearly equal sums, and rounding hides it.
    return {
        name: Estimate(value, errors[name])
        for name, value in fine.items()
        if name in errors and errors[name] < 1e-8 * abs(value)
    }

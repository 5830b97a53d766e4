"""The lattice tadpole in momentum space, one direction at a time.

The last direction is done by residues. With m² = 4ξ² sinh²(E/2), its propagator at the origin is

    G_1 = 1 / (2ξ² sinh E),

times coth(LE/2) on a periodic ring of L sites, or tanh(LE/2) on an antiperiodic one. Each further
direction only adds its energy to the mass:

    G_(j + 1)(z) = (1/π) ∫_0^π dk G_j(z + k̂² + c k̂⁴),    k̂ = 2 sin(k/2),

where z is the distance of m² from the bottom of the spectrum. G_j is analytic off the negative z
axis, so log G_j is stored as a piecewise Chebyshev series in log z, and the cost is linear in d.
The substitution k = √z sinh u resolves the peak at small k. The massless value is the limit z → 0,
which G approaches as √z with three infinite directions and as z log z or faster with more.

The gap equation G_d = Z_∞(0) on the slab is solved by regula falsi in log z.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import asinh, ceil, cos, exp, log, pi
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev, legendre

from physassay import DomainError, Estimate

Green = Callable[[Any], Any]
PANEL = 2.0  # width in log z


def ring(xi: float, sites: int, sign: int, bottom: float) -> Green:
    """Return G_1; sites = 0 is the infinite line, and sign = −1 is antiperiodic."""

    def green(z: Any) -> Any:
        if xi == 0:
            return 1 / z
        mass2 = z - bottom
        if not sites:
            return 1 / (np.sqrt(mass2) * np.sqrt(mass2 + 4 * xi**2))
        # E is imaginary for m² < 0. The offset steps over the removable singularity at m² = 0.
        energy = 2 * np.arcsinh(np.sqrt(mass2 + 0j) / (2 * xi)) + 1e-140
        return (np.tanh(sites * energy / 2) ** -sign / (2 * xi**2 * np.sinh(energy))).real

    return green


@cache
def unit_rule(count: int) -> tuple[Any, Any]:
    """Return a composite Gauss rule on [0, 1], with `count` panels."""
    x, w = legendre.leggauss(16)
    nodes = (np.arange(count)[:, None] + (x + 1) / 2) / count
    return nodes.ravel(), np.tile(w / (2 * count), count)


def add_direction(inner: Green, c: float, fineness: float) -> Green:
    def green(z: Any) -> Any:
        scale = np.sqrt(np.minimum(z, 0.25))[:, None]
        length = np.arcsinh(pi / scale)
        u, w = unit_rule(ceil(fineness * (1 + asinh(pi / scale.min()) / 3)))
        hat2 = 4 * np.sin(scale * np.sinh(length * u) / 2) ** 2
        jacobian = scale * length * np.cosh(length * u) / pi
        return (jacobian * inner(z[:, None] + hat2 + c * hat2**2)) @ w

    return green


def tabulate(exact: Green, low: float, high: float, degree: int) -> Green:
    count = int(log(high / low) / PANEL) + 1
    x = chebyshev.chebpts1(degree + 1)
    samples = np.array([exact(low * np.exp(PANEL * (i + (x + 1) / 2))) for i in range(count)])
    # Each panel is scaled by its first sample, so that large logarithms cost no digits.
    first = samples[:, 0]
    series = np.linalg.solve(chebyshev.chebvander(x, degree), np.log(samples.T / first))
    starts = low * np.exp(PANEL * np.arange(count))

    def green(z: Any) -> Any:
        panel = np.clip(np.searchsorted(starts, z) - 1, 0, count - 1)
        y = 2 * np.log(z / starts[panel]) / PANEL - 1
        return first[panel] * np.exp(chebyshev.chebval(y, series[:, panel], tensor=False))

    return green


def build(
    start: Green, d: int, c: float, low: float, high: float, level: int
) -> Callable[[float], float]:
    """Return G_d for low ≤ z ≤ high. Higher levels have finer rules."""
    green = start
    for j in range(2, d + 1):
        green = add_direction(green, c, 1 + level / 3)
        if j < d:
            green = tabulate(green, low, high + (d - j) * (4 + 16 * c), 15 + 2 * level)
    return lambda z: float(green(np.array([z]))[0])


def invert(green: Callable[[float], float], target: float, low: float) -> float | None:
    """Find z in (low, 1/target) with G = target, by the Illinois rule."""
    a, b = log(low), -log(target)
    fa, fb = log(green(low) / target), log(green(1 / target) / target)
    if fa <= 0:
        return None
    for _ in range(200):
        if abs(fb) < 4e-16 or abs(b - a) < 1e-13:
            return exp(b)
        x = b - fb * (b - a) / (fb - fa)
        fx = log(green(exp(x)) / target)
        a, fa = (b, fb) if fx * fb < 0 else (a, fa / 2)
        b, fb = x, fx
    return None


def solve(
    d: int, mass2: Fraction, xi: Fraction, improvement: Fraction, extent: int, boundary: str
) -> dict[str, Estimate]:
    for size in (abs(mass2), xi * xi):
        if size >= 1e100 or 0 < size <= 1e-100:
            raise DomainError("a nonzero mass2 or xi^2 must have a size from 1e-100 to 1e100")
    weight, c, m2 = abs(float(xi)), float(improvement), float(mass2)
    sign = -1 if extent and boundary == "antiperiodic" else 1
    bottom = (2 * weight * cos(pi / 2 - pi / (2 * extent))) ** 2 if sign < 0 else 0.0
    slab, line = ring(weight, extent, sign, bottom), ring(weight, 0, 1, 0.0)
    bulk_directions = d if weight else d - 1

    def at(start: Green, z: float, directions: int, level: int) -> float | None:
        if z == 0 and directions >= 3:
            # The stand-in for zero moves with the level, so the error includes its effect.
            z = (1e-29 if directions == 3 else 1e-16) * min(1, weight or 1) ** 2 / 10**level
        return build(start, d, c, z, z, level)(z) if z > 0 else None

    def evaluate(level: int) -> dict[str, float | None]:
        if not extent:
            return {"value": at(line, m2, bulk_directions, level)}
        beta = at(line, 0.0, bulk_directions, level)
        found = {
            "value": at(slab, m2 + bottom, d - 1, level),
            "bulk_value": at(line, m2, bulk_directions, level),
            "critical_beta": beta,
        }
        if beta and weight:
            low = max(1e-12, 1e-5 * bottom)
            if z := invert(build(slab, d, c, low, 1 / beta, level), beta, low):
                found["gap_mass2"] = z - bottom
        return found

    if m2 + bottom < 1e-5 * bottom:
        raise DomainError("mass2 is below the bottom of the spectrum, or too close to it")
    rough, results = evaluate(0), {}
    for name, value in evaluate(1).items():
        if value and (other := rough.get(name)) and abs(value - other) < 1e-8 * abs(value):
            results[name] = Estimate(value, abs(value - other))
    if "value" not in results:
        raise DomainError("the tadpole diverges in the infrared, or its quadrature has not settled")
    return results

"""Tidal Love numbers of a relativistic star, from the Riccati equation for y = rH'/H.

The envelope has p = Kρ² and ε = ρ + p, with G = c = M☉ = 1. Above the density rho_t, ε jumps and
then grows as p/sound2. love_enthalpy.py gives M, R and y(R). Outside, with x = 2M/r,

    H ∝ (1 − x) [ (r/R)^l F(2 − l, −l; −2l; x) + 2 k_l (R/r)^(l+1) F(l + 1, l + 3; 2l + 2; x) ] .

These series keep every digit at small compactness, where the closed formula for k2 cancels to
fifth order. The deformability is Λ_l = 2 k_l (R/M)^(2l+1) / (2l − 1)!!. The heaviest star is a
zero of dM/dh, which a complex step gives without differencing.
"""

from fractions import Fraction
from itertools import pairwise
from math import log1p, prod, sqrt

from love_enthalpy import Core, integrate

from physassay import DomainError, Estimate

LOOSE, TIGHT = 3e-12, 2e-13


def _gauss_series(a: int, b: int, c: int, x: float) -> tuple[float, float]:
    """F(a, b; c; x), and the derivative of ln[(1 − x) F] with respect to ln r."""
    term, total, moment, n = 1.0, 1.0, 0.0, 0
    while abs(term) > 1e-19:
        term *= (a + n) * (b + n) * x / ((c + n) * (n + 1))
        n += 1
        total, moment = total + term, moment + n * term
    return total, x / (1 - x) - moment / total


def love_number(l: int, compactness: float, y: float) -> float:
    tide, tide_slope = _gauss_series(2 - l, -l, -2 * l, 2 * compactness)
    bulge, bulge_slope = _gauss_series(l + 1, l + 3, 2 * l + 2, 2 * compactness)
    return tide / bulge * (l + tide_slope - y) / (y + l + 1 - bulge_slope) / 2


def deformability(l: int, compactness: float, love: float) -> float:
    return 2 * love / prod(range(1, 2 * l, 2)) / compactness ** (2 * l + 1)


def _observe(h: float, core: Core | None, l: int, k: float, tolerance: float) -> dict[str, float]:
    orders = sorted({2, l})
    star = integrate(h, core, orders, tolerance)
    compactness = (star.mass / star.radius).real
    love = love_number(l, compactness, star.y[-1])
    values = {
        "mass": star.mass.real * sqrt(k),
        "radius": star.radius.real * sqrt(k),
        "k2": love_number(2, compactness, star.y[0]),
        "love": love,
    }
    if compactness > 1e-300 ** (1 / (2 * l + 1)):  # otherwise Λ overflows
        values["deformability"] = deformability(l, compactness, love)
    return values


def _mass_slope(h: float, core: Core | None, tolerance: float) -> float:
    return integrate(complex(h, 1e-20), core, (), tolerance).mass.imag * 1e20


def turning_point(a: float, b: float, core: Core | None, tolerance: float) -> float:
    """The zero of dM/dh between a and b, by the secant method."""
    at_a = _mass_slope(a, core, tolerance)
    for _ in range(20):
        at_b = _mass_slope(b, core, tolerance)
        a, b, at_a = b, b - at_b * (b - a) / (at_b - at_a), at_b
        if abs(b - a) < max(tolerance, 1e-9):
            return b
        if not 0 < b < 5:
            break
    raise DomainError("the mass has no simple maximum")


def heaviest(core: Core | None) -> tuple[float, Core | None] | None:
    """The centre of the heaviest star, roughly. None if it is the cusp at the phase boundary."""
    plain = turning_point(0.48, 0.5, None, 1e-6)
    if core is None:
        return plain, None
    candidates: list[tuple[float, Core | None]] = [
        (plain, None) if plain < core.edge else (0, core)
    ]
    # Central densities from 1.1 to 30 times the least density of the core.
    grid = [core.sound2 * (0.1 + 0.3 * i) for i in range(12)]
    slopes = [_mass_slope(h, core, 1e-4) for h in grid]
    for (a, at_a), (b, at_b) in pairwise(zip(grid, slopes, strict=True)):
        if at_a > 0 >= at_b:
            candidates.append((turning_point(a, b, core, 1e-6), core))
    best = max(candidates, key=lambda c: integrate(c[0], c[1], (), 1e-6).mass.real)
    return best if best[0] else None


def _heaviest_values(core: Core | None, l: int, k: float) -> dict[str, Estimate]:
    try:
        if (centre := heaviest(core)) is None:
            return {}
        h, phase = centre
        runs = []
        for tolerance in (LOOSE, TIGHT):
            h = turning_point(h + 1e-6, h, phase, tolerance)
            runs.append(_observe(h, phase, l, k, tolerance))
    except DomainError:
        return {}
    names = {"max_mass": "mass", "radius_at_max": "radius", "deformability_at_max": "deformability"}
    return {new: Estimate(runs[1][n], abs(runs[1][n] - runs[0][n])) for new, n in names.items()}


def solve(
    k: Fraction,
    rho_c: Fraction,
    rho_t: Fraction,
    jump: Fraction,
    sound2: Fraction,
    multipole: int,
) -> dict[str, object]:
    centre, edge = k * rho_c, k * rho_t
    if not 1e-100 <= centre <= 1e8:
        raise DomainError("k * rho_c must lie between 1e-100 and 1e8")
    core = Core(float(edge), float(jump), float(sound2)) if edge else None
    h, phase = log1p(2 * centre), None
    if core and centre > edge:
        # The chemical potential (ε + p)/ρ is continuous, which fixes ρ just inside the core.
        excess = centre / (edge * (1 + jump * (1 + edge) / (1 + 2 * edge))) - 1
        if excess < 0:
            raise DomainError("rho_c lies in the density gap of the phase transition")
        h, phase = float(sound2) * log1p(excess), core
    rough, fine = (_observe(h, phase, multipole, float(k), t) for t in (LOOSE, TIGHT))
    if any(abs(fine[name] / rough[name] - 1) > 1e-8 for name in fine):
        raise DomainError("the integration does not reach 8 digits here")
    values = {name: Estimate(value, abs(value - rough[name])) for name, value in fine.items()}
    return {**values, **_heaviest_values(core, multipole, float(k))}

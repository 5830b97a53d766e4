"""Tidal Love numbers of a relativistic star, by spectral shells and Legendre functions.

G = c = M☉ = 1. The polytrope p = Kρ², ε = ρ + p may surround a core of constant sound speed, and
love_shells.py builds the star and the metric perturbation H. Outside, H combines P_l² and Q_l² of
x = r/M − 1. Both are (x² − 1) times a second derivative: of the Legendre polynomial, and of

    Q_l(x) ∝ ∫ (1 − t²)^l (x − t)^(−l−1) dt    over −1 < t < 1 ,

whose integrand is positive, so nothing cancels in a dilute star. Scaled to tend to (r/R)^l and
(R/r)^(l+1), their coefficients are in the ratio 1 : 2k_l. The heaviest star is the top of a
polynomial through masses at neighbouring central densities.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import factorial, log1p

import numpy as np
from love_shells import Phase, Star
from numpy.polynomial import Legendre, Polynomial, chebyshev, legendre

from physassay import DomainError, Estimate

SIZES = (18, 24)
NODES, WEIGHTS = legendre.leggauss(48)


@dataclass(frozen=True)
class Branch:
    """Stars with a core, or without one if rho_t is 0. Densities are in units of 1/K."""

    rho_t: float = 0.0
    jump: float = 0.0
    sound2: float = 1.0

    def build(self, level: float, size: int, multipoles: tuple[int, ...] = ()) -> Star:
        star = Star(size, multipoles)
        if self.rho_t:
            pressure, energy = self.rho_t**2, self.rho_t * (1 + self.rho_t)
            star.grow(Phase(self.sound2, energy * (1 + self.jump), pressure), level)
            star.leave_core(energy * self.jump, pressure)
            level = log1p(2 * self.rho_t)
        star.grow(Phase(), level)
        return star


def _match(star: Star, l: int) -> float:
    """k_l, from the continuity of H'/H at the surface."""
    ratio = star.radius / star.mass
    x = ratio - 1
    # P_l'' is a polynomial of degree l − 2; written in 1/x it cannot overflow.
    inverse = Polynomial(legendre.leg2poly(Legendre.basis(l).deriv(2).coef)[::-1])
    p, p_log = inverse(1 / x) / inverse(0), l - 2 - inverse.deriv()(1 / x) / inverse(1 / x) / x
    weight, distance = WEIGHTS * (1 - NODES**2) ** l, 1 - NODES / x
    integral = weight @ distance ** (-l - 3)
    q, q_log = integral / weight.sum(), -(l + 3) * (weight @ distance ** (-l - 4)) / integral
    inside = (l + star.radius * star.slopes[l]) * x / ratio - 2 / (1 - x**-2)
    return float((x / ratio) ** (2 * l + 1) * p / q * (p_log - inside) / (inside - q_log) / 2)


def _report(branch: Branch, level: float, size: int, l: int, length: float) -> dict[str, float]:
    star = branch.build(level, size, (2, l))
    report = {"mass": length * star.mass, "radius": length * star.radius}
    report |= {"k2": _match(star, 2), "love": _match(star, l)}
    if (2 * l + 1) * np.log10(star.radius / star.mass) < 300:
        factor = 2 ** (l + 1) * factorial(l) / factorial(2 * l)
        report["deformability"] = factor * report["love"] * (star.radius / star.mass) ** (2 * l + 1)
    return report


def _top(branch: Branch, level: float, spread: float, points: int, size: int) -> float:
    """The level of greatest mass within a relative distance `spread` of the given one."""
    x = chebyshev.chebpts1(points)
    masses = [branch.build(level * (1 + spread * t), size).mass for t in x]
    fit = chebyshev.chebfit(x, masses, points - 1)
    roots = chebyshev.chebroots(chebyshev.chebder(fit))
    inside = [t.real for t in roots if t.imag == 0 and abs(t) < 1]
    best = max([-1, 1, *inside], key=lambda t: float(chebyshev.chebval(t, fit)))
    if abs(best) == 1:
        raise DomainError("the mass does not turn over here")
    return level * (1 + spread * float(best))


def _survey(branch: Branch) -> tuple[Branch, float]:
    """The branch that holds the heaviest star, and that star's level to a few digits."""
    bare = Branch()
    peaks = [(bare, _top(bare, 0.5, 0.1, 4, 10))]
    if branch.rho_t:
        if peaks[0][1] > log1p(2 * branch.rho_t):
            peaks = [(branch, 0.0)]  # the polytropes end before they turn over
        levels = branch.sound2 * np.geomspace(0.15, 4, 13)
        mass = [branch.build(level, 10).mass for level in levels]
        peaks += [
            (branch, _top(branch, float(levels[i]), 0.3, 5, 10))
            for i in range(1, 12)
            if mass[i - 1] < mass[i] > mass[i + 1]
        ]
    winner = max(peaks, key=lambda peak: peak[0].build(peak[1], 10).mass)
    if winner[1] == 0:
        raise DomainError("the mass is greatest at a cusp")
    return winner


def _limit(branch: Branch, l: int, length: float) -> dict[str, Estimate]:
    try:
        branch, level = _survey(branch)
        reports = []
        for size, points in zip(SIZES, (7, 8), strict=True):
            level = _top(branch, level, 0.02, points, size)
            reports.append(_report(branch, level, size, l, length))
    except DomainError:
        return {}
    both = _with_errors(*reports)
    return {
        "max_mass": both["mass"],
        "radius_at_max": both["radius"],
        "deformability_at_max": both["deformability"],
    }


def _with_errors(coarse: dict[str, float], fine: dict[str, float]) -> dict[str, Estimate]:
    return {name: Estimate(fine[name], abs(fine[name] - coarse[name])) for name in fine}


def solve(
    k: Fraction,
    rho_c: Fraction,
    rho_t: Fraction,
    jump: Fraction,
    sound2: Fraction,
    multipole: int,
) -> dict[str, object]:
    if k * rho_c > 1e8 or k * rho_c < 1e-100:
        raise DomainError("k * rho_c is outside the range from 1e-100 to 1e8")
    hybrid = Branch(float(k * rho_t), float(jump), float(sound2))
    if 0 < rho_t < rho_c:
        pressure = k * rho_t**2
        least = ((1 + jump) * (rho_t + pressure) + pressure) / (1 + 2 * k * rho_t)
        if rho_c < least:
            raise DomainError("no phase has the density rho_c: it falls in the jump")
        branch, level = hybrid, float(sound2) * log1p(rho_c / least - 1)
    else:
        branch, level = Branch(), log1p(2 * k * rho_c)
    length = float(k) ** 0.5
    coarse, fine = (_report(branch, level, size, multipole, length) for size in SIZES)
    if any(abs(fine[name] - coarse[name]) > 1e-8 * abs(fine[name]) for name in fine):
        raise DomainError("the shells do not reach 8 digits here")
    return {**_with_errors(coarse, fine), **_limit(hybrid, multipole, length)}

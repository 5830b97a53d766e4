"""The sunrise integral in position space, where it is a product of three propagators.

With the measure d^dk / π^(d/2) for each loop, a line 1/(k² + m²)^ν transforms to

    D(x) = (2 / Γ(ν)) (x / 2m)^(ν − d/2) K_(ν − d/2)(m x),

and the angular average of e^(iQx) is Λ_d = Γ(d/2) (2 / Qx)^(d/2 − 1) J_(d/2 − 1)(Qx). Then

    S(Q²) = (2^(1 − d) / Γ(d/2)) ∫ dx x^(d − 1) Λ_d D1 D2 D3,    dΛ_d/dQ² = −x² Λ_(d + 2) / 2d.

For Q² < 0, J becomes I. For large Q, J = Re H⁽¹⁾ lets the path leave the real axis along the ray
on which e^((iQ − M) x) decays without oscillating, where M = m1 + m2 + m3.

The pole of 1/(Q² + m0² − g S) lies at Q² = δ − m0², where δ = g S, and its residue is
Z = 1/(1 − g S'). Eliminating g gives 1/Z − 1 = −δ S'/S, which is solved for δ.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import ceil, lgamma, log, log2, pi, sqrt
from typing import Any

import numpy as np
from scipy.special import hankel1e, ive, jv, kve, roots_legendre

from physassay import DomainError, Estimate

ORDERS = (12, 16)  # Gauss nodes on each panel; their difference is the error
ASYMPTOTIC = 1e8  # SciPy's Bessel functions give up soon after this argument


@cache
def gauss(order: int) -> Any:
    return roots_legendre(order)


def panels(low: float, high: float, order: int) -> tuple[Any, Any]:
    """Return nodes and weights on panels that double in length from low to high."""
    edges = np.geomspace(low, high, ceil(log2(high / low)) + 1)
    nodes, weights = gauss(order)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


def scaled_k(index: float, z: Any) -> Any:
    series = np.sqrt(pi / (2 * z)) * (1 + (4 * index**2 - 1) / (8 * z))
    return np.where(abs(z) < ASYMPTOTIC, kve(index, z), series)


def scaled_i(index: float, z: Any) -> Any:
    series = (1 - (4 * index**2 - 1) / (8 * z)) / np.sqrt(2 * pi * z)
    return np.where(z < ASYMPTOTIC, ive(index, z), series)


@dataclass(frozen=True)
class Sunrise:
    masses: tuple[Fraction, ...]
    powers: tuple[float, ...]
    d: float
    order: int

    @property
    def convergence(self) -> float:
        """The integral from 0 to x vanishes as this power of x, up to logarithms."""
        return self.d + sum(min(0, 2 * nu - self.d) for nu in self.powers)

    def density(self, x: Any, moment: int) -> Any:
        """Return x^(d − 1 + 2 moment) D1 D2 D3 e^(Mx) with the prefactor, summed as logarithms."""
        d = self.d
        total = (d - 1 + 2 * moment) * np.log(x) + (1 - d) * log(2) - lgamma(d / 2)
        for m, nu in zip(map(float, self.masses), self.powers, strict=True):
            total += log(2) - lgamma(nu) + (nu - d / 2) * np.log(x / (2 * m))
            total += np.log(scaled_k(nu - d / 2, m * x))
        return np.exp(total)

    def transform(self, q2: Fraction, moment: int) -> float:
        """Integrate the density times x^(2 moment) against Λ_(d + 2 moment)."""
        mass, q = float(sum(self.masses)), sqrt(abs(q2))
        index = self.d / 2 - 1 + moment
        # M − |Q| is formed from exact numbers, since it is tiny near threshold.
        decay = float(sum(self.masses) ** 2 + q2) / (mass + q) if q2 < 0 else mass
        reach = 42 + 4 * sum(self.powers)
        rotate = q > mass
        end = 2 / q if rotate else reach / decay
        x, w = panels(np.exp(-42 / self.convergence) / max(mass, q), end, self.order)

        def norm(x: Any) -> Any:
            return np.exp(lgamma(index + 1)) * (2 / (q * x)) ** index

        wave = 1 if q < 1e-12 * mass else norm(x) * (jv if q2 > 0 else scaled_i)(index, q * x)
        terms = w * self.density(x, moment) * wave * np.exp(-decay * x)
        if rotate:
            rate = mass - 1j * q
            r, w = panels(1, 1 + reach, self.order)
            x = end + (r - 1) / rate
            ray = self.density(x, moment) * norm(x) * hankel1e(index, q * x) * np.exp(-rate * x)
            terms = np.append(terms, (w * ray / rate).real)
        total = float(terms.sum())
        if not abs(terms).sum() < 1e6 * total < np.inf:
            raise DomainError("the Bessel integral cancels or overflows at this point")
        return total

    def value(self, q2: Fraction) -> float:
        return self.transform(q2, 0)

    def slope(self, q2: Fraction) -> float:
        return -self.transform(q2, 1) / (2 * self.d)


def root(f: Callable[[float], float], high: float) -> float:
    from scipy.optimize import brentq  # slow to import, and a plain value does not need it

    return float(brentq(f, 0, high, xtol=1e-300, rtol=1e-14))


def pole(s: Sunrise, bare2: Fraction, g: float) -> dict[str, float]:
    """S decreases with Q², so the first-order shift bounds the only root."""
    shift = root(lambda x: x - g * s.value(Fraction(x) - bare2), 2 * g * s.value(-bare2))
    return {"pole_shift": shift, "pole_residue": 1 / (1 - g * s.slope(Fraction(shift) - bare2))}


def critical(s: Sunrise, bare2: Fraction, residue: Fraction) -> dict[str, float]:
    """Find the coupling that gives this residue, unless the pole turns tachyonic first."""

    def excess(shift: float) -> float:
        q2 = Fraction(shift) - bare2
        return -shift * s.slope(q2) / s.value(q2) - float(1 / residue - 1)

    if excess(float(bare2)) <= 0:
        return {}
    shift = root(excess, float(bare2))
    return {"critical_coupling": shift / s.value(Fraction(shift) - bare2)}


def solve(
    m1: Fraction,
    m2: Fraction,
    m3: Fraction,
    q2: Fraction,
    d: Fraction,
    nu1: Fraction,
    nu2: Fraction,
    nu3: Fraction,
    m0: Fraction,
    coupling: Fraction,
    residue: Fraction,
) -> dict[str, Estimate]:
    threshold = m1 + m2 + m3
    if q2 <= -(threshold**2):
        raise DomainError("q2 must lie above -(m1 + m2 + m3)^2, where the branch cut starts")
    runs = []
    for order in ORDERS:
        s = Sunrise((m1, m2, m3), (float(nu1), float(nu2), float(nu3)), float(d), order)
        if s.convergence < 0.4:
            raise DomainError("the integral has an ultraviolet divergence, or is too close to one")
        with np.errstate(all="ignore"):
            run = {"value": s.value(q2)}
            if m0 < threshold and coupling > 0:
                run |= pole(s, m0**2, float(coupling))
            if m0 < threshold and residue < 1:
                run |= critical(s, m0**2, residue)
        runs.append(run)
    coarse, fine = runs
    if abs(fine["value"] - coarse["value"]) > 1e-9 * fine["value"]:
        raise DomainError("the Bessel integral does not converge to nine digits at this point")
    return {k: Estimate(v, abs(v - coarse[k])) for k, v in fine.items() if k in coarse}

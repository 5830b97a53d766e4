"""The conversion amplitude as a sum over the places where the axion can convert.

In natural units, with t = z/L, b(t) the field over B, and x the pressure over 20 mbar, a photon
made at t crosses the gas column c(t) = ∫_t^1 [1 + s (u − 1/2)] du = (1 − t)(1 + s t/2). To first
order in θ = gBL/2, and up to a phase,

    amplitude = θ ∫_0^1 b(t) exp[i α (1 − t) − x (iφ + ΓL/2) c(t)] dt,

where α = m_a² L/2ω and φ = m_γ² L/2ω, and P = |amplitude|². The higher orders add at most
sinh θ − θ < θ³/5 for θ < 1. Without a gradient the integral is elementary, and for one uniform
coil all orders sum to Rabi's formula. With a gradient it is done by Gauss–Legendre quadrature.
"""

from fractions import Fraction
from itertools import pairwise
from math import ceil, pi
from typing import Any, NamedTuple

import numpy as np
from mpmath import mp

from physassay import DomainError, Estimate

TESLA = Fraction("195.35277")  # eV²
METRE = Fraction("5.0677307e6")  # 1/eV
GEV = 10**9  # eV
CALIBRATION_MBAR = 20

# The edges of the sections in hundredths of L, and their fields in tenths of B.
COILS = {
    "uniform": ((0, 100), (10,)),
    "A": ((0, 52, 60, 96, 100), (10, 0, -9, 0)),
    "B": ((0, 22, 27, 65, 72, 100), (10, 0, -8, 0, 10)),
    "C": ((0, 30, 50, 56, 80, 94, 100), (9, -10, 0, 10, -7, 0)),
}


class Bore(NamedTuple):
    """The dimensionless numbers of the docstring, with depth = ΓL/2."""

    theta: Fraction
    alpha: Fraction
    phi: Fraction
    depth: Fraction
    slope: Fraction
    coils: str


def dimensionless(p: dict[str, Any]) -> Bore:
    length = p["length"] * METRE
    return Bore(
        theta=abs(p["g"] / GEV * p["field"] * TESLA) * length / 2,
        alpha=p["m_a"] ** 2 * length / (2 * p["omega"]),
        phi=p["m_gamma"] ** 2 * length / (2 * p["omega"]),
        depth=p["absorption"] * p["length"] / 2,
        slope=p["gradient"],
        coils=p["coils"],
    )


class Quadrature:
    """The integral over t, as a function of x up to `top`."""

    def __init__(self, bore: Bore, top: float, order: int) -> None:
        rate = float(bore.alpha) + top * float((bore.phi + bore.depth) * (1 + abs(bore.slope) / 2))
        if rate > 1e5:
            raise DomainError("with a gradient, the phases must stay below 1e5 radians")
        nodes, weights = np.polynomial.legendre.leggauss(order)
        edges, fields = COILS[bore.coils]
        places, shares = [], []
        for (left, right), b in zip(pairwise(edges), fields, strict=True):
            panels = 1 + int(rate * (right - left) / 1200)  # at most 12 radians each
            width = (right - left) / 100 / panels
            places.append(left / 100 + width * np.add.outer(np.arange(panels), (nodes + 1) / 2))
            shares.append(np.tile(weights * width / 2 * b / 10, panels))
        t = np.concatenate(places).ravel()
        self.source = np.concatenate(shares) * np.exp(1j * float(bore.alpha) * (1 - t))
        self.gas = -complex(bore.depth, bore.phi) * (1 - t) * (1 + float(bore.slope) * t / 2)

    def size(self, x: Any) -> Any:
        return np.abs(np.exp(np.multiply.outer(x, self.gas)) @ self.source)

    def rises(self, x: float) -> bool:
        """Whether dP/dx > 0."""
        waves = self.source * np.exp(x * self.gas)
        return bool((waves.sum().conjugate() * (waves @ self.gas)).real > 0)


def _real(value: Fraction) -> Any:
    return mp.mpf(value.numerator) / value.denominator


def _without_gradient(bore: Bore, x: int, digits: int) -> Any:
    """|amplitude|/θ. The phase mismatch is formed exactly, and expm1 keeps a tiny one."""
    with mp.workdps(digits + len(str(int(bore.alpha + bore.phi + bore.depth + bore.theta)))):
        w = mp.mpc(-_real(x * bore.depth), _real(bore.alpha - x * bore.phi))
        if bore.coils == "uniform":
            return abs(mp.exp(w / 2) * mp.sinc(mp.sqrt(_real(bore.theta**2) - w**2 / 4)))
        edges, fields = COILS[bore.coils]
        total = mp.mpc(0)
        for (left, right), b in zip(pairwise(edges), fields, strict=True):
            width = mp.mpf(right - left) / 100
            across = mp.expm1(w * width) / w if w else width
            total += b * across * mp.exp(w * (100 - right) / 100) / 10
        return abs(total)


def _squared(bore: Bore, coarse: Any, fine: Any, all_orders: bool = False) -> Estimate | None:
    """P from two values of |amplitude|/θ, or None if it is not good to eight digits."""
    theta = _real(bore.theta)
    error = abs(fine - coarse) + fine * 1e-15 + (0 if all_orders else theta**2 / 5)
    if theta and error > 5e-9 * fine:
        return None
    return Estimate((theta * fine) ** 2, 2 * theta**2 * fine * error)


def probability(bore: Bore, x: int) -> Estimate | None:
    if bore.slope and x and (bore.phi or bore.depth):
        coarse, fine = (Quadrature(bore, x, order).size(x) for order in (16, 22))
        return _squared(bore, coarse, fine)
    coarse, fine = (_without_gradient(bore, x, digits) for digits in (30, 45))
    return _squared(bore, coarse, fine, all_orders=bore.coils == "uniform")


def summit(bore: Bore, top: float, order: int) -> tuple[float, float]:
    """The x in [0, top] with the largest |amplitude|/θ, and that value."""
    integral = Quadrature(bore, top, order)
    # P holds no frequency in x above φ, so this puts 16 points in its shortest period.
    grid = np.linspace(0, top, 33 + ceil(8 * top * float(bore.phi + bore.depth) / pi))
    sizes = integral.size(grid)
    padded = np.pad(sizes, 1)
    peaks = (sizes >= padded[:-2]) & (sizes >= padded[2:]) & (sizes > 0.9 * sizes.max())
    found = []
    for index in map(int, np.flatnonzero(peaks)):
        low, high = grid[max(index - 1, 0)], grid[min(index + 1, len(grid) - 1)]
        for _ in range(52):
            middle = (low + high) / 2
            low, high = (middle, high) if integral.rises(middle) else (low, middle)
        found.append(float(low))
    best = max(found, key=integral.size)
    return best, float(integral.size(best))


def _optimum(bore: Bore, top: float) -> dict[str, Estimate | None]:
    swing = top * (bore.phi + bore.depth)
    # A curve that is nearly flat has no peak that floating point can place.
    if not (bore.phi and bore.theta) or swing < 1e-3 or bore.alpha + swing > 800:
        return {}
    (rough, coarse), (x, fine) = (summit(bore, top, order) for order in (16, 22))
    best = _squared(bore, coarse, fine)
    if best is None or abs(x - rough) > 1e-9 * top:
        return {}
    error = CALIBRATION_MBAR * (abs(x - rough) + 1e-15 * top + float(bore.theta) ** 2)
    return {"best_pressure": Estimate(CALIBRATION_MBAR * x, error), "best_probability": best}


def solve(**p: Any) -> dict[str, Estimate]:
    if max(p["m_a"], p["m_gamma"]) >= p["omega"]:
        raise DomainError("omega must exceed m_a and m_gamma, or the waves do not propagate")
    bore = dimensionless(p)
    results = {"probability": probability(bore, 1), "vacuum_probability": probability(bore, 0)}
    if results["probability"] is None:
        raise DomainError(
            "the first-order amplitude is not good to eight digits: the mixing is too strong, or "
            "the sections cancel too closely"
        )
    results |= _optimum(bore, float(p["max_pressure"] / CALIBRATION_MBAR))
    return {name: value for name, value in results.items() if value is not None}

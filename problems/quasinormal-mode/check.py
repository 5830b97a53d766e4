"""The fundamental quasinormal mode of a charged black hole, by shooting.

Units have M = 1, and f = 1 − 2/r + Q²/r² + a/rⁿ. The wave exp(−iωt) ψ(r) sees the potential
V = f [l(l + 1)/r² + (1 − s²) f'/r], and leaves through the horizon and through infinity.
qnm_shooting.py finds ω. The most damped charge is a zero of d(Im ω)/dQ², found by Newton's method
with seven-point differences.
"""

from fractions import Fraction
from math import sqrt

import numpy as np
from qnm_shooting import Hole, shoot

from physassay import DomainError, Estimate

SLOPE = np.array([-1, 9, -45, 0, 45, -9, 1]) / 60
CURVATURE = np.array([2, -27, 270, -490, 270, -27, 2]) / 180


def _newton_step(hole: Hole, q: float, spacing: float, pieces: int) -> tuple[float, float]:
    """The next estimate of Q² at the peak, and the damping rate there."""
    rates, offset = [], None
    for j in range(-3, 4):
        near = Hole(hole.spin, hole.l, q + j * spacing, hole.a, hole.n)
        estimate = near.geodesic_estimate()
        omega = shoot(near, pieces, offset and estimate + offset)
        rates.append(-omega.imag)
        offset = omega - estimate
    slope, curvature = float(SLOPE @ rates), float(CURVATURE @ rates)
    return q - spacing * slope / curvature, rates[3] - slope**2 / (2 * curvature)


def _most_damped(hole: Hole) -> dict[str, Estimate]:
    """Nothing is returned if the rate falls from Q = 0, or if the peak is not resolved."""
    limit = hole.q + hole.spare
    grid = np.linspace(0, limit, 12, endpoint=False).tolist()
    q = min(grid, key=lambda q: shoot(Hole(hole.spin, hole.l, q, hole.a, hole.n), 1).imag)
    for _ in range(8):
        previous, (q, _) = q, _newton_step(hole, q, limit / 100, 1)
        if not 0 < q < 0.9 * limit:
            return {}
        if abs(q - previous) < 1e-3:
            break
    q, _ = _newton_step(hole, q, limit / 100, 2)
    rough, rough_rate = _newton_step(hole, q, limit / 100, 4)
    q, rate = _newton_step(hole, rough, limit / 130, 6)
    if abs(q - rough) > 2e-8 * q:
        return {}
    return {
        "peak_charge": Estimate(sqrt(q), abs(q - rough) / (2 * sqrt(q))),
        "peak_damping": Estimate(rate, abs(rate - rough_rate)),
    }


def solve(
    spin: int, l: int, charge: Fraction, correction: Fraction, power: int
) -> dict[str, object]:
    if spin > l:
        raise DomainError("there is no mode with l below the spin")
    if spin == 2 and (charge != 0 or correction != 0):
        raise DomainError("spin 2 needs charge = correction = 0: gravity couples to the source")
    if charge**2 > 1:
        raise DomainError("no horizon: the charge exceeds the mass")
    hole = Hole(spin, l, float(charge**2), float(correction), power)
    rough = shoot(hole, 4)
    omega = shoot(hole, 8, rough)
    change = omega - rough
    if abs(change.real) > 1e-8 * omega.real or abs(change.imag) > -1e-8 * omega.imag:
        raise DomainError("rounding leaves fewer than 8 digits at this multipole")
    peak = _most_damped(hole) if spin < 2 and hole.q + hole.spare > 0.01 else {}
    return {
        "omega_re": Estimate(omega.real, abs(change.real)),
        "omega_im": Estimate(omega.imag, abs(change.imag)),
        **peak,
    }

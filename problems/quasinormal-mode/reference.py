"""The fundamental quasinormal mode of a charged black hole, as a matrix eigenvalue.

With M = 1, f = 1 − 2/r + Q²/r² + a/rⁿ, dr* = dr/f and time dependence exp(−iωt),

    d²ψ/dr*² + (ω² − V) ψ = 0 ,    V = f [l(l + 1)/r² + (1 − s²) f'/r] ,

with ψ → exp(±iωr*) as r* → ±∞. qnm_pencil.py finds ω. It is analytic in Q², so the largest
damping rate −Im ω is read from a Chebyshev interpolant in Q².
"""

from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.polynomial import Chebyshev
from qnm_pencil import Field, extremal_charge2, frequency

from physassay import DomainError, Estimate

COARSE, FINE = 54, 62


def summit(rate: Callable[[float], float], top: float, degree: int) -> tuple[float, float] | None:
    """The charge and height of the maximum of rate(Q²) on (0, top), or None if it is at an end."""
    curve = Chebyshev.interpolate(np.vectorize(rate), degree, domain=[0, top])
    roots = np.asarray(curve.deriv().roots(), dtype=complex)
    turning = [z.real for z in roots if z.imag == 0 and 0 < z.real < top]
    best = max([0.0, top, *turning], key=lambda q: float(curve(q)))
    return (float(best) ** 0.5, float(curve(best))) if best in turning else None


def _peak(field: Field, extremal: float) -> dict[str, Estimate]:
    def search(size: int, degree: int) -> tuple[float, float] | None:
        # The interval stops short of extremality, where ω is not analytic and the rate is falling.
        return summit(lambda q: -frequency(field, q, size).imag, 0.66 * extremal, degree)

    rough, found = search(COARSE, 17), search(FINE, 19)
    if rough is None or found is None or abs(found[0] - rough[0]) > 1e-8 * found[0]:
        return {}
    return {
        "peak_charge": Estimate(found[0], abs(found[0] - rough[0])),
        "peak_damping": Estimate(found[1], abs(found[1] - rough[1])),
    }


def solve(
    spin: int, l: int, charge: Fraction, correction: Fraction, power: int
) -> dict[str, object]:
    if l < spin:
        raise DomainError("a field of spin s radiates only in multipoles l ≥ s")
    if spin == 2 and (charge or correction):
        raise DomainError("the spin-2 potential holds only in vacuum: charge = correction = 0")
    field = Field(spin, l, float(correction), power)
    extremal = extremal_charge2(field)
    if abs(charge) > 1 or charge**2 > extremal + 1e-15:
        raise DomainError("there is no horizon: the charge or the correction is too large")
    rough, omega = (frequency(field, float(charge**2), size) for size in (COARSE, FINE))
    error = abs(omega - rough)
    if error > 1e-8 * -omega.imag:
        raise DomainError("collocation does not reach 8 digits here")
    values: dict[str, object] = {
        "omega_re": Estimate(omega.real, error),
        "omega_im": Estimate(omega.imag, error),
    }
    if spin < 2 and extremal > 0.01:
        values |= _peak(field, extremal)
    return values

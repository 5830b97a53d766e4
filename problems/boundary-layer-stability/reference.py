"""The Tollmien–Schlichting mode, from a Chebyshev discretisation of the Orr–Sommerfeld equation.

For a stream function φ(y) e^(iα(x − ct)) on the parallel flow U(y), with y measured from the wall,

    ω = φ'' − α²φ,        ω'' − α²ω − H²φ'' = iαR [(U − c) ω − U''φ],

and φ = 0, φ' = ℓφ'' at the wall, where ℓ is the slip length and H the Hartmann number.

blasius: U = F' with F''' + (m + 1) F F''/2 + m (1 − F'²) = 0, in the length unit √(νx/U∞). The
exact decay conditions at the top of the grid make the eigenproblem nonlinear in c.
poiseuille: U'' − H²U is constant, U = 1 on the centre line y = 1, and φ is even about that line.

The mode is the branch that is unstable in the plain flow at (R, α) = (580, 0.179) or (10000, 1),
continued in R along the unstable band and then in α. Far above the band it crosses the viscous wall
mode, and the less damped of the two is returned. Where that is strongly damped, a centre mode or a
higher mode of the boundary layer can be less damped still; those are never returned.

With onset = 1 the critical R and the lowest neutral R at the given α are added, where they exist.
The critical R is stationary in α, so an error of 1e-6 in the critical α leaves it unchanged.
"""

from contextlib import suppress
from fractions import Fraction

import numpy as np
from os_onset import critical, neutral
from os_profiles import channel, falkner_skan
from os_spectral import Flow, Unsettled, converged, follow

from physassay import DomainError, Estimate


def solve(
    flow: str,
    reynolds: Fraction,
    alpha: Fraction,
    slip: Fraction,
    gradient: Fraction,
    hartmann: Fraction,
    onset: int,
) -> dict[str, object]:
    """The phase speed and wall shear, and on request the neutral and critical Reynolds numbers."""
    if alpha == 0:
        raise DomainError("the phase speed is undefined at alpha = 0")
    if hartmann if flow == "blasius" else gradient:
        raise DomainError("gradient applies only to blasius, and hartmann only to poiseuille")
    length, field, r, a = float(slip), float(hartmann), float(reynolds), abs(float(alpha))
    profile = falkner_skan(length, float(gradient)) if flow == "blasius" else channel(length, field)
    base = Flow(flow, profile, length, field)

    c, error = converged(base, r, a, follow(base, r, a))
    # Reversing α conjugates the equation.
    c_im = c.imag if alpha > 0 else -c.imag
    result: dict[str, object] = {
        "c_re": Estimate(c.real, error),
        "c_im": Estimate(c_im, error),
        "phase_speed": Estimate([c.real, c_im], error),
        "wall_shear": float(profile(np.zeros(1))[1][0]),
    }
    if onset:
        with suppress(Unsettled):
            nose = critical(base)
            result["critical_reynolds"] = neutral(base, nose, nose.alpha)
            result["neutral_reynolds"] = neutral(base, nose, a)
    return result

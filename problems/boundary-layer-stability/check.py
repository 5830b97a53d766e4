"""The Tollmien–Schlichting mode, by compound-matrix shooting towards the wall.

With ω = φ'' − α²φ, the disturbance φ(y) e^(iα(x − ct)) obeys the first-order form of

    ω'' = [α² + H² + iαR (U − c)] ω + (H²α² − iαR U'') φ.

Two solutions decay in the free stream, or are even about the centre of the channel. Integrated
separately they would become parallel, so their six 2 × 2 minors are integrated instead, with an
implicit Runge–Kutta rule. c is an eigenvalue where the minor of (φ, φ' − ℓω) vanishes at the wall.
The root is continued from a point where it is the only growing mode, and gives way to the viscous
wall mode where that is less damped.

The neutral curve R(α) is the zero of Im c, and the critical Reynolds number is its minimum.
"""

import math
from fractions import Fraction

import numpy as np
from compound_base import boundary_layer, duct
from compound_branch import refine, track
from compound_neutral import NeutralCurve
from compound_shooting import Layer, NoRoot

from physassay import DomainError, Estimate


def thresholds(layer: Layer, alpha: float) -> dict[str, object]:
    """Those of the critical and neutral Reynolds numbers that exist."""
    found: dict[str, object] = {}
    try:
        curve = NeutralCurve(layer)
        x, y = curve.nose()
        found["critical_reynolds"] = curve.reynolds(x, y)
        x = math.log(alpha)
        found["neutral_reynolds"] = curve.reynolds(x, curve.height(x, y))
    except NoRoot:
        pass
    return found


def solve(
    flow: str,
    reynolds: Fraction,
    alpha: Fraction,
    slip: Fraction,
    gradient: Fraction,
    hartmann: Fraction,
    onset: int,
) -> dict[str, object]:
    """c and U'(wall), with the thresholds of instability if onset is 1."""
    if not alpha:
        raise DomainError("a disturbance with alpha = 0 has no phase speed")
    if flow == "blasius" and not hartmann:
        velocity, top = boundary_layer(float(slip), float(gradient))
    elif flow == "poiseuille" and not gradient:
        velocity, top = duct(float(slip), float(hartmann))
    else:
        raise DomainError("blasius takes no hartmann, and poiseuille takes no gradient")
    layer = Layer(flow == "blasius", velocity, top, float(slip), float(hartmann))
    wavenumber = float(abs(alpha))
    rough = track(layer, float(reynolds), wavenumber)
    c, error = refine(layer, float(reynolds), wavenumber, rough)
    if alpha < 0:
        c = c.conjugate()
    return {
        "c_re": Estimate(c.real, error),
        "c_im": Estimate(c.imag, error),
        "phase_speed": Estimate([c.real, c.imag], error),
        "wall_shear": float(velocity(np.zeros(1))[1, 0]),
    } | (thresholds(layer, wavenumber) if onset else {})

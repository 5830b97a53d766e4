"""A Woods–Saxon resonance as a zero of the Jost function, by shooting.

With k² = 2μE/ħ², the radial equation is u'' = (q − k²) u, where

    q = l(l + 1)/r² + (2μ/ħ²) [−V0 f + 4W f (1 − f) + V_ls (l·s) f'/r + B (r/a)² e^(−r/a)].

The regular solution starts as r^(l + 1), and the outgoing one as the Riccati–Hankel function of kr
where the potential has died away. Their Wronskian vanishes at a pole of the S matrix. The argument
principle locates its zeros with −π/4 < arg k < 0, and the one with the smallest width is returned.

With a wall the outer solution starts from u = 0 there, and the lowest zero is returned. With a
target, the zero at k = 0 is found in the depth and then followed in Re E up to the target.
"""

from contextlib import suppress
from fractions import Fraction

from jost_levels import binding_depth, boxed_level, tuned
from jost_roots import sharpest_zero
from jost_shooting import Nucleus

from physassay import DomainError, Estimate


def solve(
    depth: Fraction,
    radius: Fraction,
    diffuseness: Fraction,
    l: int,
    surface: Fraction,
    spin_orbit: Fraction,
    alignment: int,
    target: Fraction,
    kinetic: Fraction,
    barrier: Fraction,
    wall: Fraction,
) -> dict[str, object]:
    """The narrowest pole, and the threshold and tuned level where they are asked for and exist."""
    j = l + Fraction(alignment, 2)
    if spin_orbit and (j < 0 or not diffuseness):
        raise DomainError("the spin–orbit term is undefined for j < 0 or a sharp surface")
    coupling = spin_orbit * (j * (j + 1) - l * (l + 1) - Fraction(3, 4)) / 2
    scale = float(kinetic)
    v0, peak, ls, hump = (float(x) / scale for x in (depth, surface, coupling, barrier))
    nucleus = Nucleus(l, v0, float(radius), float(diffuseness), peak, ls, hump)

    if wall:
        level, error = boxed_level(nucleus, float(wall))
        return {"energy_re": Estimate(scale * level.real, scale * error.real), "energy_im": 0}
    if not v0 and not nucleus.extras():
        raise DomainError("without a potential the Jost function has no zeros")
    zero, error = (scale * x for x in sharpest_zero(nucleus))
    values: dict[str, object] = {
        "energy_re": Estimate(zero.real, error.real),
        "energy_im": Estimate(zero.imag, error.imag),
        "pole": Estimate([zero.real, -2 * zero.imag], max(error.real, 2 * error.imag)),
    }
    if target and l:
        with suppress(DomainError):
            binding, error = binding_depth(nucleus)
            values["threshold_depth"] = Estimate(scale * binding.real, scale * error.real)
            x, error = (scale * x for x in tuned(nucleus, binding.real, float(target) / scale))
            values["tuned_depth"] = Estimate(x.real, error.real)
            values["tuned_width"] = Estimate(-2 * x.imag, 2 * error.imag)
    return values

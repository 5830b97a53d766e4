"""A Woods–Saxon resonance as an eigenvalue, by exterior complex scaling.

    −(ħ²/2μ) [u'' − l(l + 1) u/r²] + V u = E u,    u(0) = 0,    f = 1/(1 + e^((r − R)/a)),
    V = −V0 f + 4W f (1 − f) + V_ls (l·s) f'/r + B (r/a)² e^(−r/a),

with l·s = l/2 for j = l + 1/2 and −(l + 1)/2 for j = l − 1/2. The contour is real until it has
passed the poles of f at R ± iπa(2n + 1), and then turns upwards. An outgoing wave decays along it,
so a pole E − iΓ/2 of the S matrix is an eigenvalue of a matrix.

energy_re and energy_im are those of the narrowest resonance: the pole nearest the real axis among
those with Re E > 0 > Im E. Where a barrier holds narrow resonances, it is the lowest of them. With
a wall they are those of the lowest level instead.

With a target and l ≥ 1, threshold_depth is the next depth above V0 at which a level binds. Below
it that level is a resonance, which has Re E = target at tuned_depth, and there Γ = tuned_width.
"""

from fractions import Fraction

from scaled_elements import Well
from scaled_poles import ground_level, narrowest, threshold, tune

from physassay import DomainError, Estimate


def make_well(p: dict[str, Fraction]) -> Well:
    """The potential in units of ħ²/2μ."""
    l, unit = int(p["l"]), p["kinetic"]
    if p["spin_orbit"] and (p["diffuseness"] == 0 or (l == 0 and p["alignment"] < 0)):
        raise DomainError("a spin–orbit term needs a diffuse surface and j > 0")
    l_dot_s = Fraction(l if p["alignment"] > 0 else -l - 1, 2)
    diffuse = p["diffuseness"] > 0
    return Well(
        depth=float(p["depth"] / unit),
        radius=float(p["radius"]),
        diffuseness=float(p["diffuseness"]),
        l=l,
        surface=float(p["surface"] / unit) * diffuse,
        spin_orbit=float(p["spin_orbit"] * l_dot_s / unit),
        barrier=float(p["barrier"] / unit) * diffuse,
    )


def solve(**p: Fraction) -> dict[str, object]:
    """The narrowest pole and, if a target is set, the level that is tuned to it."""
    well, unit = make_well(p), float(p["kinetic"])

    def in_mev(estimate: Estimate, factor: float = 1) -> Estimate:
        return Estimate(factor * unit * estimate.value, abs(factor) * unit * estimate.error)

    if p["wall"]:
        return {"energy_re": in_mev(ground_level(well, float(p["wall"]))), "energy_im": 0}
    if not (well.depth or well.bumps):
        raise DomainError("a free particle has no poles")
    pole, error = narrowest(well)
    result: dict[str, object] = {
        "energy_re": in_mev(Estimate(pole.real, error.real)),
        "energy_im": in_mev(Estimate(pole.imag, error.imag)),
        "pole": Estimate([unit * pole.real, -2 * unit * pole.imag], 2 * unit * abs(error)),
    }
    if p["target"] and well.l:
        coarse, fine = threshold(well, 14), threshold(well, 18)
        result["threshold_depth"] = in_mev(Estimate(fine, abs(fine - coarse)))
        tuned = tune(well, fine, float(p["target"]) / unit)
        if tuned:
            result |= {"tuned_depth": in_mev(tuned[0]), "tuned_width": in_mev(tuned[1], -2)}
    return result

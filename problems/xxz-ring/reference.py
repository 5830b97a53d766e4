"""The spin-1/2 XXZ chain by the Bethe ansatz.

    H = Σ_j [(e^(iφ/L) S⁺_j S⁻_(j+1) + h.c.)/2 + Δ S^z_j S^z_(j+1)] + h_1 S^z_1 + h_L S^z_L,

on a ring of even length L, or on an open chain, where the twist is a gauge and the fields act.
Turning every second spin about z makes the hopping negative. A state with M = L/2 − S^z magnons,
the down spins, then has

    E = Δ bonds/4 + (h_1 + h_L)/2 − Σ_j (Δ + cos k_j).

The spectrum is even in φ with period 2π, and S^z → −S^z reverses the fields. The momenta of the
lowest state are real unless Δ is negative enough or a magnon binds to an end. Complex momenta
are solved for on the ring at S^z = 0, and refused elsewhere.

Quantities: energy = E(spin). If ratio > 1, also the width E(spin + 1) + E(spin − 1) − 2 E(spin)
of the magnetisation plateau, free_width, its value at Δ = 0, and critical_delta, the Δ > 0 at
which it is `ratio` times free_width.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from bethe_real import Magnons
from bethe_wronskian import lowest_complex
from scipy.optimize import brentq

from physassay import DomainError, Estimate

MAX_MAGNONS = 2000


@dataclass(frozen=True)
class Chain:
    """The geometry: 0 ≤ twist ≤ π, and `fields` is empty on a ring."""

    sites: int
    twist: float
    fields: tuple[float, ...]

    def energy(self, spin: int, delta: float) -> Estimate:
        """The lowest energy at S^z = spin."""
        count = self.sites // 2 - abs(spin)
        if count > MAX_MAGNONS:
            raise DomainError(f"the Bethe equations are solved for at most {MAX_MAGNONS} magnons")
        twist = 0 if self.fields else self.twist
        # Beyond this the outermost rapidity passes through infinity, and strings begin to form.
        real = count < 2 or delta >= 0 or (delta > -1 and twist < 2 * math.acos(-delta))
        # At S^z = 0 either spin direction can be the magnon, and one may avoid a bound state.
        for sign in (1, -1) if spin == 0 else (math.copysign(1, spin),):
            fields = tuple(sign * h for h in self.fields)
            if real and (
                found := Magnons(self.sites, count, delta, twist, fields).kinetic_energy()
            ):
                bonds = self.sites - bool(fields)
                potential = delta * (bonds / 4 - count) + sum(fields) / 2
                return Estimate(potential + found[0], found[1] + 4e-16 * abs(potential))
        if spin == 0 and not self.fields:
            return lowest_complex(self.sites, delta, twist)
        raise DomainError(
            "the Bethe roots are complex here, which is solved only for a ring with spin = 0; "
            "use the check method"
        )

    def width(self, spin: int, delta: float) -> Estimate:
        """The range of uniform field over which the ground state has S^z = spin."""
        terms = [(w, self.energy(spin + n, delta)) for n, w in ((-1, 1), (0, -2), (1, 1))]
        return Estimate(sum(w * e.value for w, e in terms), sum(abs(w) * e.error for w, e in terms))

    def critical_delta(self, spin: int, ratio: float) -> Estimate:
        """The Δ in (0, 64] at which the plateau has widened by `ratio`."""
        free = self.width(spin, 0)

        def excess(delta: float) -> float:
            return float(self.width(spin, delta).value - ratio * free.value)

        upper = next((2.0**n for n in range(7) if excess(2.0**n) > 0), None)
        if upper is None or free.value < 1e-8:
            raise DomainError("the plateau never widens by this ratio")
        root = brentq(excess, upper // 2, upper, xtol=1e-13)
        noise = abs(excess(root)) + self.width(spin, root).error + ratio * free.error
        return Estimate(root, noise * 1e-4 / abs(excess(root + 1e-4)))


def solve(
    sites: int,
    delta: Fraction,
    twist: Fraction,
    spin: int,
    boundary: str,
    h_first: Fraction,
    h_last: Fraction,
    ratio: Fraction,
) -> dict[str, object]:
    """The lowest energy, and those of the plateau's quantities that are asked for and exist."""
    if sites % 2 or 2 * abs(spin) > sites:
        raise DomainError("sites must be even, and |spin| at most sites/2")
    if boundary == "ring" and (h_first or h_last):
        raise DomainError("end fields need boundary = open")
    fields = (float(h_first), float(h_last)) if boundary == "open" else ()
    chain = Chain(sites, abs(math.remainder(twist, math.tau)), fields)
    values: dict[str, object] = {"energy": chain.energy(spin, float(delta))}
    if ratio > 1 and 2 * abs(spin) < sites:
        with suppress(DomainError):
            values["width"] = chain.width(spin, float(delta))
        with suppress(DomainError):
            values["free_width"] = chain.width(spin, 0)
            values["critical_delta"] = chain.critical_delta(spin, float(ratio))
    return values

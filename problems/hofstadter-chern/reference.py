"""Chern numbers of the Hofstadter model with diagonal hopping, by counting edge states.

The hoppings are −1 along x, −ty along y and −t2 along both diagonals, with the Peierls phases of
a flux φ = p/q per square. In the Landau gauge, a wave of momentum k along y sees the chain

    v_m = −2 ty cos(k + 2πφm),    h_m = −1 − 2 t2 cos(k + 2πφ(m + ½))    (bond m, m + 1).

Write D(a, b) for det(E − H) on the sites a, …, b. The chain's spectrum is |F| ≤ 2|Π h|, where
F = D(1, q) − h_0² D(2, q − 1). By Chambers' relation F is a polynomial in E plus a multiple of
cos qk, and Π h is linear in cos qk. So each gap holds one zero of ∂F/∂E, whatever k is, and it is
open if that energy is outside the spectrum at k = 0 and at k = π/q.

The half-plane m ≥ 1 has an edge state where D(1, q − 1) = 0 and the wave shrinks over a period.
The Chern numbers below a gap add up to the net number of these that cross an energy in the gap
(Hatsugai). The crossings are the real roots of a polynomial in tan(k/2), so no mesh is needed
and a narrow gap costs nothing.

Quantities: chern, at t2. If closing = n > 0, also first_closing and critical_hopping, the first
and the n-th positive t2 at which bands touch, and chern_after, just above the latter.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import prod
from typing import Any

from flint import arb, arb_poly, ctx, fmpq, fmpz_poly
from parity_crossings import closings, just_above

from physassay import DomainError

# Closed forms arrive with 80 digits, so a critical hopping leaves a gap far below this.
TOUCHING = 1e-60


def ball(x: Fraction) -> Any:
    """x at the working precision."""
    return arb(fmpq(x.numerator, x.denominator))


def real_roots(coefficients: list[Any]) -> list[Any]:
    """The real roots at which a polynomial changes sign, in ascending order."""
    scale = arb(2) ** ctx.prec / max(abs(c).mid() for c in coefficients)
    rounded = fmpz_poly([(c * scale).mid().floor().unique_fmpz() for c in coefficients])
    return sorted(z.real.mid() for z, order in rounded.complex_roots() if z.imag == 0 and order % 2)


def continuant(diagonal: list[Any], bonds: list[Any]) -> tuple[Any, Any]:
    """The determinant of a symmetric tridiagonal matrix, and that without its last site."""
    whole, shorter = arb_poly([1]), arb_poly([])
    for entry, bond in zip(diagonal, [0, *bonds], strict=False):
        whole, shorter = entry * whole - bond * bond * shorter, whole
    return whole, shorter


@dataclass(frozen=True)
class Lattice:
    """The model at one flux and one set of hoppings."""

    flux: Fraction
    t2: Fraction
    ty: Fraction

    def chain(self, cos: Any, sin: Any, one: Any) -> tuple[list[Any], list[Any]]:
        """v_m and h_m for m = 1, …, q, times `one`, where cos k = cos/one and sin k = sin/one."""

        def wave(position: Fraction) -> Any:
            s, c = ball(2 * self.flux * position).sin_cos_pi()
            return cos * c - sin * s

        sites = [Fraction(m + 1) for m in range(self.flux.denominator)]
        return (
            [wave(m) * ball(-2 * self.ty) for m in sites],
            [wave(m + Fraction(1, 2)) * ball(-2 * self.t2) - one for m in sites],
        )

    def discriminant(self, k_over_pi: Fraction) -> tuple[Any, Any]:
        """F as a polynomial in E, and the bound on |F| within the spectrum."""
        sin, cos = ball(k_over_pi).sin_cos_pi()
        v, h = self.chain(cos, sin, 1)
        diagonal = [arb_poly([-x, 1]) for x in v]
        inner = continuant(diagonal[1:-1], h[1:])[0]
        return continuant(diagonal, h)[0] - inner * h[-1] * h[-1], 2 * abs(prod(h))

    def gap_energies(self) -> list[Any]:
        """One energy inside each gap."""
        q = self.flux.denominator
        extremes = [self.discriminant(k) for k in (Fraction(0), Fraction(1, q))]
        slope = extremes[0][0].derivative()
        energies = real_roots(slope.coeffs())
        if len(energies) != q - 1:
            raise DomainError("two bands touch, so their Chern numbers are undefined")
        for r, energy in enumerate(energies, 1):
            margin = min(((-1) ** (q - r) * f(energy) - bound).mid() for f, bound in extremes)
            # F is a parabola across a narrow gap, which gives the square of its width.
            if not 8 * margin > TOUCHING**2 * abs(slope.derivative()(energy)):
                raise DomainError(
                    f"bands {r} and {r + 1} touch (to within {TOUCHING}), "
                    "so their Chern numbers are undefined"
                )
        return energies

    def edge_flows(self) -> list[int]:
        """For each gap, the edge states that fall with k less those that rise."""
        q = self.flux.denominator
        one = arb_poly([1, 0, 1])
        v, h = self.chain(arb_poly([1, 0, -1]), arb_poly([0, 2]), one)
        flows = []
        for r, energy in enumerate(self.gap_energies(), 1):
            dirichlet, shorter = continuant([one * energy - x for x in v[:-1]], h)
            growth = shorter * h[-2] * h[-2]
            slope = dirichlet.derivative()
            flow = 0
            # A mirror takes k to −k and swaps the edges, so just one of ±k is on this edge.
            for square in real_roots(dirichlet.coeffs()[::2]):
                if square > 0:
                    t = square.sqrt()
                    t = t if abs(growth(t)).mid() < abs(growth(-t)).mid() else -t
                    flow += 1 if slope(t).mid() > 0 else -1
            # dE/dk = −∂D/∂k ÷ ∂D/∂E, and the root in gap r is the r-th of q − 1.
            flows.append((-1) ** (q - 1 - r) * flow)
        return flows


def chern_numbers(flux: Fraction, t2: Fraction, ty: Fraction) -> list[int]:
    """The Chern numbers of the bands, from the bottom up."""
    q = flux.denominator
    if q == 1:
        return [0]
    # The determinants cancel by up to q times the range of the hoppings.
    spread = int(max(abs(t2), ty, 1 / ty)).bit_length()
    with ctx.workprec(450 + q * (6 + 2 * spread)):
        hall = [-flow for flow in Lattice(flux, t2, ty).edge_flows()]
    if any((flux.numerator * sigma - r) % q for r, sigma in enumerate(hall, 1)):
        raise DomainError("the edge states are unresolved: their count breaks the gap labelling")
    return [above - below for below, above in pairwise([0, *hall, 0])]


def solve(p: int, q: int, t2: Fraction, ty: Fraction, closing: int) -> dict[str, object]:
    """The Chern numbers at t2, and just past a gap closing if one is asked for."""
    flux = Fraction(p, q)
    values: dict[str, object] = {"chern": chern_numbers(flux, t2, ty)}
    found = closings(flux, float(ty)) if closing else []
    if found:
        values["first_closing"] = found[0]
    if 0 < closing <= len(found):
        values["critical_hopping"] = found[closing - 1]
        values["chern_after"] = chern_numbers(flux, just_above(found, closing), ty)
    return values

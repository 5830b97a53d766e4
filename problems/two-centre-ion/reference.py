"""Rayleigh–Ritz in a product basis of prolate spheroidal coordinates.

H = −∇²/2 − z1/r1 − z2/r2 in D dimensions, at angular momentum m about the axis. By Sylvester's law
of inertia, level k is the energy at which eigenvalue k of the weighted form H − E vanishes. That
form is a Kronecker sum (see spheroidal_ritz.py), so its eigenvalues are sums of those of two small
matrices, and no state needs a label.

Charges s·z at distance R have the electronic energy s² E(sR). With F(x) = x² E'(x), the total
energy is therefore stationary where F(sR) = s z1 z2, and the well vanishes at the maximum of F.
F and F' come from first- and second-order perturbation theory.
"""

from contextlib import suppress
from fractions import Fraction
from math import exp, log

import numpy as np
from scipy.optimize import brentq
from spheroidal_ritz import Array, Ion, Pencil, angular, radial

from physassay import DomainError, Estimate


def level(ion: Ion, distance: float, state: int, fineness: float, near: float | None) -> float:
    """The energy of one level. `near` is an earlier estimate of it, if there is one."""

    def eigenvalue(log_kappa: float) -> float:
        p = exp(log_kappa) * distance / 2
        across = np.linalg.eigvalsh(angular(ion, p, state, fineness).at(p * p, distance))
        along = np.linalg.eigvalsh(
            radial(ion, p, distance, across[0], fineness).at(p * p, distance)
        )
        sums = np.add.outer(along[: state + 1], across[: state + 1])
        return float(np.partition(sums, state, axis=None)[state])

    # Nothing lies below the united atom of the attractive charges.
    ceiling = log(1.01 * (max(ion.z1, 0) + max(ion.z2, 0)) / (ion.mu + 1))
    low, step = (ceiling, 0.4) if near is None else (log(-2 * near) / 2, 1e-7)
    high = low + step
    while near is not None and eigenvalue(high) < 0:
        low, high, step = high, high + step, 4 * step
    while eigenvalue(low) > 0:
        high, low, step = low, low - step, min(4 * step, 0.4)
        if low < ceiling - 14:
            raise DomainError("this level is not bound, or is bound too weakly to resolve")
    return -exp(2 * brentq(eigenvalue, low, high, xtol=1e-14)) / 2


def energy(ion: Ion, distance: float, state: int) -> Estimate:
    # The shift from the united atom is of order R², so below this distance it is lost in rounding.
    distance = max(distance, 1e-8 / (abs(ion.z1) + abs(ion.z2)))
    coarse = level(ion, distance, state, 1, None)
    for fineness in (1.3, 1.8, 2.5, 3.5):
        fine = level(ion, distance, state, fineness, coarse)
        if abs(fine - coarse) < 2e-9 * abs(fine):
            return Estimate(fine, abs(fine - coarse))
        coarse = fine
    raise DomainError("the Ritz basis does not converge for this level")


def _lowest(pencil: Pencil, q: float, distance: float) -> tuple[float, Array, Array]:
    """The lowest eigenvalue, with its gradient and Hessian in (q, R)."""
    values, vectors = np.linalg.eigh(pencil.at(q, distance))
    rows = np.array([vectors[:, 0] @ m @ vectors for m in (pencil.by_q, pencil.by_distance)])
    return values[0], rows[:, 0], 2 * (rows[:, 1:] / (values[0] - values[1:])) @ rows[:, 1:].T


def attraction(ion: Ion, x: float, fineness: float = 1) -> tuple[float, float]:
    """F(x) and F'(x) for the lowest level."""
    # Newton's method rises monotonically from the separated atom, as the eigenvalue is concave.
    q = (max(ion.z1, ion.z2) * x / (2 * ion.mu + 2)) ** 2
    for _ in range(30):
        first = _lowest(angular(ion, q**0.5, 0, fineness), q, x)
        second = _lowest(radial(ion, q**0.5, x, first[0], fineness), q, x)
        gradient, hessian = first[1] + second[1], first[2] + second[2]
        step = -(first[0] + second[0]) / gradient[0]
        q += step
        if abs(step) < 1e-11 * q:
            slope = -gradient[1] / gradient[0]
            tangent = np.array([slope, 1])
            bend = -(tangent @ hessian @ tangent) / gradient[0]
            return 4 * q / x - 2 * slope, 4 * slope / x - 4 * q / x**2 - 2 * bend
    raise DomainError("Newton's method does not converge for the lowest level")


def critical_point(ion: Ion) -> dict[str, Estimate]:
    x = 4 * (ion.mu + 1) ** 2 / (ion.z1 + ion.z2)  # twice the radius of the separated atom
    rising = attraction(ion, x)[1] > 0
    factor = 1.3 if rising else 1 / 1.3
    for _ in range(8):
        if (attraction(ion, x * factor)[1] > 0) != rising:
            break
        x *= factor
    else:
        raise DomainError("the attraction has no maximum")
    peak = brentq(lambda y: attraction(ion, y)[1], x, x * factor, rtol=1e-12)
    force, (finer, slope) = attraction(ion, peak)[0], attraction(ion, peak, 1.4)
    if force <= min(ion.z1, ion.z2):  # the limit of F at large x
        raise DomainError("the last well recedes to infinity")
    shift = abs(slope / attraction(ion, 1.001 * peak)[1]) * 0.001
    scale, error = finer / (ion.z1 * ion.z2), abs(finer / force - 1)
    return {
        "critical_scale": Estimate(scale, scale * error),
        "critical_distance": Estimate(peak / scale, peak / scale * (shift + error)),
    }


def equilibrium(ion: Ion, peak: float) -> Estimate:
    repulsion, x = ion.z1 * ion.z2, peak
    while attraction(ion, x / 2)[0] > repulsion:
        x /= 2
    root = brentq(lambda y: attraction(ion, y)[0] - repulsion, x / 2, x, rtol=1e-12)
    force, slope = attraction(ion, root, 1.4)
    return Estimate(root, abs((force - repulsion) / slope))


def solve(
    z1: Fraction, z2: Fraction, distance: Fraction, state: int, m: int, dimension: int
) -> dict[str, Estimate]:
    if max(z1, z2) <= 0:
        raise DomainError("a bound state needs a positive charge")
    if dimension == 2 and m > 1:
        raise DomainError("in two dimensions m is 0 (even across the axis) or 1 (odd)")
    ion = Ion(float(z1), float(z2), m + (dimension - 3) / 2)
    values = {"energy": energy(ion, float(distance), state)}
    # Outside this range F may have no maximum, or a second one.
    if 4 * min(z1, z2) >= 3 * max(z1, z2) and ion.mu <= 3:
        with suppress(DomainError):
            values |= critical_point(ion)
            scale = values["critical_scale"].value
            if 1 < scale < 100:
                peak = scale * values["critical_distance"].value
                values["equilibrium_distance"] = equilibrium(ion, peak)
    return values

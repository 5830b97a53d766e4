"""Separation of variables: a continued fraction in η, and shooting in ξ.

A level of H = −∇²/2 − z1/r1 − z2/r2 is labelled by the nodes (i, j) of its two factors (see
separated_equations.py). Counting nodes gives the labels of all levels under a trial energy, which
finds the few candidates for level number `state`. Each is then solved for, and they are sorted.

With charges s·z, the total energy is s² [E(x) + s z1 z2/x] at x = sR. Its stationary points merge
where (x² E')' = 0. The derivatives are those of a Chebyshev interpolant of the lowest level.
"""

from contextlib import suppress
from fractions import Fraction
from math import ceil, exp, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev
from scipy.optimize import brentq
from separated_equations import Radial, separation_constant

from physassay import DomainError, Estimate


class Molecule(NamedTuple):
    strong: float
    weak: float
    mu: float
    distance: float

    def radial_nodes(self, kappa: float, j: int, care: float = 1) -> float:
        p, b = kappa * self.distance / 2, (self.strong - self.weak) * self.distance
        constant = separation_constant(p, b, self.mu, j, care)
        return Radial(p, (self.strong + self.weak) / kappa, self.mu, constant, care).node_number()

    def labels_below(self, kappa: float) -> set[tuple[int, int]]:
        labels, j = set[tuple[int, int]](), 0
        while (nodes := self.radial_nodes(kappa, j)) > 0:
            labels |= {(i, j) for i in range(ceil(nodes))}
            j += 1
        return labels

    def labelled(self, i: int, j: int, low: float, high: float, care: float = 1) -> float:
        """The energy of the level (i, j), whose κ lies between low and high."""
        root = brentq(lambda k: self.radial_nodes(k, j, care) - i, low, high, xtol=1e-15 * low)
        return -(float(root) ** 2) / 2

    def deepest(self) -> float:
        """A κ beyond that of all the attractive charge in one place."""
        return 1.013 * (self.strong + max(self.weak, 0)) / (self.mu + 1)


def ordered_level(molecule: Molecule, state: int) -> Estimate:
    high = low = molecule.deepest()
    under = reached = set[tuple[int, int]]()
    while len(reached) <= state:
        high, under, low = low, reached, low / 1.37
        if low < 1e-6 * molecule.deepest():
            raise DomainError("there is no such bound level, or its binding is too weak to resolve")
        reached = molecule.labels_below(low)
    # Degenerate levels never part, so the bisection stops early and leaves several candidates.
    while len(reached - under) > 1 and high > 1.01 * low:
        labels = molecule.labels_below(middle := sqrt(low * high))
        if len(labels) > state:
            low, reached = middle, labels
        else:
            high, under = middle, labels
    low, high = low / 1.001, high * 1.001  # in case a level sits on an end
    candidates = sorted((molecule.labelled(i, j, low, high), i, j) for i, j in reached - under)
    rough, i, j = candidates[state - len(under)]
    value = molecule.labelled(i, j, low, high, care=1.4)
    if abs(value - rough) > 1e-8 * abs(value):
        raise DomainError("the shooting does not converge for this level")
    return Estimate(value, abs(value - rough))


def lowest(molecule: Molecule, log_distance: float) -> float:
    alone = molecule.strong / (molecule.mu + 1)  # κ of the stronger atom, which binds less
    return molecule._replace(distance=exp(log_distance)).labelled(0, 0, alone, molecule.deepest())


def stationary(molecule: Molecule, centre: float, critical: bool) -> list[tuple[float, float]]:
    """x and x² E' at the critical point or the equilibrium, from fits of two degrees in ln x."""
    window = [centre - 0.12, centre + 0.12]
    fit = Chebyshev.interpolate(
        np.vectorize(lambda t: lowest(molecule, t)), 18 if critical else 10, window
    )
    repulsion, found = molecule.strong * molecule.weak, []
    for curve in (fit, fit.cutdeg(fit.degree() - 1)):
        first, second = curve.deriv(), curve.deriv(2)

        def condition(t: float, first: Chebyshev = first, second: Chebyshev = second) -> float:
            return float(first(t) + (second(t) if critical else -repulsion * exp(-t)))

        t = brentq(condition, *window, xtol=1e-14)
        found.append((exp(t), exp(t) * float(first(t))))
    return found


def well(molecule: Molecule) -> dict[str, Estimate]:
    """The critical point and the equilibrium, or those of them that exist."""
    repulsion, step = molecule.strong * molecule.weak, 0.1
    origin = log((molecule.mu + 1) ** 2 / molecule.strong)
    energies: dict[int, float] = {}

    def chord(n: int) -> float:
        """x² E' near the grid point n + 1/2, as the slope of E against −1/x."""
        for k in {n, n + 1} - energies.keys():
            energies[k] = lowest(molecule, origin + k * step)
        run = exp(-origin - n * step) * (1 - exp(-step))
        return (energies[n + 1] - energies[n]) / run

    n = 13 - round(3 * molecule.mu)  # short of the maximum, as a valley lies beyond it
    for direction in (1, -1):
        while chord(n + direction) > chord(n) and abs(n) < 35:
            n += direction
    if abs(n) == 35 or chord(n) <= molecule.weak:
        return {}
    points = stationary(molecule, origin + (n + 0.5) * step, critical=True)
    scales = [force / repulsion for _, force in points]
    results = {
        "critical_scale": scales,
        "critical_distance": [x / s for (x, _), s in zip(points, scales, strict=True)],
    }
    if 1.02 < scales[0] < 100:  # nearer to 1, the barrier would fall in the same window
        while chord(n) > repulsion:
            n -= 1
        points = stationary(molecule, origin + (n + 1) * step, critical=False)
        results["equilibrium_distance"] = [x for x, _ in points]
    return {name: Estimate(pair[0], float(np.ptp(pair))) for name, pair in results.items()}


def solve(
    z1: Fraction, z2: Fraction, distance: Fraction, state: int, m: int, dimension: int
) -> dict[str, Estimate]:
    weak, strong = sorted((z1, z2))
    if strong <= 0:
        raise DomainError("no level is bound unless a charge is positive")
    if m > 1 and dimension == 2:
        raise DomainError("a plane has only m = 0 and m = 1, even and odd across the axis")
    # The coordinates are singular at R = 0, and the energy is flat there to second order.
    apart = max(float(distance), 1e-9 / float(strong + abs(weak)))
    molecule = Molecule(float(strong), float(weak), (2 * m + dimension - 3) / 2, apart)
    values = {"energy": ordered_level(molecule, state)}
    # Only for similar charges is there one well, which vanishes at a finite distance.
    if weak / strong >= Fraction(3, 4) and molecule.mu <= 3:
        with suppress(ValueError):  # a window without a root must not cost the energy
            values |= well(molecule)
    return values

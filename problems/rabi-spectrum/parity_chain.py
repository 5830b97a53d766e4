"""The Rabi model in the photon-number basis, for reference.py.

At parity P the states |n, σz = P(−1)^n⟩ form a chain. Site n has the energy n + (Δ + U n) σz, and
its bond to n + 1 is g √(n + 1) if the spin goes down, and λ g √(n + 1) if it goes up.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh_tridiagonal
from scipy.linalg.lapack import dstebz
from scipy.optimize import brentq

from physassay import DomainError

Array = NDArray[np.float64]
STRONGEST = 2  # the crossing and the optimum are sought for 0 < g < STRONGEST


class Model(NamedTuple):
    delta: float
    anisotropy: float
    stark: float

    def chain(self, parity: int, level: int, g: float, room: float) -> tuple[Array, Array]:
        """Site energies and bonds per unit g, on a chain that holds this level up to this g."""
        softest = 1 - abs(self.stark)
        orbit = sqrt((level + min(level, abs(self.delta)) + 1) / softest)
        shift = abs(g) * (1 + abs(self.anisotropy)) / (2 * sqrt(1 - self.stark**2))
        sites = room * (orbit + shift + 4) ** 2
        if sites > 4e6:
            raise DomainError("the state holds too many photons for the chain")
        n = np.arange(int(sites))
        spin = parity * (1 - 2 * (n % 2))
        bonds = np.where(spin[:-1] > 0, 1, self.anisotropy) * np.sqrt(n[1:])
        return n + (self.delta + self.stark * n) * spin, bonds


def eigenvalue(chain: tuple[Array, Array], g: float, level: int) -> float:
    """Sturm bisection, which counts levels exactly however close they lie."""
    return float(dstebz(chain[0], g * chain[1], 2, 0, 0, level + 1, level + 1, 1e-22, "E")[1][0])


def splitting(model: Model, level: int, g: float, room: float = 1) -> float:
    even, odd = (eigenvalue(model.chain(p, level, g, room), g, level) for p in (1, -1))
    return even - odd


def crossings(model: Model, level: int, room: float = 1) -> list[float]:
    """The first two couplings at which the splitting changes sign, or as many as there are."""
    found: list[float] = []
    last, before = 0.0, splitting(model, level, 0)
    if abs(before) < 1e-6:
        return []  # degenerate from the start, and perhaps throughout
    while last < STRONGEST and len(found) < 2:
        # No level moves faster than (1 + |λ|) √(⟨n⟩ + 1), so a wide gap allows a long step.
        speed = 2 * (1 + abs(model.anisotropy)) * (sqrt(2 * level + 2) + last)
        g = min(last + max(0.01, abs(before) / speed), STRONGEST)
        now = splitting(model, level, g, room)
        if (now > 0) != (before > 0):
            found.append(brentq(lambda x: splitting(model, level, x, room), last, g, xtol=1e-14))
        last, before = g, now
    return found


def squeezing(model: Model, g: float, room: float = 1) -> tuple[float, float, float]:
    """⟨p²⟩ in the lowest odd state, its derivative in g by linear response, and the gap above."""
    sites, bonds = model.chain(-1, 0, g, room)
    energies, states = eigh_tridiagonal(sites, g * bonds)
    c, n = states[:, 0], np.arange(len(sites))
    pairs = np.sqrt(n[1:-1] * n[2:]) / 2
    p2_c = (n + 0.5) * c
    p2_c[2:] -= pairs * c[:-2]
    p2_c[:-2] -= pairs * c[2:]
    coupled_c = np.append(bonds * c[1:], 0) + np.append(0, bonds * c[:-1])
    gaps = np.maximum(energies[1:] - energies[0], 1e-100)
    response = -2 * np.sum((p2_c @ states[:, 1:]) * (coupled_c @ states[:, 1:]) / gaps)
    return float(c @ p2_c), float(response), float(gaps[0])


def best_squeezing(model: Model, room: float = 1) -> float | None:
    """The coupling of least ⟨p²⟩, unless that is at an end of the range or nothing is squeezed."""
    grid = np.linspace(0, STRONGEST, 26)
    variances, slopes, _ = np.array([squeezing(model, g, room) for g in grid]).T
    minima = [
        brentq(lambda g: squeezing(model, g, room)[1], grid[k], grid[k + 1], xtol=1e-14)
        for k in range(1, len(grid) - 1)
        if slopes[k] < -1e-9 and slopes[k + 1] > 0
    ]
    if not minima:
        return None
    (least, _, gap), g = min((squeezing(model, g, room), g) for g in minima)
    return float(g) if least < min(variances[0], variances[-1]) - 1e-4 and gap > 1e-3 else None

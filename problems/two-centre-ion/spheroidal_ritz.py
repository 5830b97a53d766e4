"""The Rayleigh–Ritz matrices of the two-centre problem, for reference.py.

With ξ = cosh u, q = p² = −ER²/2 and μ = m + (D − 3)/2, the form (R²/2)(ξ² − η²)(H − E) is the
Kronecker sum of

    radial:   −∂u² − (2μ + 1) coth u ∂u + q sinh²u − R (z1 + z2) cosh u,
    angular:  −(1 − η²) ∂η² + 2(μ + 1) η ∂η + q (1 − η²) − R (z2 − z1) η.

The angular basis is Gegenbauer's. The radial one is the oscillator's, Laguerre functions of u²,
for the function multiplied by (sinh u / u)^(μ + 1/2); its potential is integrated by Gauss's rule.
"""

from functools import cache
from math import asinh, ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from physassay import DomainError

Array = NDArray[np.float64]
LARGEST_BASIS = 2500


class Ion(NamedTuple):
    z1: float
    z2: float
    mu: float


class Pencil(NamedTuple):
    """The matrix fixed + q·by_q + R·by_distance."""

    fixed: Array
    by_q: Array
    by_distance: Array

    def at(self, q: float, distance: float) -> Array:
        return self.fixed + q * self.by_q + distance * self.by_distance


def _basis_size(wanted: float) -> int:
    if wanted > LARGEST_BASIS:
        raise DomainError("the distance or the level is too large for the Ritz basis")
    return 8 * ceil(wanted / 8)  # few distinct sizes, so that the quadratures are reused


def _symmetric(diagonal: Array, beside: Array) -> Array:
    return np.diag(diagonal) + np.diag(beside, 1) + np.diag(beside, -1)


def angular(ion: Ion, p: float, nodes: int, fineness: float) -> Pencil:
    # A state in one well has a width of p^(−1/2) in angle, whence the square root.
    size = _basis_size(fineness * (10 + nodes + sqrt(p * (30 + 6 * nodes + 4 * ion.mu))))
    mu, l = ion.mu, np.arange(size + 1.0)
    k = l[2:]
    squares = k * (k + 2 * mu) / ((2 * k + 2 * mu) ** 2 - 1)
    steps = np.sqrt(np.concatenate([[1 / (2 * mu + 3)], squares]))  # ⟨l|η|l + 1⟩
    skips = steps[:-2] * steps[1:-1]
    eta2 = np.diag(steps**2 + np.append(0, steps[:-1] ** 2))
    eta2 += np.diag(skips, 2) + np.diag(skips, -2)
    eta = _symmetric(np.zeros(size), steps[:-1])
    return Pencil(
        np.diag(l * (l + 2 * mu + 1))[:-1, :-1], np.eye(size) - eta2, (ion.z1 - ion.z2) * eta
    )


@cache
def _oscillator(mu: float, size: int) -> tuple[Array, Array]:
    """The Gauss nodes in u², and the kinetic matrix in the basis that belongs to them."""
    n = np.arange(float(size))
    diagonal, beside = 2 * n + mu + 1, np.sqrt(n[1:] * (n[1:] + mu))
    nodes, basis = np.linalg.eigh(_symmetric(diagonal, -beside))
    return nodes, basis.T @ _symmetric(diagonal, beside) @ basis


def radial(ion: Ion, p: float, distance: float, separation: float, fineness: float) -> Pencil:
    """The basis covers the orbit whose angular eigenvalue is `separation`, and its tail."""
    mu, total = ion.mu, ion.z1 + ion.z2
    nu = distance * total / (2 * p)
    turning = max(0, nu - p + sqrt(max(0, nu**2 + p**2 - separation)))  # in p(ξ − 1)
    tail = (16 + 2 * mu + 3 * sqrt(turning)) * fineness**0.25
    edge = 2 * asinh(sqrt((turning + tail) / (2 * p)))
    size = _basis_size(fineness * (20 + turning + edge * (4 + turning / 4)))
    nodes, kinetic = _oscillator(mu, size)
    scale = edge**2 / nodes[-1]
    u = np.sqrt(scale * nodes)
    # 1/sinh²u − 1/u², by its series where the difference would cancel.
    series = -1 / 3 + u**2 / 15 - 2 * u**4 / 189 + u**6 / 675
    curvature = np.where(u < 0.05, series, np.sinh(u) ** -2 - u**-2)
    fixed = kinetic / scale + np.diag((mu + 0.5) ** 2 + (mu**2 - 0.25) * curvature)
    return Pencil(fixed, np.diag(np.sinh(u) ** 2), np.diag(-total * np.cosh(u)))

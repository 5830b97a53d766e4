"""The radial Hamiltonian on Gauss–Lobatto elements along a contour in the complex r plane."""

import cmath
import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_banded

Real = NDArray[np.float64]
Complex = NDArray[np.complex128]


@dataclass(frozen=True)
class Well:
    """The potential. Strengths are divided by ħ²/2μ, so an energy is k² in fm⁻²."""

    depth: float
    radius: float
    diffuseness: float
    l: int
    surface: float
    spin_orbit: float  # includes the eigenvalue of l·s
    barrier: float

    @property
    def edge(self) -> float:
        """A radius beyond the singularities of the form factor, and beyond any barrier."""
        return max(self.radius, 4 * self.diffuseness * bool(self.barrier)) + 2 * self.diffuseness

    @property
    def bumps(self) -> float:
        """A bound on the terms other than the depth and the centrifugal one."""
        spin = self.spin_orbit and self.spin_orbit / (4 * self.diffuseness * self.radius)
        return abs(self.surface) + abs(spin) + 0.55 * abs(self.barrier)

    def terms(self, r: Complex) -> tuple[Complex, Complex]:
        """The form factor f and the whole potential. Each row of r is an element."""
        a = self.diffuseness
        inside = r.real.mean(axis=1, keepdims=True) < self.radius
        centrifugal = self.l * (self.l + 1) / r**2
        if a == 0:
            return inside + 0 * r, centrifugal - self.depth * inside
        w = np.exp(np.where(inside, 1, -1) * (r - self.radius) / a)
        form, bell = np.where(inside, 1, w) / (1 + w), w / (1 + w) ** 2
        rest = (4 * self.surface - self.spin_orbit / (a * r)) * bell
        rest += self.barrier * (r / a) ** 2 * np.exp(-r / a)
        return form, centrifugal - self.depth * form + rest


@cache
def lobatto_rule(order: int) -> tuple[Real, Real, Real]:
    """Nodes and weights on [0, 1], and the integrals of products of the basis's derivatives."""
    legendre = np.polynomial.Legendre.basis(order)
    x = np.concatenate([[-1], np.real(legendre.deriv().roots()), [1]])
    x[1:-1] -= legendre.deriv()(x[1:-1]) / legendre.deriv(2)(x[1:-1])
    p = legendre(x)
    d = 2 * np.outer(p, 1 / p) / (x[:, None] - x + np.eye(order + 1))
    d -= np.diag(d.sum(axis=1))
    weights = 1 / (order * (order + 1) * p**2)
    return (x + 1) / 2, weights, d.T @ (weights[:, None] * d)


def real_edges(well: Well, k: float, end: float) -> list[float]:
    """Elements from 0 to `end`: short at the surface, and at most about a wavelength long."""
    a = well.diffuseness
    longest = min(6 / math.sqrt(abs(well.depth) + well.bumps + k**2), well.radius / 2 + a)
    edges = [min(well.radius, end)]
    while edges[0] > 0:
        size = min(longest, 3 * a + well.radius - edges[0] if a else longest)
        edges.insert(0, edges[0] - size if edges[0] > 1.2 * size else 0)
    while edges[-1] < end:
        gap = edges[-1] - well.radius
        size = min(longest + gap / 2, 6 / k, edges[-1] * 6 / (well.l + 4))
        size = min(size, 3 * a + gap if a else size)
        edges.append(edges[-1] + size if edges[-1] + 1.2 * size < end else end)
    return edges


def bent_edges(well: Well, k: float, corner: float, angle: float, length: float) -> list[complex]:
    """Real elements up to the corner, then growing ones along a ray. `k` is the largest needed."""
    edges: list[complex] = [*real_edges(well, k, corner)]
    size = min(3 / k, corner * 3 / (well.l + 3))
    if well.diffuseness:
        size = min(size, corner - well.radius)
    while abs(edges[-1] - corner) < length:
        edges.append(edges[-1] + cmath.rect(size, angle))
        size *= 1.7
    return edges


class Hamiltonian:
    """A complex symmetric band matrix, with u = 0 at the origin and at the contour's end."""

    def __init__(self, well: Well, edges: list[complex] | list[float], order: int) -> None:
        nodes, weights, stiffness = lobatto_rule(order)
        ends = np.array(edges, complex)
        h = np.diff(ends)[:, None]
        r = ends[:-1, None] + h * nodes
        r[0, 0] = r[0, 1]  # the origin is dropped below
        local = np.arange(order + 1)
        index = order * np.arange(len(h))[:, None] + local
        sums = np.zeros((3, index.max() + 1), complex)
        for total, values in zip(sums, (np.ones_like(r), *well.terms(r)), strict=True):
            np.add.at(total, index, h * weights * values)
        band = np.zeros((2 * order + 1, sums.shape[1]), complex)
        np.add.at(band, (order + local[:, None] - local, index[:, None]), stiffness / h[:, None])
        band[order] += sums[2]
        self.order, self.band = order, band[:, 1:-1]
        self.mass, self.form = sums[0, 1:-1], sums[1, 1:-1]

    def resolve(self, energy: complex, source: Complex, deeper: float = 0) -> Complex:
        """Apply (H − E)⁻¹, in a well made deeper by the given amount."""
        band = self.band.copy()
        band[self.order] -= energy * self.mass + deeper * self.form
        # Eliminating from the outside inwards is the stable direction under a barrier.
        flipped = solve_banded((self.order,) * 2, band[::-1, ::-1], source[::-1])
        return np.asarray(flipped[::-1])

    def spectrum(self, shift: complex) -> Complex:
        """All eigenvalues. Those near the shift are the most accurate."""
        return np.asarray(shift + 1 / np.linalg.eigvals(self.resolve(shift, np.diag(self.mass))))

    def eigenpair(self, energy: complex) -> tuple[complex, complex]:
        """The eigenvalue next to `energy` and its derivative in the depth, or NaN.

        The vector is kept real at its peak. If the contour bends only past the barrier, rounding
        then never mixes real parts into imaginary ones, and a tiny width keeps all its digits.
        """
        u = np.asarray(np.abs(self.form) + 0j)
        settled = 0
        for sweep in range(14):
            # The offset keeps the matrix regular, and the iteration contracts by about as much.
            shift = energy + 1e-9 * abs(energy)
            image = self.resolve(shift, self.mass * u)
            peak = np.argmax(np.abs(image * self.form))
            new = complex(shift + u[peak] / image[peak]) if sweep > 1 else energy
            u = image / image[peak]
            change, energy = new - energy, new
            if sweep > 1 and abs(change) < 1e-7 * abs(energy):
                settled += abs(change.imag) <= 1e-6 * abs(energy.imag)
            if settled == 2:
                return energy, complex(-(self.form @ u**2) / (self.mass @ u**2))
        return complex("nan"), complex("nan")

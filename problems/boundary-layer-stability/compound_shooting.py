"""The wall condition as a function of c, from the minors of two solutions carried to the wall."""

import cmath
import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from compound_base import Array, Velocity
from numpy.typing import NDArray

from physassay import DomainError

Complex = NDArray[np.complex128]
PAIRS = list(combinations(range(4), 2))
STAGES = 5


class NoRoot(DomainError):
    """A search did not converge."""


@dataclass(frozen=True)
class Layer:
    """The fluid between the wall and either the free stream or the centre line."""

    unbounded: bool
    velocity: Velocity
    top: float
    slip: float
    hartmann: float


@cache
def radau() -> tuple[Array, Array]:
    """The nodes of the Radau IIA rule, and the inverse of its Butcher matrix."""
    roots = np.polynomial.legendre.legroots([0] * (STAGES - 1) + [-1, 1])
    nodes = (np.real(roots) + 1) / 2
    degree = np.arange(1, STAGES + 1)
    return nodes, nodes[:, None] ** (degree - 1) @ np.linalg.inv(nodes[:, None] ** degree / degree)


@cache
def lift(row: int, column: int) -> Array:
    """How the entry (row, column) of a 4 × 4 system acts on the six minors."""
    unit = np.zeros((4, 4))
    unit[row, column] = 1
    both = (np.kron(unit, np.eye(4)) + np.kron(np.eye(4), unit)).reshape(4, 4, 4, 4)
    return np.array([[both[i, j, k, l] - both[i, j, l, k] for k, l in PAIRS] for i, j in PAIRS])


@cache
def stage_layout() -> tuple[Complex, Array, tuple[NDArray[np.intp], ...]]:
    """For the stage equations: d/dy, the weights of the starting value, and where c enters."""
    inverse = radau()[1]
    return (
        np.kron(inverse, np.eye(6)).astype(complex),
        np.kron(inverse.sum(axis=1)[:, None], np.eye(6)),
        np.nonzero(np.kron(np.eye(STAGES), lift(3, 2))),
    )


class Shot:
    """The minors of (φ, φ'/k, ω/k², ω'/k³) at one R and α, for c near a guess."""

    def __init__(self, layer: Layer, reynolds: float, alpha: float, c: complex, steps: int) -> None:
        self.layer, self.alpha, self.inertia = layer, alpha, 1j * alpha * reynolds
        shear = (6 if layer.unbounded else 2) / layer.top  # roughly
        viscous = (alpha * reynolds * shear) ** (-1 / 3)
        self.k = k = alpha + 1 / viscous + 1 / layer.top
        # The steps are even across the wall and critical layers, and grow beyond them.
        core = min(max(4 * viscous, c.real / shear), layer.top / 2)
        edges = core * np.sinh(np.linspace(math.asinh(layer.top / core), 0, steps + 1))
        nodes = radau()[0]
        h = np.diff(edges)[:, None]
        speed, _, curvature = layer.velocity(edges[:-1, None] + h * nodes)
        field = layer.hartmann**2
        square = alpha**2 + field + self.inertia * (speed - c)
        # Removing the growth of the dominant minor leaves a smooth solution of a stiff system,
        # which Radau's rule crosses in long steps. Any scalar may be removed; this one is smooth.
        growth = alpha + np.sqrt(square + viscous**-2 + abs(self.inertia) * max(-c.imag, 0))
        growth -= 1 / (viscous + np.abs(speed - c.real) * abs(self.inertia) * viscous**3)
        forcing = (field * alpha**2 - self.inertia * curvature) / k**3
        system = (
            k * (lift(0, 1) + lift(1, 2) + lift(2, 3))
            + alpha**2 / k * lift(1, 0)
            + np.multiply.outer(forcing, lift(3, 0))
            + np.multiply.outer(square / k, lift(3, 2))
            + np.multiply.outer(growth, np.eye(6))
        )
        derivative, self.load, self.holds_c = stage_layout()
        self.guess, self.h = c, h[:, :, None]
        self.blocks = np.tile(derivative, (steps, 1, 1))
        for s in range(STAGES):
            self.blocks[:, 6 * s : 6 * s + 6, 6 * s : 6 * s + 6] -= self.h * system[:, s]

    def minors(self, c: complex) -> Complex:
        """The minors at the wall, up to a factor."""
        if self.layer.unbounded:
            a = self.alpha / self.k
            g = cmath.sqrt(self.alpha**2 + self.inertia * (1 - c)) / self.k
            # The inviscid solution, and the divided difference of it and the viscous one.
            p, q = np.array([[1, -a, 0, 0], [0, -1, a + g, -g * (a + g)]])
        else:
            p, q = np.eye(4)[[0, 2]]
        state = np.array([p[i] * q[j] - p[j] * q[i] for i, j in PAIRS], complex)
        blocks = self.blocks.copy()
        rows, columns = self.holds_c
        blocks[:, rows, columns] += self.h[:, 0] * ((c - self.guess) * self.inertia / self.k)
        stages = np.linalg.solve(blocks, self.load)
        for propagator in stages[:, -6:]:
            state = propagator @ state
        return np.asarray(state / abs(state).max())

    def root(self, tolerance: float) -> complex:
        """The c at which a solution with φ = 0 also has φ' = ℓφ'', by the secant method."""
        first = self.minors(self.guess)

        def mismatch(state: Complex) -> complex:
            # Dividing by a fixed projection cancels the unknown factor and adds no pole nearby.
            return complex((state[0] - self.layer.slip * self.k * state[1]) / np.vdot(first, state))

        size = abs(self.guess + 1j * self.alpha**2 / abs(self.inertia))
        old, f_old, new = self.guess, mismatch(first), self.guess + 1e-5 * size
        for _ in range(10):
            f_new = mismatch(self.minors(new))
            if f_new == f_old:
                break
            old, f_old, new = new, f_new, new - f_new * (new - old) / (f_new - f_old)
            if abs(new - old) < tolerance * size:
                return new
            if not abs(new - self.guess) < 0.5 * size:
                break
        raise NoRoot("shooting found no discrete mode")

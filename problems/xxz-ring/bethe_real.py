"""The lowest state of M magnons when all their momenta are real.

With the scattering phase θ(k, l) = 2 arg[cos((k + l)/2) + Δ cos((k − l)/2) + iΔ sin((k − l)/2)],

    ring:   L k_j = 2π (j − (M + 1)/2) + φ + Σ_l θ(k_j, k_l),
    open:   (L + 1) k_j = π j + Σ_ends arg(1 + b e^(i k_j))
                          + ½ Σ_(l≠j) [θ(k_j, k_l) + θ(k_j, −k_l)],

for j = 1, …, M, where b = Δ − 2h at an end with the field h. The roots are followed by Newton's
method from free fermions, as Δ and the fields are switched on together.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]


def scattering(k: Reals, other: Reals, delta: float) -> tuple[Reals, Reals, Reals]:
    """θ(k_j, other_l) for l ≠ j, and its derivatives in the first and second momentum."""
    total, gap = np.add.outer(k, other) / 2, np.subtract.outer(k, other) / 2
    z = np.cos(total) + delta * np.exp(1j * gap)
    np.fill_diagonal(z, 1)
    common, relative = (-np.sin(total) / z).imag, (delta * np.exp(1j * gap) / z).real
    np.fill_diagonal(relative, 0)
    return 2 * np.angle(z), common + relative, common - relative


@dataclass(frozen=True)
class Magnons:
    """M down spins on a ring with a twist, or on an open chain if `fields` holds its two fields."""

    sites: int
    count: int
    delta: float
    twist: float
    fields: tuple[float, ...]

    def free(self) -> Reals:
        """The momenta without Δ and the fields."""
        j: Reals = np.arange(1.0, self.count + 1)
        if self.fields:
            return np.pi * j / (self.sites + 1)
        return (np.pi * (2 * j - self.count - 1) + self.twist) / self.sites

    def correction(self, k: Reals, strength: float) -> Reals:
        """Newton's step, with Δ and the fields scaled by `strength`."""
        delta = strength * self.delta
        phase, own, cross = scattering(k, k, delta)
        length = self.sites + bool(self.fields)
        residual, slope = length * (k - self.free()), np.full(self.count, float(length))
        if self.fields:
            phase_r, own_r, cross_r = scattering(k, -k, delta)
            phase, own, cross = (phase + phase_r) / 2, (own + own_r) / 2, (cross - cross_r) / 2
        for field in self.fields:
            wave = (delta - 2 * strength * field) * np.exp(1j * k)
            residual -= np.angle(1 + wave)
            slope -= (wave / (1 + wave)).real
        jacobian = np.diag(slope - own.sum(axis=1)) - cross
        return np.asarray(np.linalg.solve(jacobian, residual - phase.sum(axis=1)), dtype=float)

    def refine(self, k: Reals, strength: float) -> tuple[Reals, float] | None:
        """Nearby roots and the size of the last step, unless they merge or leave the zone."""
        for _ in range(8):
            step = self.correction(k, strength)
            k = k - step
            # Equal momenta solve the equations too, but their wave function vanishes.
            fence = [0 if self.fields else -np.pi, *k, np.pi]
            if not all(b - a > 1e-6 for a, b in pairwise(fence)):
                return None
            if (size := float(abs(step).sum())) < 1e-13 * self.count:
                return k, size
        return None

    def kinetic_energy(self) -> tuple[float, float] | None:
        """−Σ cos k and its error, or None if the roots do not stay real."""
        k, error = self.free(), 0.0
        strength, step = 0.0, 1 / (1 + abs(self.delta))
        smallest = 1e-7 * step
        while self.count and strength < 1:
            trial = min(1.0, strength + step)
            if refined := self.refine(k, trial):
                (k, error), strength, step = refined, trial, 2 * step
            elif (step := step / 4) < smallest:
                return None
        return -float(np.cos(k).sum()), error + 1e-15 * self.count

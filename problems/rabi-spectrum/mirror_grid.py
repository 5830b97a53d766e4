"""The Rabi model as a non-local Schrödinger equation on a line, for check.py.

Let a = (x + ∂)/√2, and let R be the reflection f(x) → f(−x). At parity P the two spin components
are the even and the odd part of one function f, on which σz acts as P R. Then

    H = N + P (Δ + U N) R + g [(1 + λ) x − (1 − λ) P ∂ R] / √2,    N = (x² − ∂² − 1)/2.

It is collocated with sinc functions on a uniform grid, which converges exponentially once the grid
covers the state's region of phase space. No photon-number state enters.
"""

from math import ceil, pi, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, toeplitz

from physassay import DomainError


class Line:
    """A grid that holds the levels up to `level`, at couplings up to `reach`."""

    def __init__(
        self, constants: tuple[float, float, float], level: int, reach: float, stretch: float
    ) -> None:
        self.delta, self.ratio, self.stark = constants
        quanta = min(2 * level, level + abs(self.delta)) / (1 - abs(self.stark))
        radius = sqrt(2 * quanta + 1) + 5.5 * stretch
        # The coupling displaces the orbit along x by its sum, and along p by its difference.
        pull = abs(reach) / sqrt(2 * (1 - self.stark**2))
        extent, momentum = (
            (radius + pull * abs(1 + sign * self.ratio)) * stretch**0.25 for sign in (1, -1)
        )
        h, count = pi / momentum, 2 * ceil(extent * momentum / pi)
        if count > 6000:
            raise DomainError("the state covers too much phase space for the grid")
        self.x = h * (np.arange(count) - (count - 1) / 2)
        k = np.arange(1, count)
        first = np.append(0, (-1.0) ** k / (k * h))
        self.derivative = toeplitz(first, -first)
        self.p_squared = toeplitz(np.append(pi**2 / 3, 2 * (-1.0) ** k / k**2) / h**2)
        number = (self.p_squared + np.diag(self.x**2 - 1)) / 2
        self.number = number
        self.mirrored = (self.delta * np.eye(count) + self.stark * number)[:, ::-1]

    def hamiltonian(self, g: float, parity: int) -> NDArray[np.float64]:
        twist = g * (1 - self.ratio) / sqrt(2) * self.derivative[:, ::-1]
        matrix: NDArray[np.float64] = self.number + parity * (self.mirrored - twist)
        matrix.flat[:: len(self.x) + 1] += g * (1 + self.ratio) / sqrt(2) * self.x
        return matrix

    def energy(self, g: float, parity: int, level: int) -> float:
        """The expectation value term by term, which keeps its digits when the energy is small."""
        f = eigh(self.hamiltonian(g, parity), subset_by_index=(level, level))[1][:, 0]
        lowered = (self.x * f + self.derivative @ f) / sqrt(2)
        terms = [
            lowered @ lowered,
            parity * self.delta * f @ f[::-1],
            -parity * self.stark * lowered @ lowered[::-1],
            g * (1 + self.ratio) * f @ lowered,
            g * (1 - self.ratio) * parity * f[::-1] @ lowered,
        ]
        # What cancels to within rounding is zero.
        return float(sum(terms)) if abs(sum(terms)) > 1e-14 * sum(map(abs, terms)) + 1e-22 else 0.0

    def even_minus_odd(self, g: float, level: int) -> float:
        spectra = np.linalg.eigvalsh([self.hamiltonian(g, 1), self.hamiltonian(g, -1)])
        return float(spectra[0, level] - spectra[1, level])

    def variance(self, g: float) -> float:
        """⟨p²⟩ in the lowest odd state, or NaN if that state is degenerate."""
        levels, states = eigh(self.hamiltonian(g, -1), subset_by_index=(0, 1))
        f = states[:, 0]
        return float(f @ self.p_squared @ f) if levels[1] - levels[0] > 1e-4 else float("nan")

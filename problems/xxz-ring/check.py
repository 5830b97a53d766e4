"""The XXZ chain by Lanczos iteration in a sector of total S^z. Integrability is not used.

    H = Σ_j [(e^(iφ/L) S⁺_j S⁻_(j+1) + h.c.)/2 + Δ S^z_j S^z_(j+1)] + h_1 S^z_1 + h_L S^z_L,

over the L bonds of a ring or the L − 1 bonds of an open chain. A basis state is an integer whose
set bits are the up spins. No lattice symmetry is imposed, so a level crossing cannot be missed.
The iteration stops when the residual of the lowest Ritz pair is negligible, and that residual is
the error.

The anisotropy that gives a plateau its target width is found by inverse interpolation.
"""

from fractions import Fraction
from math import comb, pi
from typing import Any

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.sparse import csr_array

from physassay import DomainError, Estimate

MAX_STATES = 750_000
RESIDUAL = 2e-12
LARGEST_DELTA = 64


class Sector:
    """H at fixed S^z, split so that Δ can change without rebuilding it."""

    def __init__(self, sites: int, ups: int, ring: bool, phase: float, ends: list[float]) -> None:
        if sites > 24 or comb(sites, ups) > MAX_STATES:
            raise DomainError("the sector is too large to diagonalise; use the reference method")
        words = np.arange(1 << sites, dtype=np.int32)
        states = words[np.bitwise_count(words) == ups]
        index = np.zeros_like(words)
        index[states] = np.arange(len(states))
        self.zeeman = ends[0] * ((states & 1) - 0.5) + ends[1] * ((states >> (sites - 1)) - 0.5)
        self.ising = np.zeros(len(states))
        rows, columns = [], []
        for j in range(sites if ring else sites - 1):
            k = (j + 1) % sites
            here, there = states >> j & 1, states >> k & 1
            self.ising += (here - 0.5) * (there - 0.5)
            movable = states[here < there]
            rows.append(index[movable ^ (1 << j | 1 << k)])
            columns.append(index[movable])
        row, column = np.concatenate(rows), np.concatenate(columns)
        amplitude = np.exp(1j * phase) / 2 if ring and phase else 0.5
        raising = csr_array((np.full(len(row), amplitude), (row, column)), (len(states),) * 2)
        self.flips = (raising + raising.conj().T).tocsr()

    def lowest(self, delta: float) -> Estimate:
        """The lowest eigenvalue."""
        diagonal = delta * self.ising + self.zeeman
        tolerance = RESIDUAL * (1 + abs(diagonal).max())
        vector = np.random.default_rng(0).normal(size=len(diagonal)).astype(self.flips.dtype)
        vector /= np.linalg.norm(vector)
        last: Any = 0.0
        alphas: list[float] = []
        betas = [0.0]
        # A ferromagnet's lowest levels are nearly degenerate, and take many steps to part.
        for step in range(1, 20_000):
            image = self.flips @ vector + diagonal * vector - betas[-1] * last
            alphas.append(np.vdot(vector, image).real)
            image -= alphas[-1] * vector
            betas.append(np.vdot(image, image).real ** 0.5)
            if step % 8 == 0 or len(diagonal) < 300 or betas[-1] < tolerance:
                level, ritz = eigh_tridiagonal(alphas, betas[1:-1], select="i", select_range=(0, 0))
                residual = abs(betas[-1] * ritz[-1, 0])
                if residual < tolerance:
                    return Estimate(float(level[0]), float(residual + 1e-3 * tolerance))
            last, vector = vector, image * (1 / betas[-1])
        raise DomainError("the Lanczos iteration does not converge; use the reference method")


def second_difference(sectors: list[Sector], delta: float) -> Estimate:
    """The width of the middle sector's plateau."""
    below, middle, above = (sector.lowest(delta) for sector in sectors)
    return Estimate(
        below.value - 2 * middle.value + above.value, below.error + 2 * middle.error + above.error
    )


def invert_width(sectors: list[Sector], free: Estimate, ratio: float) -> Estimate | None:
    """The Δ > 0 at which the width is `ratio` times the free one, if it gets that far."""
    target = ratio * free.value
    tried = [(free.value - target, 0.0)]
    low, high, delta = 0.0, np.inf, 1.0
    while delta <= LARGEST_DELTA and len(tried) < 80:
        width = second_difference(sectors, delta)
        miss = width.value - target
        noise = width.error + ratio * free.error
        if abs(miss) < noise:
            slope = (miss - tried[-1][0]) / (delta - tried[-1][1])
            return Estimate(delta, 2 * noise / abs(slope))
        low, high = (delta, high) if miss < 0 else (low, delta)
        tried = [*tried, (miss, delta)]
        recent = tried[-4:]
        delta = sum(
            x * float(np.prod([b / (b - a) for b, _ in recent if b != a])) for a, x in recent
        )
        if not low < delta < min(high, 2 * low + 1):
            delta = min((low + high) / 2, 2 * low + 1)
    return None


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
    """The lowest energy at S^z = spin, and the plateau's quantities if ratio > 1."""
    ups = sites // 2 + spin
    if sites % 2 or not 0 <= ups <= sites:
        raise DomainError("sites must be even, and |spin| at most sites/2")
    ring = boundary == "ring"
    if ring and (h_first or h_last):
        raise DomainError("end fields need boundary = open")
    layout = (ring, float(twist) % (2 * pi) / sites, [float(h_first), float(h_last)])
    middle = Sector(sites, ups, *layout)
    result: dict[str, object] = {"energy": middle.lowest(float(delta))}
    if ratio > 1 and 0 < ups < sites:
        sectors = [Sector(sites, ups - 1, *layout), middle, Sector(sites, ups + 1, *layout)]
        result["width"] = second_difference(sectors, float(delta))
        result["free_width"] = free = second_difference(sectors, 0)
        if free.value > 1e-8 and (root := invert_width(sectors, free, float(ratio))):
            result["critical_delta"] = root
    return result

"""Every diagonal hopping at which two bands touch, as the eigenvalues of a matrix pencil.

By Chambers' relation a gap is narrowest at k = 0 or π/q, on a periodic or antiperiodic chain.
These four chains have a mirror, and a double level is an even state meeting an odd one. With
H = A + t2 B in each block, that happens where H_even ⊗ 1 − 1 ⊗ H_odd is singular.
"""

from fractions import Fraction
from itertools import product

import numpy as np
from numpy.typing import NDArray

from physassay import Estimate

Matrix = NDArray[np.float64]

LARGEST = 4.0
# Closings nearer than this are one closing, seen in several gaps or at several momenta.
SAME = 1e-9


def translation(q: int, sign: int, targets: NDArray[np.int64]) -> Matrix:
    """The map from site m to targets[m], on a chain with ψ(m + q) = sign ψ(m)."""
    matrix = np.zeros((q, q))
    matrix[targets % q, np.arange(q)] = float(sign) ** (targets // q)
    return matrix


def crossings(flux: Fraction, ty: float, half_steps: int, sign: int, shift: float) -> Matrix:
    """The real t2 at which an even and an odd level meet, at k = half_steps π/q."""
    p, q = flux.numerator % (2 * flux.denominator), flux.denominator
    m = np.arange(q)
    angle = np.pi * (half_steps + 2 * p * m) / q
    step = translation(q, sign, m + 1)
    diagonal = step * np.cos(angle + np.pi * p / q)
    a = -step - step.T - np.diag(2 * ty * np.cos(angle))
    b = -2 * (diagonal + diagonal.T)
    parity, basis = np.linalg.eigh(translation(q, sign, -half_steps * pow(p, -1, q) - m))
    even, odd = basis[:, parity > 0], basis[:, parity < 0]

    def difference(x: Matrix) -> Matrix:
        left = np.kron(even.T @ x @ even, np.eye(odd.shape[1]))
        return np.asarray(left - np.kron(np.eye(even.shape[1]), odd.T @ x @ odd), dtype=float)

    # Either matrix may be singular, so the pencil is inverted about a point that is no root.
    inverse = np.linalg.eigvals(np.linalg.solve(difference(a + shift * b), difference(b)))
    roots = shift - 1 / inverse[abs(inverse) > 1e-3]
    return np.asarray(roots.real[abs(roots.imag) < SAME])


def closings(flux: Fraction, ty: float) -> list[Estimate]:
    """The distinct closings in 0 < t2 < LARGEST. A second inversion point gives the errors."""
    if flux.denominator == 1:
        return []
    first, second = (
        np.concatenate([crossings(flux, ty, k, s, shift) for k, s in product((0, 1), (1, -1))])
        for shift in (1 / np.e, 2 / np.pi)
    )
    roots = np.sort(first[(first > 1e-4) & (first < LARGEST)])
    distinct = roots[np.diff(roots, prepend=0) > SAME]
    return [Estimate(float(t), float(min(abs(second - t))) + 1e-15) for t in distinct]


def just_above(found: list[Estimate], n: int) -> Fraction:
    """A hopping between the n-th closing and the next."""
    bounds = [closing.value for closing in found] + [LARGEST]
    return Fraction((bounds[n - 1] + bounds[n]) / 2)

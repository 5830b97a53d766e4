"""Integrals of a polynomial over one panel, in extended precision.

On a panel scaled to 0 ≤ x ≤ 1, f is a series in the Legendre polynomials P_n(2x − 1). Matrices
have one column for each n.
"""

from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from mpmath import mp
from numpy.polynomial.legendre import leggauss, legvander
from numpy.typing import NDArray
from scipy.special import roots_jacobi

Array = NDArray[np.longdouble]


def precise(x: Fraction) -> Any:
    """An exact number in mpmath."""
    return mp.fdiv(x.numerator, x.denominator)


def extended(x: Any) -> np.longdouble:
    """An exact or mpmath number as a long double, without passing through a double."""
    with mp.workdps(30):
        return np.longdouble(mp.nstr(precise(x) if isinstance(x, Fraction) else mp.mpf(x), 25))


def legendre(x: Any, size: int) -> Array:
    """P_n(2x − 1) for n < size."""
    return np.asarray(legvander(2 * x - 1, size - 1), dtype=np.longdouble)


def radau_nodes(size: int) -> Array:
    """Collocation points that include x = 1, which damps layers too thin for the mesh."""
    interior = (roots_jacobi(size - 1, 1, 0)[0] + 1) / 2
    return np.append(interior, 1).astype(np.longdouble)


@cache
def gauss_rule(size: int) -> tuple[Array, Array]:
    """Gauss–Legendre nodes and weights on [0, 1], refined beyond doubles by Newton's method."""
    x = leggauss(size)[0].astype(np.longdouble)
    for _ in range(3):
        below, top = legvander(x, size)[:, -2:].T
        slope = size * (below - x * top) / (1 - x * x)
        x = x - top / slope
    return (x + 1) / 2, 1 / ((1 - x * x) * slope**2)


def fractional_integrals(mu: Fraction, x: Array, size: int) -> Array:
    """I^μ P_n(2x − 1) = x^μ n!/Γ(n + 1 + μ) × the Jacobi polynomial P_n^(−μ, μ)(2x − 1)."""
    m, y = extended(mu), 2 * x - 1
    jacobi = [np.ones_like(x), y - m]
    for n in range(1, size - 1):
        step = (2 * n + 1) * n * y * jacobi[n] - (n * n - m * m) * jacobi[n - 1]
        jacobi.append(step / (n * (n + 1)))
    factors = [extended(mp.factorial(n) / mp.gamma(n + 1 + precise(mu))) for n in range(size)]
    return np.asarray(x[:, None] ** m * np.array(jacobi).T * np.array(factors))


def exponential_moments(z: Array, size: int) -> Array:
    """∫ e^(−z(1 − x)) P_n(2x − 1) dx, with one row for each z."""
    nodes, weights = gauss_rule(48)
    # The exponential is below rounding more than 48/z from the right end.
    window = np.minimum(1, 48 / z)[:, None]
    lag = window * nodes
    kernel = window * weights * np.exp(-z[:, None] * lag)
    return np.asarray(np.einsum("zq,zqn->zn", kernel, legendre(1 - lag, size)))


def inverse(matrix: Array) -> Array:
    """Gauss–Jordan inversion with pivoting, since LAPACK has no long doubles."""
    size = len(matrix)
    rows = np.hstack([matrix, np.eye(size, dtype=np.longdouble)])
    for column in range(size):
        best = column + int(np.argmax(np.abs(rows[column:, column])))
        pivot = rows[best] / rows[best, column]
        rows[best] = rows[column]
        rows -= np.outer(rows[:, column], pivot)
        rows[column] = pivot
    return rows[:, size:]

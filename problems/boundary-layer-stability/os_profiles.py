"""Base flows for the spectral solver, as functions of the distance y from the wall."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from physassay import DomainError

Real = NDArray[np.float64]
# Gives U, U' and U''.
Profile = Callable[[Real], tuple[Real, Real, Real]]

# Here 1 − U is below 1e-16, even next to separation.
FREE_STREAM = 18.0


@cache
def lobatto(n: int) -> tuple[Real, Real]:
    """The n + 1 Chebyshev points of [0, 1] in ascending order, and the matrix of d/dx."""
    x = np.sin(np.pi * np.arange(n + 1) / (2 * n)) ** 2
    weight = (-1.0) ** np.arange(n + 1)
    weight[[0, -1]] /= 2
    matrix = np.outer(1 / weight, weight) / (x[:, None] - x + np.eye(n + 1))
    return x, matrix - np.diag(matrix.sum(axis=1))


def channel(slip: float, hartmann: float) -> Profile:
    """Hartmann flow with U = 1 on the centre line y = 1."""

    def bulge(z: Real | float) -> Real:
        # 2 (cosh Hz − 1)/H², without cancellation at small H.
        return np.asarray((2 * np.sinh(hartmann * z / 2) / hartmann if hartmann else z) ** 2)

    def slope(z: Real | float) -> Real:
        return np.asarray(2 * np.sinh(hartmann * z) / hartmann if hartmann else 2 * z)

    norm = bulge(1.0) + slip * slope(1.0)
    return lambda y: (
        1 - bulge(1 - y) / norm,
        slope(1 - y) / norm,
        -2 * np.cosh(hartmann * (1 - y)) / norm,
    )


@cache
def falkner_skan(slip: float, m: float) -> Profile:
    """The attached Falkner–Skan flow, by Newton's method for U'' at Chebyshev points."""
    n = 112
    x, _ = lobatto(n)
    y = FREE_STREAM * x
    cheb = np.polynomial.chebyshev
    to_series = np.linalg.inv(cheb.chebvander(2 * x - 1, n))
    primitive = cheb.chebint(to_series, lbnd=-1, scl=FREE_STREAM / 2)
    integrate = cheb.chebvander(2 * x - 1, n + 1) @ primitive
    # The unknowns are U'' and the wall shear. Integrating them satisfies both wall conditions.
    to_curvature = np.eye(n + 1, n + 2)
    to_shear = np.column_stack([integrate, np.ones(n + 1)])
    to_speed = integrate @ to_shear + slip * to_shear[0]
    to_stream = integrate @ to_speed
    rate = 0.5 * np.sqrt(1 + 3 * max(m, 0))
    state = np.append(-(rate**2) * np.exp(-rate * y), rate) / (1 + slip * rate)
    for _ in range(30):
        stream, speed, shear = to_stream @ state, to_speed @ state, to_shear @ state
        residual = state[:-1] + (m + 1) / 2 * stream * shear + m * (1 - speed**2)
        jacobian = (
            to_curvature
            + (m + 1) / 2 * (stream[:, None] * to_shear + shear[:, None] * to_stream)
            - 2 * m * speed[:, None] * to_speed
        )
        step = np.linalg.solve(
            np.vstack([jacobian, to_speed[-1]]), np.append(residual, speed[-1] - 1)
        )
        state -= step
        if np.abs(step).max() < 1e-11 and state[-1] > 0:
            values = np.array([to_speed @ state, to_shear @ state, state[:-1]])
            return _from_series(values @ to_series.T)
    raise DomainError("no attached Falkner–Skan flow was found for this pressure gradient")


def _from_series(series: Real) -> Profile:
    def profile(y: Real) -> tuple[Real, Real, Real]:
        angle = np.arccos(np.clip(2 * y / FREE_STREAM - 1, -1, 1))
        speed, shear, curvature = series @ np.cos(np.outer(np.arange(series.shape[1]), angle))
        return speed, shear, curvature

    return profile

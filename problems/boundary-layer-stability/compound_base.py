"""Base flows for the shooting solver. The boundary layer is shot with Taylor series."""

import math
from collections.abc import Callable
from functools import cache
from operator import mul

import numpy as np
from numpy.typing import NDArray

from physassay import DomainError

Array = NDArray[np.float64]
# Maps distances from the wall to U, U' and U'', stacked on a new first axis.
Velocity = Callable[[Array], Array]

TERMS = 22


def march(shear: float, slip: float, m: float, step: float, count: int) -> list[list[float]]:
    """The Taylor coefficients of U about each multiple of the step, until U runs away."""
    f, u, du = 0.0, slip * shear, shear
    pieces = []
    for _ in range(count):
        fs, us, dus = [f, u], [u, du], [du]
        for k in range(TERMS - 2):
            advection = sum(map(mul, fs, dus[::-1]))
            square = sum(map(mul, us, us[k::-1]))
            dus.append((m * (square - (k == 0)) - (m + 1) / 2 * advection) / (k + 1))
            us.append(dus[-1] / (k + 2))
            fs.append(us[k + 1] / (k + 2))
        pieces.append(us)
        powers = [step**k for k in range(TERMS)]
        f, u, du = (sum(map(mul, series, powers)) for series in (fs, us, dus))
        if not -0.5 < u < 2:
            break
    return pieces


@cache
def boundary_layer(slip: float, m: float) -> tuple[Velocity, float]:
    """The Falkner–Skan flow and the height beyond which it is uniform."""
    step = 0.3 / math.sqrt(1 + 2 * max(m, 0))
    count = 58

    def excess(shear: float) -> float:
        return march(shear, slip, m, step, count)[-1][0] - 1

    # A fit to the wall shear without slip, reduced as slip raises the wall speed.
    old = max(0.11 + 1.3 * m, 1e-3) ** 0.5
    old /= math.hypot(1, slip * old * 1.2)
    new, f_old = 1.01 * old, excess(old)
    low, high = 0.0, math.inf
    for _ in range(80):
        f_new = excess(new)
        low, high = (new, high) if f_new < 0 else (low, new)
        trial = new - f_new * (new - old) / (f_new - f_old) if f_new != f_old else math.nan
        if abs(trial - new) < 1e-15 * new and abs(f_new) < 1e-10:
            break
        if not low <= trial <= high:
            trial = min((low + high) / 2, 2 * new)
        old, f_old, new = new, f_new, trial
    else:
        raise DomainError("shooting found no attached boundary layer for this pressure gradient")
    series = np.array(march(new, slip, m, step, count)).T
    table = np.zeros((3, *series.shape))
    for order in range(3):
        table[order, : TERMS - order] = np.polynomial.polynomial.polyder(series, order)
    top = step * (count - 1)

    def velocity(y: Array) -> Array:
        inside = np.minimum(y, top).ravel()
        piece = (inside / step).astype(int)
        powers = np.vander(inside - piece * step, TERMS, increasing=True)
        return np.asarray(np.einsum("dkp,pk->dp", table[:, :, piece], powers)).reshape(3, *y.shape)

    return velocity, top


def duct(slip: float, hartmann: float) -> tuple[Velocity, float]:
    """The channel flow as a power series about the centre line, and the half-width."""
    series = np.zeros(2 * (12 + math.ceil(2 * hartmann)) + 1)
    series[2] = -1
    for k in range(4, len(series), 2):
        series[k] = series[k - 2] * hartmann**2 / (k * (k - 1))
    series /= -series @ (1 + slip * np.arange(len(series)))
    series[0] = 1
    polynomial = np.polynomial.polynomial
    table = np.array([np.pad(polynomial.polyder(series, k), (0, k)) for k in range(3)])

    def velocity(y: Array) -> Array:
        powers = np.vander(y.ravel() - 1, len(series), increasing=True)
        return np.asarray(table @ powers.T).reshape(3, *y.shape)

    return velocity, 1.0

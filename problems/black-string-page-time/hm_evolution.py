"""The growth of the Hartman-Maldacena surface from its equation of motion.

Units are u_h = 1, with n = d - 1. In ingoing coordinates, v = t - int_0^u du/h, the area is
int u^(-n) sqrt(-h dv^2 - 2 dv du). With a parameter that makes the square root 1, and the conserved
momentum E of v,

    u'' = n u^(n-1) (E^2 u^n - 1/2),        v' = 1 / (E u^n - u'),

which is regular at the horizon. A surface starts at rest at its deepest point, where t = 0 by
symmetry, and reaches the defect at v = t. It is labelled by its rapidity a, with 2 E = tanh(a).

No area is integrated along the surface. The Hamilton-Jacobi relation dA/dt = E gives the growth
from the function t(a), which has no cutoff and no cancellation at early times.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, legendre
from numpy.typing import NDArray
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

Floats = NDArray[np.floating[Any]]

# Beyond this rapidity 1/2 - E < 1e-12, and the area grows linearly.
LATE = 14.0
EARLY = 0.5


def tortoise(depth: Floats, n: int) -> Floats:
    """The principal value of int_0^u du/h at u = 1 + depth, by partial fractions."""
    roots = np.exp(2j * np.pi * np.arange(1, n) / n)
    others = np.log(1 - np.outer(1 + depth, 1 / roots)) @ roots
    return np.asarray(-(np.log(depth) + others.real) / n)


def arrival_times(rapidity: Floats, n: int, rtol: float) -> Floats:
    """The times at which the surfaces of these rapidities reach the defect."""
    energy = np.tanh(rapidity) / 2
    # The turning point solves h + E^2 u^(2n) = 0.
    depth = np.expm1(np.log1p(np.tanh(rapidity / 2) ** 2) / n)

    def flow(_: float, state: Floats) -> Floats:
        # A factor u in every rate makes each surface halt at the defect, so all run together.
        u, velocity, _v = state.reshape(3, -1)
        w = u**n
        return np.concatenate(
            [u * velocity, n * w * (energy**2 * w - 0.5), u / (energy * w - velocity)]
        )

    start = np.concatenate([1 + depth, np.zeros_like(depth), -tortoise(depth, n)])
    path = solve_ivp(flow, (0, LATE + 45), start, method="DOP853", rtol=rtol, atol=rtol / 100)
    u, _, v = path.y[:, -1].reshape(3, -1)
    if not path.success or np.max(np.abs(u)) > rtol:
        raise ArithmeticError("a Hartman-Maldacena surface did not reach the defect")
    return np.asarray(v)


@cache
def time_per_rapidity(n: int, degree: int, rtol: float) -> Chebyshev:
    """t(a)/a. Dividing by a keeps the relative accuracy of t at early times."""
    return Chebyshev.interpolate(lambda a: arrival_times(a, n, rtol) / a, degree, domain=[0, LATE])


def crossing_time(area: float, n: int, degree: int, rtol: float) -> float:
    """The time at which the surface has grown by a positive area."""
    ratio = time_per_rapidity(n, degree, rtol)
    # The ratio is noisiest at a = 0, but it is even, so values further out determine it there.
    even = Chebyshev.interpolate(lambda square: ratio(np.sqrt(square)), 8, domain=[0, EARLY**2])
    nodes, weights = legendre.leggauss(degree)

    def time(a: Any) -> Any:
        return a * np.where(a < EARLY, even(a * a), ratio(a))

    def grown(a: float) -> float:
        """int E dt, by parts."""
        inner = a * (1 + nodes) / 2
        t_de = a / 4 * weights @ (time(inner) / np.cosh(inner) ** 2)
        return float(np.tanh(a) / 2 * time(a) - t_de)

    if area >= grown(LATE):
        return float(time(LATE) + 2 * (area - grown(LATE)))
    # The square root makes the equation linear in a at early times.
    return float(time(brentq(lambda a: grown(a) ** 0.5 - area**0.5, 0, LATE, xtol=1e-30)))

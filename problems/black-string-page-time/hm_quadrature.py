"""The growth of the Hartman-Maldacena surface by two quadratures.

Units are u_h = 1, with n = d - 1 and w = u^n. The surface turns at w_* = 1 + tanh^2(lam), behind
the horizon, and has the conserved energy E = dA/dt = tanh(2 lam)/2. With R^2 = 1 - w + E^2 w^2,

    A = int du / (w R),        t = -PV int du E w / ((1 - w) R).

The substitution y = w/w_* = sinh(s) sinh(2 lam - s) / sinh^2(lam), 0 < s < lam, removes the inverse
square root at the turning point. The pole at the horizon then integrates in closed form, and
subtracting the integrand of t = 0 at equal y removes the cutoff:

    t = (2/n) [lam + int ds / (1 + u + ... + u^(n-1))],
    A = w_*^(1/n - 1) [A_0 + (2/n) tanh(lam) int ds y^(1/n - 1) / (1 + r)],

where r = cosh(lam - s)/cosh(lam), and A and A_0 = A(t = 0) omit the pole eps^(1-n)/(n - 1).
"""

import math
from collections.abc import Callable
from typing import Any

import mpmath
from scipy.integrate import quad
from scipy.optimize import brentq

# Both integrands reach a constant like exp(-s), so they are flat to rounding from here on.
PLATEAU = 40.0
RTOL = 1e-13


def initial_area(n: int) -> Any:
    """A_0, at the working precision of mpmath. It vanishes for n = 2."""
    a = mpmath.mpf(1) / n
    return mpmath.sqrt(mpmath.pi) * mpmath.gamma(a - 1) * mpmath.rgamma(a - 0.5) / n


def depth(s: float, lam: float) -> float:
    """y(s), in a form that neither overflows nor cancels."""
    return math.expm1(-2 * s) * math.expm1(2 * s - 4 * lam) / math.expm1(-2 * lam) ** 2


def integrate(integrand: Callable[[float], float], lam: float, n: int) -> float:
    """The integral over 0 < s < lam to RTOL. Putting s = q^n removes the branch point at 0."""
    end = min(lam, PLATEAU)
    value, error = quad(
        lambda q: n * q ** (n - 1) * integrand(q**n), 0, end ** (1 / n), epsabs=0, epsrel=RTOL
    )
    if error > RTOL * value:
        raise ArithmeticError("a Hartman-Maldacena quadrature did not converge")
    return float(value + (lam - end) * integrand(end))


def boundary_time(lam: float, n: int) -> float:
    def integrand(s: float) -> float:
        u = math.pow((1 + math.tanh(lam) ** 2) * depth(s, lam), 1 / n)
        return 1 / sum(u**j for j in range(n))

    return 2 / n * (lam + integrate(integrand, lam, n))


def growth(lam: float, n: int) -> float:
    """A - A_0."""

    def integrand(s: float) -> float:
        r = (math.exp(-s) + math.exp(s - 2 * lam)) / (1 + math.exp(-2 * lam))
        return math.pow(depth(s, lam), 1 / n - 1) / (1 + r)

    log_scale = (1 / n - 1) * math.log1p(math.tanh(lam) ** 2)
    interior = 2 / n * math.tanh(lam) * integrate(integrand, lam, n)
    return float(initial_area(n)) * math.expm1(log_scale) + math.exp(log_scale) * interior


def time_to_grow(area: float, n: int) -> float:
    """The time at which A - A_0 reaches a positive area, to a few times RTOL."""
    # The growth is of order lam^2 at early times and of order lam at late times.
    guess = area + math.sqrt(area)
    ratio = brentq(lambda c: growth(c * guess, n) / area - 1, 0.1, 10, xtol=1e-15)
    return boundary_time(ratio * guess, n)

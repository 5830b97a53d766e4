"""Page time of the black string by direct minimisation and time evolution.

With n = d - 1, the area difference is minimised over trial surfaces in island_minimisation, and the
Hartman-Maldacena surface is evolved in hm_evolution, both with the horizon at u = 1. The true
horizon u_h = n/(4 pi T) multiplies areas by u_h^(1-n) and times by u_h.

In empty AdS, rescaling u multiplies the area difference by a constant. Where its minimum with a
fixed end is negative, shrinking the surface onto the defect lowers it without bound, so the
critical angle is where that minimum changes sign.

Everything is computed at two resolutions, whose difference enters the error estimate.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
from hm_evolution import crossing_time
from island_minimisation import EPSILON, STEP_TOLERANCE, Functional, Minimum, Real

from physassay import DomainError, Estimate


class Resolution(NamedTuple):
    element_degree: int
    time_degree: int
    time_rtol: float


RESOLUTIONS = Resolution(18, 64, 1e-13), Resolution(22, 80, 3e-14)
LARGEST_RELATIVE_ERROR = 1e-8
# The Hessian is dense, and its size grows like log(1/theta).
THETA_FLOOR = 1e-30
ANGLE_ROUNDING = 16 * EPSILON


def exact(value: Real | float) -> Fraction:
    return Fraction(*value.as_integer_ratio())


def rounded(value: Fraction) -> Real:
    """The nearest long double, as the sum of two doubles."""
    head = float(value)
    return Real(head) + Real(float(value - Fraction(head)))


def secant(f: Callable[[Real], Real], old: Real, new: Real) -> Real:
    f_old = f(old)
    for _ in range(30):
        f_new = f(new)
        old, f_old, new = new, f_new, new - f_new * (new - old) / (f_new - f_old)
        # Convergence is superlinear, so the error left after such a step is at rounding level.
        if abs(new - old) < EPSILON**0.7:
            return new
    raise ArithmeticError("the search for an angle did not converge")


@cache
def vanishing_angle(n: int, degree: int) -> Real:
    """The critical angle."""

    def pinned_area(theta: Real) -> Real:
        return Functional(n, theta, degree, horizon=False).minimise(Real(0), free_end=False).area

    return secant(pinned_area, Real(0.8), Real(0.9))


def least_area(n: int, theta: Real, degree: int) -> Minimum:
    # The guess puts the end on the horizon at theta = 0 and on the defect at the critical angle.
    guess = 2 * np.arctanh((theta / vanishing_angle(n, degree)) ** n) / n
    return Functional(n, theta, degree).minimise(guess, free_end=True)


@cache
def break_even_angle(n: int, degree: int) -> Real:
    """The Page angle."""
    critical = vanishing_angle(n, degree)
    if n == 2:
        # int_0^rho W = sinh(rho) has no constant term at large rho, so the area difference tends
        # to 0 at the critical angle and never changes sign.
        return critical
    # The area difference is nearly linear in (critical - theta)^(1/n).
    root = secant(lambda q: least_area(n, critical - q**n, degree).area, Real(0.3), Real(0.35))
    return critical - root**n


def unit_horizon(n: int, theta: Real, resolution: Resolution) -> dict[str, Estimate]:
    """Every quantity for u_h = 1 at one resolution, with its rounding error alone."""
    degree = resolution.element_degree
    critical = vanishing_angle(n, degree)
    area, rounding, rho_brane = least_area(n, theta, degree)
    u_brane = np.cosh(n * rho_brane / 2) ** (-Real(2) / n)
    # u_brane^n vanishes linearly at the critical angle, so it inherits that angle's error.
    u_error = u_brane * (STEP_TOLERANCE + ANGLE_ROUNDING / (n * (critical - theta)))
    time = 0.0
    if area > 0:
        time = crossing_time(float(area), n, resolution.time_degree, resolution.time_rtol)
    return {
        "critical_angle": Estimate(critical, ANGLE_ROUNDING),
        "page_angle": Estimate(break_even_angle(n, degree), ANGLE_ROUNDING),
        "u_brane": Estimate(u_brane, u_error),
        "area_difference": Estimate(area, rounding),
        "page_time": Estimate(time, time * (10 * resolution.time_rtol + rounding / abs(area))),
    }


def solve(d: int, theta: Fraction, temperature: Fraction) -> dict[str, Estimate]:
    if not (3 <= d <= 5 and theta > 0 and temperature > 0):
        raise DomainError("the allowed range is 3 <= d <= 5, theta > 0 and temperature > 0")
    n = d - 1
    critical = exact(min(vanishing_angle(n, each.element_degree) for each in RESOLUTIONS))
    if theta >= critical:
        raise DomainError(
            f"the area has no minimum at or above the critical angle: for d = {d}, "
            f"theta must be below {float(critical):.15g}"
        )
    if theta < THETA_FLOOR * (1 - 1e-15):
        raise ArithmeticError(f"the minimisation is limited to theta >= {THETA_FLOOR:g}")
    if critical - theta < ANGLE_ROUNDING / (n * LARGEST_RELATIVE_ERROR):
        raise ArithmeticError("theta is too close to the critical angle for long doubles")

    rough, sharp = (unit_horizon(n, rounded(theta), each) for each in RESOLUTIONS)
    u_h = n / (4 * exact(np.arccos(Real(-1))) * temperature)
    scales = {"area_difference": u_h ** (1 - n), "page_time": u_h}
    results = {}
    for name, (value, rounding) in sharp.items():
        error = abs(value - rough[name].value) + rounding
        if not error <= LARGEST_RELATIVE_ERROR * abs(value):
            raise ArithmeticError(
                f"{name} is not resolved: theta is too close to the critical or Page angle"
            )
        scale = scales.get(name, 1)
        results[name] = Estimate(exact(value) * scale, exact(error) * scale)
    return results

"""Page time of the black string by a series at the defect, shooting and quadrature.

With n = d - 1 the horizon is at u_h = n/(4 pi T). The surfaces are found for u_h = 1, in
island_shooting and hm_quadrature; areas then scale as u_h^(1-n) and times as u_h. Areas are per
side and per unit transverse volume, and theta is measured from the conformal boundary.

At the critical angle the island surface has shrunk to a region where h = 1. Its equation is then
solved by quadrature, and the right angle at the brane requires

    int_0^(pi - theta) sin(s)^(1/n) ds = n cot(theta) sin(theta)^(1/n).
"""

from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from typing import Any

import hm_quadrature
import mpmath
from island_shooting import Island, Shooter

from physassay import DomainError, Estimate

WORKING_DIGITS = 38
COARSE_DIGITS, FINE_DIGITS = 14, 28
# The error estimate is the change from this resolution to the fine one.
MIDDLE_DIGITS = 24
REQUIRED_ACCURACY = 1e-8
# The number of steps grows like log(1/theta).
SMALLEST_THETA = Fraction(1, 10**30)
# Brackets for dw/dx at the defect, which is 0 at the critical angle and grows as theta falls.
ISLAND_SLOPES = Decimal(0), Decimal(8)
PAGE_SLOPES = Decimal("0.05"), Decimal(1)


def to_decimal(value: Any) -> Decimal:
    return Decimal(str(value))


def to_mpf(value: Decimal | Fraction) -> Any:
    numerator, denominator = value.as_integer_ratio()
    return mpmath.mpf(numerator) / denominator


def uncertainty(middle: Decimal, fine: Decimal) -> Any:
    return to_mpf(abs(fine - middle) + abs(fine).scaleb(-FINE_DIGITS))


def refine(
    n: int, shoot: Callable[[Shooter, Decimal, Decimal], Island], low: Decimal, high: Decimal
) -> tuple[Island, Island]:
    """The surface at the middle and fine resolutions, after a cheap search for its slope."""
    slope = shoot(Shooter(n, COARSE_DIGITS), low, high).slope
    margin = Decimal(10) ** (3 - COARSE_DIGITS)
    low, high = max(low, slope - margin), slope + margin
    return shoot(Shooter(n, MIDDLE_DIGITS), low, high), shoot(Shooter(n, FINE_DIGITS), low, high)


@cache
def critical_angle(n: int) -> Estimate:
    a = mpmath.mpf(1) / n

    def mismatch(theta: Any) -> Any:
        cos = mpmath.cos(theta)
        up_to_right_angle = mpmath.beta((1 + a) / 2, 0.5) / 2
        beyond = cos * mpmath.hyp2f1(0.5, (1 - a) / 2, 1.5, cos**2)
        return up_to_right_angle + beyond - n * cos * mpmath.sin(theta) ** (a - 1)

    theta = mpmath.findroot(mismatch, (0.8, 0.9))
    # The mismatch has a derivative above 1, so it bounds the error of the root.
    return Estimate(theta, abs(mismatch(theta)) + 10 * mpmath.eps)


@cache
def page_angle(n: int) -> Estimate:
    initial = to_decimal(hm_quadrature.initial_area(n))
    if initial == 0:
        # The island's own finite part is positive and vanishes only at the critical angle.
        return critical_angle(n)
    middle, fine = refine(
        n, lambda shooter, *bounds: shooter.island_of_area(initial, *bounds), *PAGE_SLOPES
    )
    theta = mpmath.acot(to_mpf(fine.cot_theta))
    return Estimate(theta, uncertainty(middle.cot_theta, fine.cot_theta))


def island(n: int, theta: Any) -> tuple[Estimate, Estimate]:
    """u_brane and the area difference for u_h = 1."""
    cot_theta = to_decimal(mpmath.cot(theta))
    middle, fine = refine(
        n, lambda shooter, *bounds: shooter.island(cot_theta, *bounds), *ISLAND_SLOPES
    )
    difference = to_mpf(fine.area) - hm_quadrature.initial_area(n)
    return (
        Estimate(to_mpf(fine.u_brane), uncertainty(middle.u_brane, fine.u_brane)),
        Estimate(difference, uncertainty(middle.area, fine.area)),
    )


def page_time(n: int, difference: Estimate) -> Estimate:
    """The Page time for u_h = 1. It is 0 if the island is the smaller surface from the start."""
    if difference.value <= 0:
        return Estimate(0, 0)
    time = hm_quadrature.time_to_grow(float(difference.value), n)
    # The growth is convex in t, so the time has at most the relative error of the area.
    return Estimate(time, time * (4 * hm_quadrature.RTOL + difference.error / difference.value))


def solve(d: int, theta: Fraction, temperature: Fraction) -> dict[str, Estimate]:
    if d not in (3, 4, 5) or theta <= 0 or temperature <= 0:
        raise DomainError("d must be 3, 4 or 5, and theta and temperature must be positive")
    if theta < SMALLEST_THETA:
        raise ArithmeticError(f"shooting is limited to theta >= {float(SMALLEST_THETA):g}")
    n = d - 1
    with mpmath.workdps(WORKING_DIGITS), localcontext(prec=WORKING_DIGITS):
        critical = critical_angle(n)
        if to_mpf(theta) >= critical.value:
            raise DomainError(
                f"there is no island surface at or above the critical angle: for d = {d}, "
                f"theta must be below {mpmath.nstr(critical.value, 15)}"
            )
        if critical.value - to_mpf(theta) < 10.0**-MIDDLE_DIGITS / REQUIRED_ACCURACY:
            raise ArithmeticError("theta is too close to the critical angle to resolve")
        u_brane, difference = island(n, to_mpf(theta))
        if any(error > REQUIRED_ACCURACY * abs(value) for value, error in (u_brane, difference)):
            raise ArithmeticError("theta is too close to the critical or Page angle to resolve")
        u_h = n / (4 * mpmath.pi * to_mpf(temperature))
        return {
            "critical_angle": critical,
            "page_angle": page_angle(n),
            "u_brane": u_brane,
            "area_difference": Estimate(*(x * u_h ** (1 - n) for x in difference)),
            "page_time": Estimate(*(x * u_h for x in page_time(n, difference))),
        }

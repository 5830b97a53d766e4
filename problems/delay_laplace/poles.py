"""Zeros of P(s) = s − Σ w s^γ on the plane cut along the negative axis, for up to two terms.

Write P = 0 as 1 = A s^−μ + B s^−ν with μ > ν, where μ and ν are 1 minus the orders. The imaginary
part of this equation leaves three cases:

    no positive weight    no zero
    A < 0 < B             two positive zeros, one conjugate pair, or none
    otherwise             one positive zero

Each zero is bracketed, so none can be missed. The unknown is u = ln s, because orders near 1 put
the zeros many decades from 1.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mpmath import mp


def real(x: Fraction) -> Any:
    """An exact number at the working precision."""
    return mp.mpf(x.numerator) / x.denominator


def bisect(function: Callable[[Any], Any], negative: Any, positive: Any) -> Any:
    """The zero between a point where the function is negative and one where it is positive."""
    for _ in range(mp.prec + max(0, mp.mag(positive - negative))):
        middle = (negative + positive) / 2
        if function(middle) < 0:
            negative = middle
        else:
            positive = middle
    return (negative + positive) / 2


def walk(found: Callable[[Any], bool], start: Any, step: int) -> Any:
    """The first of start + step, start + 2 step, start + 4 step, ... that meets a condition."""
    while not found(start + step):
        step *= 2
    return start + step


def zeros(weights: dict[Fraction, Fraction]) -> list[Any]:
    """All zeros of P off the cut. `weights` maps distinct orders γ to non-zero weights w."""
    terms = [(real(weights[order]), real(1 - order)) for order in sorted(weights)]
    if all(weight < 0 for weight, _ in terms):
        return []

    def balance(u: Any) -> Any:
        return 1 - sum(weight * mp.exp(-power * u) for weight, power in terms)

    def crossing(negative: Any, direction: int) -> Any:
        positive = walk(lambda u: balance(u) > 0, negative, direction)
        return mp.exp(bisect(balance, negative, positive))

    if terms[0][0] > 0:
        return [crossing(walk(lambda u: balance(u) < 0, mp.zero, -1), 1)]

    (A, mu), (B, nu) = terms
    minimum = mp.log(-A * mu / (B * nu)) / (mu - nu)
    if balance(minimum) < 0:
        return [crossing(minimum, -1), crossing(minimum, 1)]

    # For s = r e^(iθ) the imaginary part fixes r(θ), and the real part then increases with θ.
    def radius(theta: Any) -> Any:
        return (B * mp.sin((mu - nu) * theta) / mp.sin(mu * theta)) ** (1 / nu)

    def real_part(theta: Any) -> Any:
        return A + B * radius(theta) ** (mu - nu) * mp.sin(nu * theta) / mp.sin(mu * theta)

    cut = mp.pi * (1 - 8 * mp.eps)
    if real_part(cut) < 0:
        return []
    theta = bisect(real_part, mp.zero, cut)
    return [radius(theta) * mp.expj(sign * theta) for sign in (1, -1)]

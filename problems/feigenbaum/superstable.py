"""Superstable orbits of f(x) = 1 − μ|x|^z along a cascade, in 256-bit arithmetic.

Each orbit is identified by its itinerary, which also tells on which side of it a trial μ lies.
Newton's method can thus be kept inside a bracket, and cannot land in another window.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from physassay import DomainError

BITS = 256


@dataclass
class Orbit:
    gap: float  # μ_n − μ_{n−1}
    distance: float  # d_n
    gains: NDArray[np.float64]  # ∂x_P/∂x_t for t = 1..P, where P is the period


def deepen(word: list[bool], period: int) -> list[bool]:
    """The *-product of an itinerary with R L…L. True is R, and the closing C is left out."""
    flipped = sum(word) % 2 == 1
    product = list(word)
    for right in [True] + [False] * (period - 2):
        product += [right != flipped, *word]
    return product


def follow(mu: Any, z: Any, word: list[bool]) -> list[float]:
    """x_1, x_2, … up to x_P, or up to the first point that departs from the itinerary."""
    x = one = arb(1)
    points = [1.0]
    for right in word:
        if (points[-1] > 0) != right or points[-1] == 0:
            break
        # Only the midpoint is kept, as ball radii ignore the contraction near x = 0.
        x = (one - mu * abs(x) ** z).mid()
        points.append(float(x))
    return points


def locate(
    word: list[bool], z: Fraction, base: Any, guess: float
) -> tuple[Any, NDArray[np.float64], NDArray[np.float64]]:
    """The μ above `base` with this itinerary, its orbit and its gains."""
    power, order = (arb(z.numerator) / z.denominator).mid(), float(z)
    low, high, mu = base, arb(2), (base + guess).mid()
    reach = guess / 1024
    for _ in range(300):
        points = follow(mu, power, word)
        last = len(points) - 1
        # Every R reverses the order, and x_2 = 1 − μ falls with μ.
        above = (points[last] > 0) == (sum(word[:last]) % 2 == 0)
        low, high = (low, mu) if above else (mu, high)
        if last == len(word):
            x = np.array(points)
            heights = np.abs(x[:-1]) ** order
            slopes = -float(mu) * order * heights / x[:-1]
            gains = np.append(np.cumprod(slopes[::-1])[::-1], 1)
            step = float(x[-1] / (gains[1:] @ heights))
            if abs(step) < 1e-14 * float(mu - base):
                return (mu + step).mid(), x, gains
            trial = (mu + step).mid()
        else:
            # The guess is usually close, so widen the search from it before bisecting.
            reach *= 4
            trial = (mu - reach if above else mu + reach).mid()
        mu = trial if low < trial < high else ((low + high) / 2).mid()
    raise DomainError(f"no superstable orbit of period {len(word) + 1} is found at z = {order:g}")


def cascade(z: Fraction, period: int) -> Iterator[Orbit]:
    """The orbits of period p, p², p³, …"""
    word: list[bool] = []
    mu, guess = arb(0), 1.25
    gaps: list[float] = []
    while True:
        word = deepen(word, period)
        with ctx.workprec(BITS):
            found, x, gains = locate(word, z, mu, guess)
            gaps.append(float(found - mu))
            mu, room = found, float(2 - found)
        yield Orbit(gaps[-1], float(x[len(x) // period - 1]), gains)
        guess = gaps[-1] ** 2 / gaps[-2] if len(gaps) > 1 else room / 4

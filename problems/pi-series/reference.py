"""The large-n expansion of the terms, from Stirling's series.

With μ = λ − 1/2 and ε = μ²/(n + λ), the rising factorial starts at x_n = 1 − λ + ε, so

    t_n = [1/(n + λ) − 2/(n + 1/2)] Γ(n − λ + ε) / [n! Γ(1 − λ + ε)]
        = pA n^(−p−1) [1 + (μ² ln n + d)/n + …].

The logarithm comes from n^ε. For λ not an integer, p = λ + 1 and pA = −1/Γ(1 − λ). At an integer
1/Γ(1 − λ + ε) vanishes like ε, so p = λ + 2 and pA = (−1)^λ Γ(λ) μ². By Euler–Maclaurin,

    π − S_N = A N^(−p) [1 + (β ln N + κ)/N + …],

and each scheme cancels the 1 and keeps a linear combination of the 1/N terms at its nodes.
"""

from fractions import Fraction
from math import factorial, prod
from typing import Any, NamedTuple

from mpmath import mp


class Expansion(NamedTuple):
    p: Fraction
    amplitude: Any
    term: tuple[Any, Any]  # μ² and d
    tail: tuple[Any, Any]  # β and κ


def real(value: Fraction) -> Any:
    return mp.mpf(value.numerator) / value.denominator


def expansion(lam: Fraction) -> Expansion:
    square = real((lam - Fraction(1, 2)) ** 2)
    d = real(lam - 1 + lam * (lam + 1) / 2)
    if lam.denominator == 1:
        p, lead = lam + 2, (-1) ** int(lam) * mp.gamma(int(lam)) * square
        d -= int(lam) + square * mp.digamma(int(lam))
    else:
        p, lead = lam + 1, -mp.rgamma(real(1 - lam))
        d -= square * mp.digamma(real(1 - lam))
    share = real(p / (p + 1))
    kappa = share * (d + square / real(p + 1)) - real(p) / 2
    return Expansion(p, lead / real(p), (square, d), (share * square, kappa))


def accelerated(series: Expansion, scheme: str, ratio: int, offset: int) -> tuple[Any, ...] | None:
    """(q, b, c, side), or None if the error vanishes at this order."""
    p = real(series.p)
    z = mp.power(ratio, -p)

    def at_node(pair: tuple[Any, Any], i: int) -> Any:
        """The coefficients of ln N/N and 1/N after N → ratio·N + offset is applied i times."""
        shift = offset * (ratio**i - 1) // (ratio - 1)
        return mp.matrix([pair[0], pair[1] + pair[0] * i * mp.log(ratio) - p * shift]) / ratio**i

    e0, e1, e2 = (at_node(series.tail, i) for i in range(3))
    if scheme == "aitken":
        left = (e0 - 2 * e1 + e2) * (z / (1 - z)) ** 2
    elif scheme == "levin":
        left = (e1 - e0 - at_node(series.term, 1) + at_node(series.term, 0)) * z / (1 - z)
    else:
        left = (e1 - e0) * z / (1 - z)
    b, c = left * series.amplitude
    sign = mp.sign(b or c)
    return (series.p + 1, sign * b, sign * c, "below" if sign > 0 else "above") if sign else None


def partial_sum(lam: Fraction, last: int) -> Fraction:
    total = Fraction(4)
    for n in range(1, last + 1):
        x = (2 * n + 1) ** 2 / (4 * (n + lam)) - n
        rising = prod(x + j for j in range(n - 1))
        total += (1 / (n + lam) - Fraction(4, 2 * n + 1)) * rising / factorial(n)
    return total


def _printed(value: Any) -> Any:
    """Thirty digits, all of them right."""
    with mp.workdps(30):
        return +value if isinstance(value, mp.mpf) else value


def solve(lam: Fraction, scheme: str, ratio: int, offset: int) -> dict[str, object]:
    # Near an integer, the distance to the pole of Γ(1 − λ) uses up the digits of the denominator.
    with mp.workprec(250 + lam.denominator.bit_length()):
        series = expansion(lam)
        results = {
            "exponent": series.p,
            "amplitude": _printed(series.amplitude),
            "correction": list(map(_printed, series.tail)),
            "remainder": _printed(mp.pi - real(partial_sum(lam, 20))),
        }
        if error := accelerated(series, scheme, ratio, offset):
            results["accelerated"] = tuple(map(_printed, error))
    return results

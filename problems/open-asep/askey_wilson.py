"""The current of a chain too long for its generator, from the Askey–Wilson recurrence.

Without impurities the normalisation Z_L is proportional to the L-th moment of 2 + 2x in the
Askey–Wilson measure, whose four parameters a, b, c, d obey

    a + c = (1 − q − α + γ)/α,   ac = −γ/α,   b + d = (1 − q − β + δ)/β,   bd = −δ/β.

A moment is a sum over Motzkin paths, weighted by the coefficients of the three-term recurrence.
Those are symmetric in a, c and in b, d, and so rational in the rates. J = (1 − q) m_(L−1)/m_L.
"""

from fractions import Fraction
from typing import Any

from flint import ctx, fmpq, fmpq_series


def recurrence(n: int, q: Any, left: tuple[Any, Any], right: tuple[Any, Any], scale: Any) -> Any:
    """The weights of a level step at height n, and of a rise to n + 1 with its fall.

    `left` is (a + c, ac) and `right` is (b + d, bd). Each step is multiplied by `scale`.
    """
    (u, x), (v, y) = left, right
    e1, e3, e4 = u + v, u * y + v * x, x * y

    def gap(power: int) -> Any:
        return 1 - q**power * e4

    t = q**n
    crossed = (1 - t * t * e4) ** 2 - t * u * v * (1 + t * t * e4) + t * t * (u * u * y + v * v * x)
    rise = scale**2 * (1 - q * t) * (1 - t * x) * (1 - t * y) * crossed
    if n == 0:
        return 2 * scale + scale * (e1 - e3) / gap(0), rise / (gap(0) ** 2 * gap(1))
    s = q ** (n - 1)
    level = s * ((1 + s * t * e4) * (q * e1 + e3) - s * (1 + q) * (e4 * e1 + q * e3))
    return (
        2 * scale + scale * level / (gap(2 * n - 2) * gap(2 * n)),
        rise * gap(n - 1) / (gap(2 * n - 1) * gap(2 * n) ** 2 * gap(2 * n + 1)),
    )


def moment_ratio(sites: int, q: Any, rates: list[Any], scale: Any) -> Any:
    """(1 − q) m_(L−1)/m_L."""
    alpha, beta, gamma, delta = rates
    left = (1 - q - alpha + gamma) / alpha, -gamma / alpha
    right = (1 - q - beta + delta) / beta, -delta / beta
    weights = [recurrence(n, q, left, right, scale) for n in range(sites // 2 + 1)]
    paths: list[Any] = [1]
    for step in range(1, sites + 1):
        shorter, old = paths[0], [0, *paths, 0, 0]
        paths = [
            old[n] + level * old[n + 1] + rise * old[n + 2]
            for n, (level, rise) in enumerate(weights[: min(step, sites - step) + 1])
        ]
    return (1 - q) * scale * shorter / paths[0]


def long_current(
    sites: int, q: Fraction, alpha: Fraction, beta: Fraction, gamma: Fraction, delta: Fraction
) -> Fraction:
    """The exact current, at any rates."""
    forward, backward = alpha * beta, q * gamma * delta
    if not forward:
        # The mirror image hops to the right at the rate q, and has αβ > 0 unless nothing flows.
        mirrored = (x / q for x in (Fraction(1), delta, gamma, beta, alpha))
        return -q * long_current(sites, *mirrored) if backward else Fraction(0)
    if q == 1:
        # The density is linear, and the reservoirs are resistances in series with the bonds.
        drop = alpha / (alpha + gamma) - delta / (beta + delta)
        return drop / (sites - 1 + 1 / (alpha + gamma) + 1 / (beta + delta))
    hop, *rates = (fmpq(x.numerator, x.denominator) for x in (q, alpha, beta, gamma, delta))
    if all(forward != q**n * gamma * delta for n in range(sites + 2)):
        current = moment_ratio(sites, hop, rates, 1)
    else:
        # Some weights have poles here. They cancel in J, which is the limit of α + ε as ε → 0.
        saved, ctx.cap = ctx.cap, sites + 8
        try:
            epsilon = fmpq_series([0, 1])
            current = moment_ratio(sites, hop, [rates[0] + epsilon, *rates[1:]], epsilon)[0]
        finally:
            ctx.cap = saved
    return Fraction(int(current.p), int(current.q))

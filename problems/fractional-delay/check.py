"""The fractional delay equation, marched in time. See delay_volterra/collocation.py.

Quantities: value = f(t), value_eighth = f(t/8), value_third = f(t/3), and curve = f at t/2, 2t/3
and 5t/6.
"""

from fractions import Fraction

from delay_volterra.collocation import solution

from physassay import Estimate


def solve(
    a: Fraction,
    alpha: Fraction,
    b: Fraction,
    beta: Fraction,
    c: Fraction,
    tau: Fraction,
    k: Fraction,
    history: Fraction,
    f0: Fraction,
    t: Fraction,
) -> dict[str, object]:
    """The solution at t and on the way there."""
    curve = [t / 2, 2 * t / 3, 5 * t / 6]
    f = solution([(alpha, a), (beta, b)], c, tau, k, history, f0, [t / 8, t / 3, *curve, t])
    return {
        "value": f[t],
        "value_eighth": f[t / 8],
        "value_third": f[t / 3],
        "curve": Estimate([f[x].value for x in curve], max(f[x].error for x in curve)),
    }

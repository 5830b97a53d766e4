"""The fractional delay equation, by its Laplace transform. See delay_laplace/inversion.py.

Quantities: value = f(t), value_eighth = f(t/8), value_third = f(t/3), and curve = f at t/2, 2t/3
and 5t/6.
"""

from fractions import Fraction

from delay_laplace.inversion import Equation, invert, merge_terms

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
    """f at t and at fixed fractions of t."""
    equation = Equation(merge_terms((alpha, a), (beta, b)), c, tau, k, history, f0)
    curve = [invert(equation, t * sixths / 6) for sixths in (3, 4, 5)]
    return {
        "value": invert(equation, t),
        "value_eighth": invert(equation, t / 8),
        "value_third": invert(equation, t / 3),
        "curve": Estimate([point.value for point in curve], max(point.error for point in curve)),
    }

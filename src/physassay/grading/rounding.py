"""Rounds a gold value as its statement asks, or to a few digits more."""

import functools
import itertools
from decimal import Context, Decimal
from fractions import Fraction

from physassay.grading.question import Tolerance
from physassay.values.exact import NotExact, exact
from physassay.values.tree import IMAGINARY, LEAVES, Tree


@functools.cache
def significant_digits(rtol: Fraction) -> int:
    """The fewest digits whose rounding cannot use up more than half the tolerance."""
    return next(n for n in itertools.count(1) if Fraction(5, 10**n) <= rtol / 2)


@functools.cache
def decimal_places(atol: Fraction) -> int:
    return next(n for n in itertools.count() if Fraction(1, 10**n) <= atol)


def as_asked(tree: Tree, rtol: Tolerance, atol: Tolerance, extra: int = 0) -> Tree:
    if isinstance(rtol, list) or isinstance(atol, list):
        count = len(tree) - 1
        rtols, atols = (t if isinstance(t, list) else [t] * count for t in (rtol, atol))
        items = zip(tree[1:], rtols, atols, strict=True)
        return [tree[0], *(as_asked(*item, extra) for item in items)]
    if not rtol and not atol:
        return tree
    try:
        real, imaginary = exact(tree)
    except NotExact:
        if tree[0] in LEAVES:
            return tree
        return [tree[0], *(as_asked(child, rtol, atol, extra) for child in tree[1:])]
    if "Float" not in repr(tree):
        return tree
    parts = [_rounded(part, rtol, atol, extra) for part in (real, imaginary)]
    return ["Add", parts[0], ["Mul", parts[1], IMAGINARY]] if imaginary else parts[0]


def _rounded(value: Fraction, rtol: Fraction, atol: Fraction, extra: int) -> Tree:
    if rtol:
        context = Context(prec=significant_digits(rtol) + extra)
        decimal = context.divide(value.numerator, value.denominator)
    else:
        places = decimal_places(atol) + extra
        decimal = Decimal(f"{round(value * 10**places)}e-{places}")
    return ["Float", str(decimal).lower()]

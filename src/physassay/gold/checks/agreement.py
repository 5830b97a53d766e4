"""How closely two values of a part agree."""

import bisect
import dataclasses
from collections.abc import Iterable
from fractions import Fraction

from physassay.grading import Grader, Question
from physassay.grading.question import Tolerance
from physassay.records import Digits
from physassay.values.tree import Tree

MOST_DIGITS = 60


def scaled(tolerance: Tolerance, factor: Fraction) -> Tolerance:
    if isinstance(tolerance, list):
        return [scaled(item, factor) for item in tolerance]
    return tolerance * factor


def close(grader: Grader, question: Question, value: Tree, margin: Fraction | int = 1) -> bool:
    """Whether a value is within the tolerance, divided by the margin, of the gold itself."""
    rtol, atol = (scaled(t, 1 / Fraction(margin)) for t in (question.rtol, question.atol))
    tight = dataclasses.replace(question, rtol=rtol, atol=atol, alternatives=[], traps={})
    # A family's own comparison cannot be tightened, so a margin needs the values themselves.
    tight = dataclasses.replace(tight, comparison="") if margin > 1 else tight
    return grader.compare(value, tight).correct


def digits(grader: Grader, question: Question, value: Tree) -> Digits:
    """Whole digits of agreement in the worst element, or "exact"."""

    def agree(error: Fraction) -> bool:
        atol = error if question.atol else Fraction(0)
        plain = dataclasses.replace(question, rtol=error, atol=atol, comparison="")
        return close(grader, plain, value)

    if agree(Fraction(0)):
        return "exact"
    return bisect.bisect(
        range(1, MOST_DIGITS + 1), False, key=lambda n: not agree(Fraction(1, 10**n))
    )


def fewest(found: Iterable[Digits]) -> Digits:
    """The worst of several results of `digits`."""
    inexact = [n for n in found if n != "exact"]
    return min(inexact) if inexact else "exact"

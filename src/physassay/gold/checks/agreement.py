"""How closely two values of a part agree."""

import bisect
import dataclasses
from collections.abc import Iterable
from fractions import Fraction

from physassay.grading import Grader, Question, Verdict
from physassay.grading.question import Tolerance
from physassay.records import Digits
from physassay.values.tree import Tree

MOST_DIGITS = 60


def scaled(tolerance: Tolerance, factor: Fraction) -> Tolerance:
    if isinstance(tolerance, list):
        return [scaled(item, factor) for item in tolerance]
    return tolerance * factor


def _by_item(question: Question, value: Tree) -> list[tuple[Question, Tree]] | None:
    """None unless the value has an element for each item, and no item is prose."""
    questions = [item.question for item in question.items if item.question]
    if value[0] != "List" or not len(value) - 1 == len(questions) == len(question.items):
        return None
    return list(zip(questions, value[1:], strict=True))


def compare(grader: Grader, question: Question, value: Tree) -> Verdict:
    """The verdict on a program's value. It is wrong if any item is."""
    if not question.items:
        return grader.compare(value, question)
    if not (pairs := _by_item(question, value)):
        return Verdict("undecided", "it needs a value for each item, and no item may be prose")
    verdicts = [
        grader.grade(rf"\boxed{{{own[1]}}}", item) if own[0] == "Str" else grader.compare(own, item)
        for item, own in pairs
    ]
    return min(verdicts, key=lambda v: ("wrong", "undecided", "correct").index(v.verdict))


def close(grader: Grader, question: Question, value: Tree, margin: Fraction | int = 1) -> bool:
    """Whether a value is within the tolerance, divided by the margin, of the gold itself."""
    if question.items:
        pairs = _by_item(question, value)
        return pairs is not None and all(
            compare(grader, question, value) if own[0] == "Str" else close(grader, q, own, margin)
            for q, own in pairs
        )
    rtol, atol = (scaled(t, 1 / Fraction(margin)) for t in (question.rtol, question.atol))
    tight = dataclasses.replace(question, rtol=rtol, atol=atol, alternatives=[], traps={})
    # A family's own comparison cannot be tightened, so a margin needs the values themselves.
    tight = dataclasses.replace(tight, comparison="") if margin > 1 else tight
    return grader.compare(value, tight).correct


def digits(grader: Grader, question: Question, value: Tree) -> Digits:
    """Whole digits of agreement in the worst element, or "exact"."""
    if question.items and (pairs := _by_item(question, value)):
        return fewest(digits(grader, *pair) for pair in pairs)

    def agree(error: Fraction) -> bool:
        atol = error if question.atol else Fraction(0)
        plain = dataclasses.replace(question, rtol=error, atol=atol, comparison="", written=False)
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

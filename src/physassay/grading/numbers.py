"""Grades a number, or a nested list of numbers, from the text of a reply."""

import re
from decimal import Decimal
from fractions import Fraction

from physassay.grading import code, prose
from physassay.grading.matching import Matcher
from physassay.grading.verdict import Verdict
from physassay.values.render import brief
from physassay.values.tree import MINUS_ONE, LimitError, Tree, fraction, heads, walk

HEDGE = "a hedge"


def read(reply: str, listed: bool) -> prose.Reading | None:
    """A filled Python template is a final answer too. None means that it has to be run."""
    try:
        returned = code.returned_expression(reply) if "def answer" in reply else None
        if returned is None:
            return prose.read(reply, listed)
        reading = prose.read(f"Final Answer: {returned}", listed)
        return reading if reading.forms and "^" not in returned else None
    except LimitError as error:
        return prose.Reading(problem=str(error))
    except code.NotConstant:
        return None


def value(reading: prose.Reading) -> Tree:
    """The most precise of the forms given: an exact one, or else the one with most digits."""
    return min(reading.forms, key=_coarseness) if len(reading.forms) > 1 else reading.forms[0]


def judge(reading: prose.Reading, gold: Tree, matcher: Matcher) -> Verdict:
    if not reading.forms:
        if reading.problem:
            return Verdict("undecided" if reading.unknown else "wrong", reading.problem)
        return Verdict("no_answer", "the reply has no final answer")
    question, answer = matcher.question, value(reading)

    def passes(candidate: Tree) -> Verdict:
        return matcher.whole(gold, candidate)

    verdict = passes(answer)
    if not verdict:
        if "%" in reading.units and passes(["Mul", answer, ["Rational", "100"]]):
            return Verdict("undecided", "it matches only if the per cent sign is a unit")
        return verdict
    others = [form for form in reading.forms + reading.asides if form is not answer]
    for other in reading.rivals + [o for o in others if not _restates(o, answer, matcher)]:
        if not passes(other):
            return Verdict("wrong", f"{HEDGE}: the reply also offers {brief(other)}")
    if bar := reading.error_bar:
        ends = (["Add", answer, bar], ["Add", answer, ["Mul", MINUS_ONE, bar]])
        if not all(map(passes, ends)):
            # A narrow bar states a precision. A wide one offers two answers.
            narrow = matcher.match(answer, ends[0], Fraction(1, 100), Fraction(0))
            return Verdict("undecided" if narrow else "wrong", "the ± range exceeds the tolerance")
    units = {_compact(unit) for unit in reading.units} - {"%"}
    if question.unit and units - {_compact(question.unit)}:
        return Verdict("undecided", f"the unit is not {question.unit}")
    return verdict


def _compact(unit: str) -> str:
    return re.sub(r"[\s{}]|\\cdot", "", unit)


def _coarseness(tree: Tree) -> Fraction:
    """A unit in the last place of the shortest decimal, relative to that decimal."""
    digits = [len(Decimal(n[1]).as_tuple().digits) for n in walk(tree) if n[0] == "Float"]
    return Fraction(1, 10 ** min(min(digits) - 1, 1000)) if digits else Fraction(0)


def _restates(other: Tree, answer: Tree, matcher: Matcher) -> bool:
    """Whether `other` is the answer rounded to the digits that it shows."""
    if other[0] == answer[0] == "List" and len(other) == len(answer):
        return all(_restates(o, a, matcher) for o, a in zip(other[1:], answer[1:], strict=True))
    if "Float" not in heads(other):
        return matcher.match(answer, other, Fraction(0), Fraction(0)).correct
    if other[0] == "Float":
        last_place = fraction(["Float", f"1e{Decimal(other[1]).as_tuple().exponent}"])
        return matcher.match(answer, other, Fraction(0), last_place).correct
    return matcher.match(
        answer, other, min(_coarseness(other), Fraction(1, 10)), Fraction(0)
    ).correct

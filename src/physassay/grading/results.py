"""One stated result against one gold."""

import re
from fractions import Fraction

from physassay.grading.formulas import FormulaMatcher, named
from physassay.grading.judging import Helpers
from physassay.grading.question import Question, Traits
from physassay.grading.verdict import Verdict
from physassay.notation import statements
from physassay.values.render import text as rendered

FORMULA = Traits("formula", keys=("symbols",), typeset=True, symbolic=True)


def judge_result(text: str, question: Question, helpers: Helpers) -> Verdict:
    """The verdict on one result that has been found in a reply."""
    try:
        value = statements.parse(text, list(question.domains or question.arguments))
    except ValueError as error:
        return Verdict("undecided", f"the formula cannot be read: {error}", text.strip()[:200])
    matcher = FormulaMatcher(question, helpers.worker)
    return helpers.against(lambda gold: matcher.whole(gold, value), value, question)


def name_of(text: str) -> str:
    """The name on the left of a result, in one spelling, or nothing."""
    try:
        name = named(statements.parse(text))[0]
    except ValueError:
        return ""
    return rendered(name) if name else ""


def same_name(one: str, other: str) -> bool | None:
    """Whether two names are those of one quantity, or None if their letters do not tell."""
    return True if one and one == other else None


def split_results(text: str) -> list[str]:
    """The results in one box or line."""
    return [part.strip() for part in re.split(r",\s*\\q?quad", text) if part.strip()]


def read_key(text: str, context: str = "", unit: str = "") -> Question | None:
    """The question that an entry of a key stands for, or None if it cannot be read."""
    try:
        gold = statements.parse(text)
    except ValueError:
        return None
    return Question(FORMULA, gold, Fraction(1, 100), unit=unit, context=context, written=True)

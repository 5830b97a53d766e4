"""Grades the formula that a reply gives in TeX, with all that the reply says after it."""

import re

from physassay.grading.formulas import FormulaMatcher
from physassay.grading.judging import Helpers
from physassay.grading.locate import formula
from physassay.grading.numbers import DOUBT, HEDGE
from physassay.grading.question import Question
from physassay.grading.verdict import Outcome, Verdict
from physassay.notation import statements
from physassay.values.tree import LimitError

_MOST_OFFERS = 8
_SEVERAL = ("Items", "Tuple", "List")


def grade(reply: str, question: Question, helpers: Helpers) -> Verdict:
    found = formula.find(reply, len(question.gold) - 1 if question.gold[0] in _SEVERAL else 1)
    declared = list(question.domains or question.arguments)

    def graded(text: str, other_way: bool = False) -> Verdict:
        try:
            value = statements.parse(text, declared, other_way)
        except LimitError as error:
            return Verdict("wrong", str(error))
        except ValueError as error:
            worded = "words" in str(error) and not re.search(r"[\d\\]", text)
            outcome: Outcome = "undecided" if found.marked and not worded else "no_answer"
            return Verdict(outcome, f"the formula cannot be read: {error}", text.strip()[:200])
        matcher = FormulaMatcher(question, helpers.worker)
        return helpers.against(lambda gold: matcher.whole(gold, value), value, question)

    if found.problem or not found.text.strip():
        missing = "the reply has no final answer"
        return Verdict("wrong" if found.problem else "no_answer", found.problem or missing)
    verdict, unsure = graded(found.text), found.unsure
    if verdict.outcome == "wrong" and graded(found.text, other_way=True):
        unsure = "it matches only if a slash or a function reaches less far"
    for other in (found.rivals + found.doubts)[:_MOST_OFFERS] if verdict else ():
        if not (second := graded(other)):
            hedge = other in found.rivals and second.outcome == "wrong"
            reason = f"{HEDGE}: the reply also offers" if hedge else DOUBT
            answer = f"{verdict.answer} or {second.answer}"
            return Verdict("wrong" if hedge else "undecided", f"{reason} {other[:80]}", answer)
    plainly_wrong = verdict.outcome == "wrong" and not found.rivals
    for other in found.doubts[:_MOST_OFFERS] if plainly_wrong else ():
        if second := graded(other):
            answer = f"{verdict.answer} or {second.answer}"
            return Verdict("undecided", f"{DOUBT} {other[:80]}", answer)
    if len(found.rivals + found.doubts) > _MOST_OFFERS:
        unsure = "the reply goes on with many more formulas"
    if unsure:
        return Verdict("undecided", unsure, f"{verdict.answer} ({unsure})")
    return verdict

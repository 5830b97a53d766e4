"""Grades the formula that a reply gives in TeX, with all that the reply says after it."""

import re
from dataclasses import replace

from physassay.grading import items
from physassay.grading.alignment import Alignment, weighed
from physassay.grading.judging import Helpers, as_text
from physassay.grading.locate import cues, pieces, remarks, scanner
from physassay.grading.question import ItemQuestion, Question, Tolerance
from physassay.grading.results import judge_result, name_of
from physassay.grading.verdict import Verdict

_SEVERAL = ("Items", "Tuple", "List")


def grade(reply: str, question: Question, helpers: Helpers) -> Verdict:
    text = scanner.prepared(reply)
    if question.gold[0] in _SEVERAL and not question.comparison:
        verdict = _by_members(text, question, helpers)
        if verdict is not None:
            return verdict
    found = remarks.final(text)
    if found.problem or not found.text.strip():
        missing = "the reply has no final answer"
        return Verdict("wrong" if found.problem else "no_answer", found.problem or missing)
    if len(divided := pieces.divided(found.text)) == 1 and not cues.DENIAL.search(divided[0].words):
        found.text = divided[0].text
    verdict = weighed(found, lambda formula: judge_result(formula, question, helpers))
    unread = verdict.outcome == "undecided" and "cannot be read" in verdict.reason
    worded = "words" in verdict.reason and not re.search(r"[\d\\]", found.text)
    return (
        verdict._replace(outcome="no_answer")
        if unread and (worded or not found.marked)
        else verdict
    )


def _by_members(text: str, question: Question, helpers: Helpers) -> Verdict | None:
    """The verdict on a gold of several values, unless the reply states them as one."""
    members = []
    for index, gold in enumerate(question.gold[1:]):
        rtol, atol = (_element(tolerance, index) for tolerance in question.tolerances())
        own = replace(question, gold=gold, rtol=rtol, atol=atol, alternatives=[], traps={})
        members.append(ItemQuestion("", name_of(key := as_text(gold)), key, own))
    alignment = Alignment(text, members, helpers)
    statements = {result.statement for result in alignment.results}
    if len(alignment.results) < 2 or (
        len(statements) == 1 and not any(r.label for r in alignment.results)
    ):
        return None
    aligned = alignment.verdicts()
    verdict = items.whole(alignment, aligned)._replace(items=())
    stated = [result for _, result in aligned if result]
    if verdict.outcome == "undecided" or len(stated) < len(members):
        return verdict
    # The whole has the value that is stored, and may be an alternative or a trap.
    stated.sort(key=alignment.results.index)
    joined = judge_result(" ; ".join(result.text for result in stated), question, helpers)
    return joined if joined.outcome == verdict.outcome else verdict


def _element(tolerance: Tolerance, index: int) -> Tolerance:
    return tolerance[index] if isinstance(tolerance, list) else tolerance

"""Reads a key's entries as items, and grades a reply against them."""

import re
from dataclasses import replace

from physassay.grading.judging import Helpers
from physassay.grading.question import ItemQuestion, Question
from physassay.grading.results import judge_result, name_of, read_key
from physassay.grading.verdict import ItemVerdict, Outcome, Verdict
from physassay.storage.files import digest

_LABEL = re.compile(r"\s*(?:\\text\s*\{\s*)?\(([a-h])\)(\((?:i{1,3}|iv|v)\))?\s*\}?[\s:]+")


def entries(key: list[str], context: str = "") -> tuple[ItemQuestion, ...]:
    """An item for each distinct entry of a key."""
    items = []
    for typed in dict.fromkeys(entry.strip() for entry in key):
        label = _LABEL.match(typed)
        text = typed[label.end() :] if label else typed
        named = label[1] + (label[2] or "") if label else ""
        items.append(ItemQuestion(named, name_of(text), typed, read_key(text, context)))
    return tuple(items)


def of_question(question: Question) -> tuple[ItemQuestion, ...]:
    """The items of a gold. A tolerance that the question states holds for each."""
    items = entries([entry[1] for entry in question.gold[1:]], question.context)
    if not question.rtol and not question.atol:
        return items
    stated = {"rtol": question.rtol, "atol": question.atol, "written": False}
    return tuple(i._replace(question=i.question and replace(i.question, **stated)) for i in items)


def grade(reply: str, question: Question, helpers: Helpers) -> Verdict:
    boxes, verdicts = re.findall(r"\\boxed\{(.*)\}", reply), []
    for item in question.items:
        found = item.question and any(judge_result(b, item.question, helpers) for b in boxes)
        outcome: Outcome = "correct" if found else "undecided"
        verdicts.append(ItemVerdict(item.label, item.name, outcome, "", ""))
    whole: Outcome = "correct" if all(v.outcome == "correct" for v in verdicts) else "undecided"
    return Verdict(whole, "", digest(reply), items=tuple(verdicts))

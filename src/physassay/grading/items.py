"""Reads a key's entries as items, and grades a reply against them."""

import re
from dataclasses import replace

from physassay.grading.alignment import Aligned, Alignment
from physassay.grading.judging import Helpers
from physassay.grading.locate import cues, pieces, scanner
from physassay.grading.locate.scanner import Rank
from physassay.grading.question import ItemQuestion, Question
from physassay.grading.results import name_of, read_key
from physassay.grading.verdict import ItemVerdict, Verdict
from physassay.storage.files import digest


def entries(key: list[str], context: str = "") -> tuple[ItemQuestion, ...]:
    """An item for each distinct entry of a key."""
    items: dict[tuple[str, str], ItemQuestion] = {}
    for typed in map(str.strip, key):
        text, label, _ = pieces.labelled(typed)
        item = ItemQuestion(label, name_of(text), typed, read_key(text, context))
        items.setdefault((label, "".join(text.split())), item)
    return tuple(items.values())


def of_question(question: Question) -> tuple[ItemQuestion, ...]:
    """The items of a gold. A tolerance that the question states holds for each."""
    items = entries([entry[1] for entry in question.gold[1:]], question.context)
    if not question.rtol and not question.atol:
        return items
    rtol, atol = question.rtol, question.atol
    return tuple(
        item._replace(question=replace(own, rtol=rtol, atol=atol, written=False))
        if (own := item.question)
        else item
        for item in items
    )


def grade(reply: str, question: Question, helpers: Helpers) -> Verdict:
    alignment = Alignment(scanner.prepared(reply), question.items, helpers)
    if is_unfinished(alignment):
        missing = "the reply has no final answer"
        return whole(alignment, [Aligned(Verdict("no_answer", missing))] * len(question.items))
    return whole(alignment, alignment.verdicts())


def is_unfinished(alignment: Alignment) -> bool:
    """Whether a reply marks nothing as its answer, and states no result before it breaks off."""
    if any(result.rank == Rank.BOX for result in alignment.results):
        return False
    text = alignment.text.rstrip()
    if alignment.results:
        return len(text) - alignment.results[-1].statement.end > cues.WINDOW
    return not re.search(r"[\d$=]", text) or (len(text) > cues.WINDOW and text[-1] not in ".$*")


def whole(alignment: Alignment, aligned: list[Aligned]) -> Verdict:
    """Correct if every item is, wrong if any is, and otherwise undecided."""
    items = tuple(
        ItemVerdict(item.label, item.name, verdict.outcome, verdict.reason, verdict.answer)
        for item, (verdict, _) in zip(alignment.items, aligned, strict=True)
    )
    order = ("no_answer", "wrong", "undecided", "correct")
    number, worst = min(enumerate(items, 1), key=lambda pair: order.index(pair[1].outcome))
    reason = worst.reason
    if len(items) > 1 and worst.outcome != "no_answer":
        called = f"({worst.label})" if worst.label else str(number)
        reason = "every item agrees" if worst.outcome == "correct" else f"item {called}: {reason}"
    # A review holds for every reply with the same answer. If a person would have to read this
    # reply for anything that is not in the answer, a hash makes the answer this reply's alone.
    used = {result.statement for _, result in aligned if result}
    read = all(item.outcome in ("correct", "wrong") and item.answer for item in items)
    spare = any(r.statement not in used and r.rank == Rank.BOX for r in alignment.results)
    answer = "; ".join(item.answer or "?" for item in items)
    if not read or (spare and worst.outcome != "correct"):
        answer += f" (reply {digest(alignment.text)})"
    return Verdict(
        worst.outcome, reason, "" if worst.outcome == "no_answer" else answer, items=items
    )

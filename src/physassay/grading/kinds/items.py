"""Several results at once, each with its own gold and verdict."""

from collections.abc import Iterable
from typing import Any

from physassay.grading.judging import Helpers
from physassay.grading.kinds.kind import Declared, Kind
from physassay.grading.question import ItemQuestion, Question, Traits
from physassay.grading.verdict import Verdict
from physassay.values.tree import Tree


class Items(Kind):
    """Its gold is the list of a key's entries, each as the text that was typed."""

    traits = Traits("items")
    blank = "<each result on a line of its own, with its label or its name>"
    solved = "a list with a text for each result"

    def read(self, gold: Any, question: Question, helpers: Helpers) -> tuple[Tree, str]:
        typed = [str(entry) for entry in gold] if isinstance(gold, list | tuple) else []
        if not typed or not all(map(str.strip, typed)):
            raise ValueError("the gold of items must be a list of results, with none empty")
        return ["List", *(["Str", entry] for entry in typed)], question.unit

    def items(self, question: Question) -> tuple[ItemQuestion, ...]:
        from physassay.grading import items

        return items.of_question(question)

    def filled(self, value: Tree, declared: Declared) -> str:
        return "Final Answer:\n" + "\n".join(rf"$\boxed{{{entry[1]}}}$" for entry in value[1:])

    def guesses(self, gold: Tree, symbols: Iterable[str]) -> dict[str, Tree]:
        return {digit: ["List", *[["Str", digit]] * (len(gold) - 1)] for digit in "012"}

    def judge(self, reply: str, question: Question, helpers: Helpers) -> Verdict:
        from physassay.grading import items

        verdict = items.grade(reply, question, helpers)
        has_prose = not all(item.question for item in question.items)
        if verdict.outcome == "no_answer" and has_prose and reply.strip():
            reason = "the reply may answer in words, so a person decides"
            each = (item._replace(outcome="undecided", reason=reason) for item in verdict.items)
            return Verdict("undecided", reason, items=tuple(each))
        return verdict._replace(trap=_trap(verdict, question, helpers))


def _trap(verdict: Verdict, question: Question, helpers: Helpers) -> str:
    """The trap that explains every wrong item, if one does."""
    from physassay.grading.results import judge_result

    found = {
        judge_result(said.answer, own, helpers).trap if own.traps else ""
        for said, item in zip(verdict.items, question.items, strict=True)
        if said.outcome == "wrong" and (own := item.question)
    }
    return found.pop() if len(found) == 1 else ""

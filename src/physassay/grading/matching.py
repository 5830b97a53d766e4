"""Matches an answer's value against a gold value, element by element."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from physassay.grading.bounded import BoundedWorker
from physassay.grading.question import Question, Tolerance
from physassay.grading.verdict import Verdict
from physassay.values.exact import NotExact, exact, within
from physassay.values.render import brief
from physassay.values.tree import CONTAINERS, NON_FINITE, Tree, heads, rational

_RIGHT = Verdict("correct", "every element matches")
_WORDS = {"True", "False", "None"}
_TRUTHS = {"And", "Or", "Not", "StrictLessThan", "LessThan", "GreaterThan", "StrictGreaterThan"}


def _wrong(reason: str) -> Verdict:
    return Verdict("wrong", reason)


def every(verdicts: Iterable[Verdict]) -> Verdict:
    """One wrong element decides, even if another is undecided."""
    result = _RIGHT
    for verdict in verdicts:
        if verdict.outcome == "wrong":
            return verdict
        result = verdict if result.correct and not verdict.correct else result
    return result


class Matcher:
    """The `manner` goes to the comparison of expressions."""

    def __init__(self, question: Question, worker: BoundedWorker, manner: str = "declared") -> None:
        self.manner = manner
        self.question = question
        self.worker = worker

    def whole(self, gold: Tree, answer: Tree) -> Verdict:
        """Compare by the question's tolerances, or by the family's own comparison."""
        question = self.question
        if not question.comparison:
            return self.match(gold, answer, *question.tolerances())
        return self.worker.ask(
            program=question.comparison,
            gold=gold,
            answer=answer,
            parameters=question.parameters,
            private=question.private,
        )

    def match(self, gold: Tree, answer: Tree, rtol: Tolerance, atol: Tolerance) -> Verdict:
        if answer[0] == "Object":
            return _wrong(f"the answer is a {answer[1][:60]} object, not a value")
        if gold[0] in ("List", "Matrix") and answer[0] in ("List", "Matrix"):
            return self._sequence(gold, answer, rtol, atol)
        if (gold[0], answer[0]) in (("Set", "Set"), ("Set", "List"), ("Union", "Union")):
            return self._unordered(gold[1:], answer[1:], rtol, atol)
        if gold[0] == answer[0] == "Dict":
            return self._unordered(gold[1:], answer[1:], rtol, atol, keyed=True)
        if gold[0] == answer[0] == "Interval":
            pairs = zip(gold[1:], answer[1:], strict=True)
            return every(self.match(g, a, rtol, atol) for g, a in pairs)
        if gold[0] in CONTAINERS or answer[0] in CONTAINERS:
            return _unlike(gold, answer)
        assert isinstance(rtol, Fraction) and isinstance(atol, Fraction)
        if not self.question.componentwise or _is_word(gold) or _is_word(answer):
            return self._scalar(gold, answer, rtol, atol)
        parts = zip(_components(gold), _components(answer), strict=True)
        return every(self._scalar(ours, theirs, rtol, atol) for ours, theirs in parts)

    def _sequence(self, gold: Tree, answer: Tree, rtol: Tolerance, atol: Tolerance) -> Verdict:
        if gold[0] != answer[0]:
            gold, answer = _as_vector(gold, answer), _as_vector(answer, gold)
        if len(gold) != len(answer):
            return _wrong(f"{len(answer) - 1} elements where the gold has {len(gold) - 1}")

        def element(index: int) -> Verdict:
            tolerances = [t[index - 1] if isinstance(t, list) else t for t in (rtol, atol)]
            verdict = self.match(gold[index], answer[index], *tolerances)
            return verdict._replace(reason=f"element {index}: {verdict.reason}")

        return every(map(element, range(1, len(gold))))

    def _unordered(
        self, golds: list[Tree], answers: list[Tree], rtol: Any, atol: Any, keyed: bool = False
    ) -> Verdict:
        """Every element of the answer is in the gold, and each gold element has its own match."""
        if not len(golds) <= len(answers) <= len(golds) * (1 if keyed else 4):
            return _wrong(f"{len(answers)} elements where the gold has {len(golds)}")
        if sorted(map(repr, golds)) == sorted(map(repr, answers)):
            return _RIGHT
        table = []
        for answer in answers:
            row = [self._member(gold, answer, rtol, atol, keyed) for gold in golds]
            if all(outcome == "wrong" for outcome in row):
                return _wrong(f"{brief(answer)} is not in the gold")
            table.append(row)
        if _covers(table, {"correct"}, len(golds)) and all("correct" in row for row in table):
            return _RIGHT
        if _covers(table, {"correct", "undecided"}, len(golds)):
            return Verdict("undecided", "an element could not be compared")
        return _wrong("an element of the gold is missing")

    def _member(self, gold: Tree, answer: Tree, rtol: Any, atol: Any, keyed: bool) -> str:
        if keyed and not (key := self.match(gold[1], answer[1], Fraction(0), Fraction(0))):
            return key.outcome
        return self.match(gold, answer, rtol, atol).outcome

    def _scalar(self, gold: Tree, answer: Tree, rtol: Fraction, atol: Fraction) -> Verdict:
        if answer == ["Const", "nan"]:
            return _wrong("the answer is not a number")
        if gold == answer:
            return Verdict("correct", "identical")
        if gold[0] == answer[0] == "Str":
            return _strings(gold[1], answer[1])
        if _is_word(gold) or _is_word(answer):
            truths = gold[0] in _TRUTHS or answer[0] in _TRUTHS
            if not truths or "Str" in (gold[0], answer[0]):
                return _unlike(gold, answer)
        numbers = not self.question.kind.symbolic
        if self.question.kind.typeset:
            numbers = "Symbol" not in heads(["List", gold, answer])
        # An exact expression is right or wrong. The tolerance is for floats and for numbers.
        tolerant = bool(rtol or atol) and (numbers or "Float" in heads(["List", gold, answer]))
        try:
            value, target = exact(answer), exact(gold)
        except NotExact:
            return self.worker.ask(
                gold=gold,
                answer=answer,
                domains=self.question.domains,
                tolerance=[rational(rtol), rational(atol)] if tolerant else None,
                numbers=numbers,
                manner=self.manner,
            )
        if value == target or (tolerant and within(value, target, rtol, atol)):
            return Verdict("correct", "equal" if value == target else "within tolerance")
        return _unlike(gold, answer)


def _components(tree: Tree) -> list[Tree]:
    try:
        return list(map(rational, exact(tree)))
    except NotExact:
        return [["re", tree], ["im", tree]]


def _unlike(gold: Tree, answer: Tree) -> Verdict:
    return _wrong(f"the gold is {brief(gold)} and the answer {brief(answer)}")


def _is_word(tree: Tree) -> bool:
    return tree[0] == "Str" or (tree[0] == "Const" and tree[1] in _WORDS | NON_FINITE)


def _strings(gold: str, answer: str) -> Verdict:
    if gold.split() == answer.split():
        return Verdict("correct", "identical")
    # "yes" for "Yes" is fine and "mg" for "Mg" is not, and only a person knows which this is.
    if gold.casefold().split() == answer.casefold().split():
        return Verdict("undecided", "the strings differ in case only")
    return _unlike(["Str", gold], ["Str", answer])


def _as_vector(tree: Tree, other: Tree) -> Tree:
    """A flat list has no orientation, so it stands for a row or a column."""
    if tree[0] != "Matrix" or any(item[0] == "List" for item in other[1:]):
        return tree
    rows = [row[1:] for row in tree[1:] if row[0] == "List"]
    if len(rows) == 1 or all(len(row) == 1 for row in rows):
        return ["List", *(item for row in rows for item in row)]
    return tree


def _covers(table: list[list[str]], accepted: set[str], golds: int) -> bool:
    """Whether the gold elements can each be given a different answer element."""
    owners: dict[int, int] = {}

    def place(gold: int, tried: set[int]) -> bool:
        for answer, row in enumerate(table):
            if row[gold] in accepted and answer not in tried:
                tried.add(answer)
                if answer not in owners or place(owners[answer], tried):
                    owners[answer] = gold
                    return True
        return False

    return all(place(gold, set()) for gold in range(golds))

"""All that the rest of the package asks of an answer kind, with the usual answers."""

import abc
import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

from physassay.grading.judging import Helpers
from physassay.grading.question import ItemQuestion, Question, Traits
from physassay.grading.rounding import as_asked
from physassay.grading.verdict import Verdict
from physassay.notation.number_syntax import parse_number
from physassay.values.render import text
from physassay.values.tree import ONE, Tree, minus

Tests = list[list[Any]]
Interface = tuple[str, list[str], Tests | None]  # a question's preamble, arguments and tests
_COMMON = (
    *("0", "1", "-1", "1/2", "2", "pi", "-1/2", "-2", "3", "4", "10", "1/3", "2/3", "1/4", "3/4"),
    *("3/2", "-pi", "pi/2", "pi/4", "2*pi", "4*pi", "1/pi", "e", "1/e", "sqrt(2)", "ln(2)"),
)
_common = functools.cache(parse_number)


class Declared(NamedTuple):
    """What an author says of one answer's form."""

    symbols: dict[str, list[str]]  # each one's assumptions
    arguments: list[str]
    tests: Tests
    template: str  # the author's own, in place of the kind's


class Kind(abc.ABC):
    """Its words go into prompts, so a change to them makes every stored request new."""

    traits: Traits
    blank: str  # what the model is to replace in the template
    solved: str  # what a referee's program returns. It may name {symbols} and {arguments}.
    # The sentence on precision says "Give {exact}, not …" or "Give {inexact} at least 3 …".
    exact = "the exact value"
    inexact = "every inexact number to"  # empty if the kind has no tolerance, and so no sentence
    rounded = staticmethod(as_asked)

    @abc.abstractmethod
    def read(self, gold: Any, question: Question, helpers: Helpers) -> tuple[Tree, str]:
        """A typed gold's value, and the question's unit. Raises ValueError with the cause."""

    @abc.abstractmethod
    def judge(self, reply: str, question: Question, helpers: Helpers) -> Verdict:
        """The verdict on a reply."""

    def reads(self, answer: Any) -> bool:
        """Whether `read` takes this `answer` of problem.yaml. Any other is read as an anchor is."""
        return True

    def items(self, question: Question) -> tuple[ItemQuestion, ...]:
        """The results that are judged one by one, if the kind has such."""
        return ()

    def interface(self, gold: Any, tests: Tests) -> Interface:
        """How an answer is called, where only a typed gold says so."""
        return "", [], None

    def preamble(self, declared: Declared) -> str:
        """The code that an answer may rely on."""
        return ""

    def template(self, declared: Declared) -> str:
        return f"Final Answer: {self.blank}"

    def filled(self, value: Tree, declared: Declared) -> str:
        """A value as the reply of a control or an oracle."""
        return f"Final Answer: {text(value)}"

    def as_reply(self, cell: str, declared: Declared) -> str:
        """An imported answer, which may be bare, as a reply that `judge` reads."""
        return cell

    def guesses(self, gold: Tree, symbols: Iterable[str]) -> dict[str, Tree]:
        """Answers that take no physics, in the gold's shape. A fair challenge fails them all."""
        found = {name: _shaped(gold, _common(name), i) for i, name in enumerate(_COMMON)}
        for name in symbols:
            symbol = ["Symbol", name]
            found[name] = _shaped(gold, symbol, 0)
            found[f"1 - {name}"] = _shaped(gold, minus(ONE, symbol), 1)
        return found


def _shaped(gold: Tree, value: Tree, index: int) -> Tree:
    if gold[0] in ("List", "Matrix", "Set"):
        return [gold[0], *(_shaped(item, value, index) for item in gold[1:])]
    if gold[0] == "Dict":
        return ["Dict", *(["List", key, _shaped(item, value, index)] for _, key, item in gold[1:])]
    if gold in (["Const", "True"], ["Const", "False"]):
        return ["Const", str(index % 2 == 0)]
    return ["Str", "No" if index % 2 else "Yes"] if gold[0] == "Str" else value

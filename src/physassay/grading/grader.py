"""The grader: one reply and one question in, one verdict out."""

import contextlib
import dataclasses
import functools
import json
import os
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, get_args

from physassay.grading import choices, code, golds, numbers
from physassay.grading.bounded import BoundedWorker
from physassay.grading.formulas import OTHER_NAME, TYPESET_HEADS, FormulaMatcher, named, value_of
from physassay.grading.golds import read_symbols
from physassay.grading.locate import formula, replies
from physassay.grading.locate.prose import Reading
from physassay.grading.matching import Matcher
from physassay.grading.quantities import split, units_of
from physassay.grading.question import Kind, Question, half_unit, tolerance
from physassay.grading.units import Convention
from physassay.grading.verdict import Outcome, Verdict
from physassay.notation import statements
from physassay.notation.number_syntax import without_units
from physassay.sandbox.answers.client import Sandbox, SandboxUnavailable
from physassay.sandbox.answers.protocol import Job, Limits, Result
from physassay.storage.files import digest
from physassay.values.render import brief, text
from physassay.values.tree import LimitError, Tree, heads, walk

if TYPE_CHECKING:
    from pathlib import Path

__all__ = ["MAX_REPLY", "Grader", "Limits", "SandboxUnavailable", "grade"]

MAX_REPLY = 1_000_000  # characters
_ANSWER_WIDTH = 2_000
_MOST_OFFERS = 8
_SEVERAL = ("Items", "Tuple", "List")
_OF_NUMBERS = {"Rational", "Float", "Const", "Add", "Mul", "Pow", "log", "exp"}
_OUT_OF_RANGE = ("raised ValueError", "raised ZeroDivisionError", "raised OverflowError")


class Grader:
    """Grades answers one at a time. Its helper processes start when first needed.

    It is not thread-safe: give each thread or process its own.
    """

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._sandbox = Sandbox(self.limits)
        self._unconfined = Sandbox(self.limits, backend="off")
        self._worker = BoundedWorker()
        self._trusted_value = functools.lru_cache(256)(self._run_trusted)
        self._gold_value = functools.lru_cache(256)(self._run_gold)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for helper in (self._sandbox, self._unconfined, self._worker):
            helper.close()

    def question(
        self,
        gold: Any,
        kind: Kind = "number",
        *,
        rtol: Any = 0,
        atol: Any = 0,
        tests: Sequence[Sequence[Any]] | None = None,
        alternatives: Sequence[Any] = (),
        traps: Mapping[str, Any] | None = None,
        unit: str = "",
        comparison: "str | Path" = "",
        symbols: Mapping[str, Mapping[str, Any]] | None = None,
        conventions: Sequence[Convention] = (),
        significant_figures: int | None = None,
        componentwise: bool = False,
    ) -> Question:
        """Prepare a question. Raises ValueError if the gold or a tolerance cannot be used.

        For `number`, a gold is a number, nested lists, or either as text. For `formula` it is TeX,
        and for `choice` a letter. For the other kinds it is Python source that defines `answer`.
        Alternatives and traps are written the same way.
        """
        if kind not in get_args(Kind):
            raise ValueError(f"kind is {kind!r}, not one of {', '.join(get_args(Kind))}")
        if not set(conventions) <= set(get_args(Convention)):
            raise ValueError(f"conventions must be a list of {', '.join(get_args(Convention))}")
        coded = kind in ("expression", "function")
        if not isinstance(unit, str) or isinstance(alternatives, str) or isinstance(tests, str):
            raise ValueError("unit must be text, and alternatives and tests must be lists")
        if kind == "function" and not tests:
            raise ValueError("a function needs tests: a list of argument lists")
        preamble, arguments, domains = "", list[str](), read_symbols(symbols or {})
        inputs = [list(test) for test in tests] if tests and coded else None
        if kind == "expression" and not any(isinstance(x, dict) for t in tests or [] for x in t):
            inputs = None  # an expression is tested only where symbols and numbers are mixed
        if coded:
            try:
                preamble, arguments = code.interface(gold, symbolic=not inputs)
            except SyntaxError as error:
                raise ValueError(f"the gold is not valid Python ({error})") from None

        def read(given: Any) -> Tree:
            if not coded:
                return golds.read(given, kind, list(domains))
            result = self._gold_value(json.dumps(vars(Job(given, preamble, arguments, inputs))))
            if result.status != "ok" or "Object" in heads(result.value):
                raise ValueError(
                    f"the gold gives no value: {result.message or brief(result.value)}"
                )
            for name, words in result.assumptions.items():
                domains.setdefault(name, {"assumptions": words})
            return result.value

        value, unit = golds.in_one_unit(read(gold), kind, unit, tuple(conventions))

        def beside(given: Any) -> Tree:
            return golds.in_one_unit(read(given), kind, unit, tuple(conventions))[0]

        return Question(
            kind=kind,
            gold=value,
            rtol=tolerance(rtol),
            atol=half_unit(value, significant_figures) if significant_figures else tolerance(atol),
            alternatives=list(map(beside, alternatives)),
            traps={name: beside(trap) for name, trap in (traps or {}).items()},
            conventions=tuple(conventions),
            componentwise=bool(componentwise),
            unit=unit,
            preamble=preamble,
            arguments=arguments,
            tests=inputs,
            domains=domains,
            comparison=str(comparison),
        )

    def grade(self, reply: str, question: Question, trusted: bool = False) -> Verdict:
        """Grade a reply. Only code that the workflow wrote itself may be `trusted`."""
        if len(reply) > MAX_REPLY:
            return Verdict("wrong", f"the reply is longer than {MAX_REPLY} characters")
        reply = replies.visible(reply)
        if question.kind == "choice":
            return choices.grade(reply, question.gold)
        if question.kind == "formula":
            return self._formula(reply, question)
        if question.kind == "number" and (
            reading := numbers.read(reply, question.gold, bool(question.unit))
        ):
            return self._number(reading, question)
        try:
            source = code.extract(reply)
            if source is None and not question.tests and re.search(r"\\boxed|Final Answer", reply):
                return self._formula(reply, question)
            if source is None:
                return Verdict("no_answer", "the reply has no code that defines answer")
        except LimitError as error:
            return Verdict("wrong", str(error))
        verdict = self._code(source, question, trusted)
        withdrawn, rival = code.qualified(reply) if verdict else (False, None)
        if withdrawn or (rival and not self._code(rival, question, trusted)):
            reason = "the answer is withdrawn" if withdrawn else "a hedge: two answers are offered"
            return Verdict("wrong", reason)
        return verdict

    def _code(self, source: str, question: Question, trusted: bool) -> Verdict:
        try:
            code.refuse_towers(source)
        except LimitError as error:
            return Verdict("wrong", str(error))
        job = Job(source, question.preamble, question.arguments, question.tests)
        result = self._run(job, trusted)
        if result.status != "ok":
            return Verdict("timeout" if result.status == "timeout" else "wrong", result.message)
        if ["Object", "ellipsis"] in (result.value, *result.value[1:]):
            return Verdict("no_answer", "the template's placeholder is returned")
        question = _with_units(question, result)
        verdict = self.compare(result.value, question)
        if verdict.outcome == "undecided" and heads(result.value) & {"Sum", "Product", "Integral"}:
            # Where quadrature or extrapolation fails, SymPy may know the closed form.
            closed = self._run(dataclasses.replace(job, evaluate=True), trusted)
            if closed.status == "ok" and closed.value != result.value:
                return self.compare(closed.value, question)
        return verdict

    def rehearse(self, reply: str, question: Question) -> Verdict:
        """Run an answer that has no gold here. One that gives a value is undecided."""
        try:
            if (source := code.extract(replies.visible(reply))) is None:
                return Verdict("no_answer", "the reply has no code that defines answer")
            code.refuse_towers(source)
        except LimitError as error:
            return Verdict("no_answer", str(error))
        if code.has_placeholder(source):
            return Verdict("no_answer", "a placeholder of the template is left")
        job = Job(source, question.preamble, question.arguments, question.tests)
        result = self._sandbox.run(job)
        if question.tests and any(name in result.message for name in _OUT_OF_RANGE):
            return Verdict("undecided", f"awaiting grading; on made-up arguments {result.message}")
        if result.status != "ok":
            return Verdict("timeout" if result.status == "timeout" else "no_answer", result.message)
        if ["Object", "ellipsis"] in walk(result.value):
            return Verdict("no_answer", "a placeholder of the template is left")
        return Verdict("undecided", "it runs, and is awaiting grading", _shown(result.value))

    def _number(self, reading: Reading, question: Question) -> Verdict:
        self._worker.cpu_left = self.limits.cpu_seconds
        matcher = Matcher(question, self._worker)
        reading = numbers.settled(reading, matcher)
        value = numbers.value(reading, question) if reading.forms else None
        verdict = self._against(lambda gold: numbers.judge(reading, gold, matcher), value, question)
        hedged = reading.rivals or verdict.reason.startswith((numbers.HEDGE, numbers.DOUBT))
        if not verdict and hedged:
            # A review of the bare value must not apply to a hedge that includes it, nor to
            # the same digits with another unit or error bar.
            offered = reading.forms + reading.rivals + reading.asides + reading.doubts
            return verdict._replace(answer=" or ".join(map(_shown, offered)), value=None)
        marks = [f"± {_shown(reading.error_bar)}"] if reading.error_bar else []
        stated = [*(unit for form in reading.forms for unit in units_of(form)), reading.word]
        converted = all(value != without_units(form) for form in reading.forms)
        marks += [question.unit] if converted else dict.fromkeys(filter(None, stated))
        marks += [f"({reading.unsure})"] if reading.unsure else []
        return (
            verdict._replace(answer=" ".join([verdict.answer, *marks]).strip())
            if value
            else verdict
        )

    def _formula(self, reply: str, question: Question) -> Verdict:
        found = formula.find(reply, len(question.gold) - 1 if question.gold[0] in _SEVERAL else 1)
        verdict = self._found(found, question)
        constant, unit = split(value_of(question.gold))
        unread = verdict.outcome in ("undecided", "no_answer") and verdict.reason != OTHER_NAME
        if unread and len(named(question.gold)[1]) == 1 and not heads(constant) - _OF_NUMBERS:
            # A number may be given in any of the ways that the kind `number` knows.
            plain = dataclasses.replace(
                question, kind="number", gold=constant, unit=unit or question.unit
            )
            reading = numbers.read(reply, constant, bool(plain.unit))
            if reading and reading.forms and question.kind == "formula":
                return self._number(reading, dataclasses.replace(plain, alternatives=[], traps={}))
        return verdict

    def _found(self, found: formula.Found, question: Question) -> Verdict:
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
            matcher = FormulaMatcher(question, self._worker)
            return self._against(lambda gold: matcher.whole(gold, value), value, question)

        if found.problem or not found.text.strip():
            missing = "the reply has no final answer"
            return Verdict("wrong" if found.problem else "no_answer", found.problem or missing)
        verdict, unsure = graded(found.text), found.unsure
        if verdict.outcome == "wrong" and graded(found.text, other_way=True):
            unsure = "it matches only if a slash or a function reaches less far"
        for other in (found.rivals + found.doubts)[:_MOST_OFFERS] if verdict else ():
            if not (second := graded(other)):
                hedge = other in found.rivals and second.outcome == "wrong"
                reason = f"{numbers.HEDGE}: the reply also offers" if hedge else numbers.DOUBT
                answer = f"{verdict.answer} or {second.answer}"
                return Verdict("wrong" if hedge else "undecided", f"{reason} {other[:80]}", answer)
        plainly_wrong = verdict.outcome == "wrong" and not found.rivals
        for other in found.doubts[:_MOST_OFFERS] if plainly_wrong else ():
            if second := graded(other):
                answer = f"{verdict.answer} or {second.answer}"
                return Verdict("undecided", f"{numbers.DOUBT} {other[:80]}", answer)
        if len(found.rivals + found.doubts) > _MOST_OFFERS:
            unsure = "the reply goes on with many more formulas"
        if unsure:
            return Verdict("undecided", unsure, f"{verdict.answer} ({unsure})")
        return verdict

    def compare(self, value: Tree, question: Question) -> Verdict:
        """Grade a value that is already a tree."""
        typeset = question.kind == "formula" or not heads(value).isdisjoint(TYPESET_HEADS)
        matcher = (FormulaMatcher if typeset else Matcher)(question, self._worker)
        return self._against(lambda gold: matcher.whole(gold, value), value, question)

    def overlay(self, value: Tree, question: Question, path: "Path") -> bool:
        """Have the family's own comparison draw a value against the gold. Say whether it did."""
        self._worker.cpu_left = self.limits.cpu_seconds
        given = {"gold": question.gold, "answer": value, "parameters": question.parameters}
        return self._worker.ask(
            program=question.comparison, overlay=str(path), private=question.private, **given
        ).correct

    def take_caveat(self) -> str:
        """Why the verdicts since the last call may differ another time, if they may."""
        stalled = self._sandbox.stalled or self._unconfined.stalled
        unnamed, self._worker.unnamed = self._worker.unnamed, set()
        self._sandbox.stalled = self._unconfined.stalled = False
        if unnamed:
            return f"a comparison reads {min(unnamed)}, which is not in its family's folder"
        return "some code ran out of wall-clock time, and not of CPU time" if stalled else ""

    def _against(
        self, judge: Callable[[Tree], Verdict], value: Tree | None, question: Question
    ) -> Verdict:
        self._worker.cpu_left = self.limits.cpu_seconds
        verdict = judge(question.gold)
        for alternative in question.alternatives:
            if not verdict and (other := judge(alternative)).verdict != "wrong":
                verdict = other
        if value is None:
            return verdict
        trap = ""
        if verdict.outcome == "wrong":
            for name, trapped in question.traps.items():
                # A trap of another shape does not fit the tolerances, and so cannot match.
                with contextlib.suppress(IndexError, AssertionError):
                    trap = trap or (name if judge(trapped) else "")
        answer = _shown(value)
        kept = value if len(answer) <= _ANSWER_WIDTH else None
        return Verdict(verdict.outcome, verdict.reason, answer, trap, kept)

    def _run(self, job: Job, trusted: bool) -> Result:
        if not trusted:
            return self._sandbox.run(job)
        result = self._trusted_value(json.dumps(vars(job)))  # a guess is the same for many golds
        if result.status == "timeout":
            self._trusted_value.cache_clear()
        return result

    def _run_trusted(self, job: str) -> Result:
        return self._unconfined.run(Job(**json.loads(job)))

    def _run_gold(self, job: str) -> Result:
        return self._sandbox.run(Job(**json.loads(job)))


_local = threading.local()


def grade(reply: str, gold: Any, kind: Kind = "number", **options: Any) -> Verdict:
    """Grade one reply. The options are those of `Grader.question`. Safe to call from threads."""
    grader = own_grader(Limits())
    return grader.grade(reply, grader.question(gold, kind, **options))


def own_grader(limits: Limits) -> Grader:
    """This thread's. A forked child must not share its parent's helper processes."""
    graders: dict[tuple[int, Limits], Grader] = _local.__dict__.setdefault("graders", {})
    if (key := (os.getpid(), limits)) not in graders:
        graders[key] = Grader(limits)
    return graders[key]


def _shown(value: Tree) -> str:
    """The value as text. A shortened one ends in a hash, so that it still names one value."""
    try:
        full = text(value)
    except (ValueError, IndexError, TypeError):
        full = repr(value)
    return full if len(full) <= _ANSWER_WIDTH else f"{full[:_ANSWER_WIDTH]}… {digest(full)}"


def _with_units(question: Question, result: Result) -> Question:
    """A base dimension that only the answer has is positive. Its other claims are ignored."""
    units = {
        name: {"assumptions": ["real", "positive"]}
        for name in result.assumptions
        if name.startswith("<") and name not in question.domains
    }
    return dataclasses.replace(question, domains=question.domains | units) if units else question

"""Grades an answer in Python by running it."""

import dataclasses
import re

from physassay.grading import code, tex_answers
from physassay.grading.judging import Helpers, as_text
from physassay.grading.question import Question
from physassay.grading.verdict import Verdict
from physassay.sandbox.answers.protocol import Job, Result
from physassay.values.render import brief
from physassay.values.tree import LimitError, Tree, heads, walk

_OUT_OF_RANGE = ("raised ValueError", "raised ZeroDivisionError", "raised OverflowError")


def _job(source: str, question: Question) -> Job:
    return Job(source, question.preamble, question.arguments, question.tests)


def gold(source: str, question: Question, helpers: Helpers) -> Tree:
    """The value of a gold's code. The symbols that it declares join the question's domains."""
    result = helpers.run(_job(source, question))
    if result.status != "ok" or "Object" in heads(result.value):
        raise ValueError(f"the gold gives no value: {result.message or brief(result.value)}")
    for name, words in result.assumptions.items():
        question.domains.setdefault(name, {"assumptions": words})
    return result.value


def grade(reply: str, question: Question, helpers: Helpers) -> Verdict:
    try:
        source = code.extract(reply)
        if source is None and not question.tests and re.search(r"\\boxed|Final Answer", reply):
            return tex_answers.grade(reply, question, helpers)
        if source is None:
            return Verdict("no_answer", "the reply has no code that defines answer")
    except LimitError as error:
        return Verdict("wrong", str(error))
    verdict = _run(source, question, helpers)
    withdrawn, rival = code.qualified(reply) if verdict else (False, None)
    if withdrawn or (rival and not _run(rival, question, helpers)):
        reason = "the answer is withdrawn" if withdrawn else "a hedge: two answers are offered"
        return Verdict("wrong", reason)
    return verdict


def _run(source: str, question: Question, helpers: Helpers) -> Verdict:
    try:
        code.refuse_towers(source)
    except LimitError as error:
        return Verdict("wrong", str(error))
    job = _job(source, question)
    result = helpers.run(job)
    if result.status != "ok":
        return Verdict("timeout" if result.status == "timeout" else "wrong", result.message)
    if ["Object", "ellipsis"] in (result.value, *result.value[1:]):
        return Verdict("no_answer", "the template's placeholder is returned")
    question = _with_units(question, result)
    verdict = helpers.compare(result.value, question)
    if verdict.outcome == "undecided" and heads(result.value) & {"Sum", "Product", "Integral"}:
        # Where quadrature or extrapolation fails, SymPy may know the closed form.
        closed = helpers.run(dataclasses.replace(job, evaluate=True))
        if closed.status == "ok" and closed.value != result.value:
            return helpers.compare(closed.value, question)
    return verdict


def rehearse(reply: str, question: Question, helpers: Helpers) -> Verdict:
    try:
        if (source := code.extract(reply)) is None:
            return Verdict("no_answer", "the reply has no code that defines answer")
        code.refuse_towers(source)
    except LimitError as error:
        return Verdict("no_answer", str(error))
    if code.has_placeholder(source):
        return Verdict("no_answer", "a placeholder of the template is left")
    result = helpers.run(_job(source, question))
    if question.tests and any(name in result.message for name in _OUT_OF_RANGE):
        return Verdict("undecided", f"awaiting grading; on made-up arguments {result.message}")
    if result.status != "ok":
        return Verdict("timeout" if result.status == "timeout" else "no_answer", result.message)
    if ["Object", "ellipsis"] in walk(result.value):
        return Verdict("no_answer", "a placeholder of the template is left")
    return Verdict("undecided", "it runs, and is awaiting grading", as_text(result.value))


def _with_units(question: Question, result: Result) -> Question:
    """A base dimension that only the answer has is positive. Its other claims are ignored."""
    units = {
        name: {"assumptions": ["real", "positive"]}
        for name in result.assumptions
        if name.startswith("<") and name not in question.domains
    }
    return dataclasses.replace(question, domains=question.domains | units) if units else question

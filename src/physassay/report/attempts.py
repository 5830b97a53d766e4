"""Grades every attempt of a run. An answer to a question is graded once, and remembered."""

import contextlib
import dataclasses
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from physassay.config import CONTROL_PREFIX, Config
from physassay.files import digest, write_text
from physassay.gold.naming import code_version
from physassay.grading import Grader, Limits, Question, SandboxUnavailable, Verdict
from physassay.grading.pool import NUMBER_WORK, spread
from physassay.models.accounting import FIGURES
from physassay.report.answer_key import AnswerKey, Item, item_of
from physassay.report.reviews import Reviews, answer_id

COLUMNS = (
    *("entry", "control", "track", "protocol", "level", "split", "family", "variant", "part"),
    *("run", "outcome", "trap", "review", "answer", "answer_id", "reason", *FIGURES),
    *("backend", "enforced", "gold_version"),
)
Row = dict[str, Any]
Task = tuple[str, Question, bool]

_REVIEWED = {"accept": "correct", "reject": "wrong"}
_UNREADABLE_EXCERPT = 300


def _grade(grader: Grader, task: Task) -> Verdict | str:
    try:
        return grader.grade(*task)
    except SandboxUnavailable as error:
        return str(error)


class Verdicts:
    """Verdicts by the content of reply and question. The cache is derived, and safe to delete."""

    def __init__(self, cache: Path, config: Config) -> None:
        self._cache = cache
        self._limits = Limits(config.grading.cpu_seconds, config.grading.memory_mb)
        self._known: dict[str, Any] = {}
        self._wanted: dict[str, Task] = {}
        self._questions: dict[tuple[str, str, str, int], tuple[Question, str]] = {}
        self.refusal = ""  # why model code could not be run, if it could not
        with contextlib.suppress(OSError, ValueError):
            self._known = json.loads(cache.read_bytes())

    def want(self, row: Row, item: Item, correction: int = -1) -> str:
        """Ask for a verdict against the gold, or against the value that a correction replaced."""
        where = item.family.id, item.variant, item.part, correction
        if where not in self._questions:
            question = item.question
            if correction >= 0:
                old = item.evidence["corrections"][correction]["old"]
                question = dataclasses.replace(question, gold=old, traps={})
            content = repr(dataclasses.replace(question, comparison="")), item.version
            code = code_version("values", "grading", "sandbox")
            self._questions[where] = question, digest(content, repr(self._limits), code)
        question, name = self._questions[where]
        key = digest(name, row["reply"], row["control"], length=24)
        self._wanted[key] = row["reply"], question, row["control"]
        return key

    def settle(self, cores: int) -> dict[str, Verdict]:
        tasks = {key: task for key, task in self._wanted.items() if key not in self._known}
        work = sum(NUMBER_WORK if task[1].kind == "number" else 1 for task in tasks.values())
        graded = spread(_grade, list(tasks.values()), work, cores, self._limits)
        for key, result in zip(tasks, graded, strict=True):
            if isinstance(result, str):
                self.refusal = result
            else:
                self._known[key] = result
        kept = {key: self._known[key] for key in self._wanted if key in self._known}
        write_text(self._cache, json.dumps(kept))
        print(
            f"Graded {len(tasks)} new answers; {len(self._wanted) - len(tasks)} were known.",
            file=sys.stderr,
        )
        refused = "undecided", self.refusal
        return {key: Verdict(*kept.get(key, refused)) for key in self._wanted}


def grade(
    rows: Iterable[Row], key: AnswerKey, verdicts: Verdicts, reviews: Reviews, cores: int
) -> list[Row]:
    """Add each row's verdict, and under `before` its outcome before each erratum of its gold."""
    graded, pending = [], []
    for row in rows:
        item = item_of(key, row)
        row |= {"control": row["entry"].startswith(CONTROL_PREFIX), "split": item.split}
        row |= {"level": item.evidence["level"], "before": {}, "complete": True}
        row |= dict.fromkeys(("trap", "review", "answer", "answer_id"), "")
        graded.append(row)
        if row["outcome"]:
            row["complete"] = row["outcome"] != "provider_error"
            continue
        corrections = [] if row["control"] else item.evidence["corrections"]
        earlier = {c["erratum"]: verdicts.want(row, item, i) for i, c in enumerate(corrections)}
        pending.append((row, item, verdicts.want(row, item), earlier))
    found = verdicts.settle(cores)
    for row, item, name, earlier in pending:
        verdict = found[name]
        row |= verdict._asdict() | {"answer_id": answer_id(verdict.answer, row["reply"])}
        row["complete"] = not verdicts.refusal or verdict.reason != verdicts.refusal
        row["before"] = {erratum: found[old].outcome for erratum, old in earlier.items()}
        review = None if row["control"] else reviews.of_answer(item, row["answer_id"])
        if review:
            row |= {"outcome": _REVIEWED[review["decision"]], "review": review["decision"]}
            row["before"] = dict.fromkeys(earlier, row["outcome"])
            row["reason"] = f"by review: {review['note']} (the grader: {verdict.outcome})"
    for row in graded:
        reply = row.pop("reply")
        row["excerpt"] = "" if row["answer"] else reply[-_UNREADABLE_EXCERPT:]
    return graded

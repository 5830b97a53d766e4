"""A person's decisions about answers and gold. Each is a file of its own, so stores combine."""

import datetime
import functools
from collections.abc import Container, Iterable
from typing import Literal

from physassay.errors import AssayError
from physassay.grading.verdict import Outcome, Verdict
from physassay.records import Record
from physassay.scoring.answer_key import Item
from physassay.storage.files import digest
from physassay.storage.lines import unique_name
from physassay.storage.sealed import read_sealed, write_sealed
from physassay.workspace import Workspace

Decision = Literal["accept", "reject", "uphold", "undo"]


class Review(Record, frozen=True):
    item: str
    gold_version: str
    family: str
    variant: str
    part: str
    answer: str | None  # None in a decision about the gold
    decision: Decision
    note: str
    time: str

    @property
    def outcome(self) -> Outcome:
        return "correct" if self.decision == "accept" else "wrong"


@functools.lru_cache(4096)
def answer_id(answer: str, reply: str) -> str:
    """Names an answer by the value that was read from it, or by its text if none was."""
    return digest(answer or reply.strip(), length=10)


def id_of(verdict: Verdict, reply: str, reviewed: Container[str]) -> str:
    """The id of a graded answer. One that was reviewed by its text keeps that id."""
    if reviewed and answer_id("", reply) in reviewed:
        return answer_id("", reply)
    return answer_id(verdict.answer, reply)


class Reviews:
    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.reviews
        records = [read_sealed(path, "review", Review) for path in self._folder.glob("*.json")]
        self.history = sorted(records, key=lambda record: record.time)
        latest = {(r.item, r.answer): r for r in self.history}
        self._decisions = {key: r for key, r in latest.items() if r.decision != "undo"}
        self._answers: dict[str, set[str]] = {}  # by item
        for item, answer in self._decisions:
            self._answers.setdefault(item, set()).update(filter(None, [answer]))

    def answers(self, item: Item) -> set[str]:
        """The id of each answer to a part that has a decision."""
        return self._answers.get(item.identity, set())

    def unmatched(self, item: Item, given: Iterable[str]) -> list[Review]:
        """The decisions about answers that have none of these ids."""
        lost = sorted(self.answers(item).difference(given))
        return [self._decisions[item.identity, answer] for answer in lost]

    def of_answer(self, item: Item, answer: str) -> Review | None:
        """A rejection lapses when the gold changes, since the answer may be the new gold."""
        record = self._decisions.get((item.identity, answer))
        lapsed = record and record.decision == "reject" and record.gold_version != item.version
        return None if lapsed else record

    def state(self, item: Item, review: Review) -> str:
        """What has become of a decision."""
        alike = (r for r in self.history if (r.item, r.answer) == (review.item, review.answer))
        if list(alike)[-1] != review:
            return "replaced by a later decision"
        holds = self.of_answer(item, review.answer) if review.answer else self.upholding(item)
        return (
            "in force" if holds or review.decision == "undo" else "lapsed, since the gold changed"
        )

    def outcomes(self, item: Item) -> dict[str, Outcome]:
        """What people have decided at one part, by the id of each answer."""
        found = {answer: self.of_answer(item, answer) for answer in self.answers(item)}
        return {answer: review.outcome for answer, review in found.items() if review}

    def upholding(self, item: Item) -> Review | None:
        """The decision that upholds this item's gold, unless the gold has changed since."""
        record = self._decisions.get((item.identity, None))
        return record if record and record.gold_version == item.version else None

    def record(self, item: Item, decision: Decision, answer: str | None, note: str) -> None:
        if not note.strip():
            raise AssayError("--note is empty. Say why, since the decision changes a score.")
        record = Review(
            item=item.identity,
            gold_version=item.version,
            family=item.family.id,
            variant=item.variant.name,
            part=item.part,
            answer=answer,
            decision=decision,
            note=note,
            time=datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds"),
        )
        write_sealed(self._folder / f"{unique_name()}.json", "review", record)
        self._decisions[item.identity, answer] = record
        self._answers.setdefault(item.identity, set()).update(filter(None, [answer]))

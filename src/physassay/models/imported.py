"""Attempts that were made elsewhere. They are kept beside the replies, and graded like them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from physassay.config import CONTROL_PREFIX
from physassay.errors import AssayError, warn
from physassay.migrations import imports
from physassay.records import Attempt, Slot, Statement
from physassay.storage.files import digest, write_bytes
from physassay.storage.lines import Reader, versioned
from physassay.workspace import Workspace

_BLANK = {"model": "", "outcome": "", "reason": "", "reply": ""}


class ImportedAttempt(Attempt, frozen=True, kw_only=True):
    key: str
    asked: str  # a hash of the question's words
    attached: str | None = None  # and of its files, if they are known
    # Of a Harbor trial or an Inspect sample:
    turns: list[dict[str, Any]] = []
    setup: str = ""
    trial: str = ""
    started: str = ""
    trial_name: str = ""
    trial_reward: float | None = None  # of all its problems together

    @property
    def conversation(self) -> list[dict[str, Any]]:
        return self.turns or [{"role": "assistant", "text": self.reply}]

    def fits(self, statement: Statement) -> bool:
        """No answer counts for an edited question."""
        if not (worded := statement.under(self.protocol)):
            return False
        same_words = self.part in worded.parts and self.asked == asked(worded, self.part)
        return same_words and self.attached in (None, statement.attached)


def folder(workspace: Workspace) -> Path:
    return workspace.responses / "imported"


def asked(statement: Statement, part: str) -> str:
    return digest(statement.setup, msgspec.to_builtins(statement.parts[part]), length=8)


def version(statement: Statement, part: str) -> str:
    """What an export calls a question, so that an answer to it can be recognised."""
    return asked(statement, part) + statement.attached


def is_version(given: str, statement: Statement, part: str) -> bool:
    return imports.exported_version(given, statement.attached) == version(statement, part)


def slot(attempt: Slot) -> Slot:
    return Slot(*(getattr(attempt, name) for name in Slot.__struct_fields__))


def load(workspace: Workspace, family: str = "") -> list[ImportedAttempt]:
    """Those at one family, or else all."""
    reader = Reader(folder(workspace), "imported")
    return [reader.typed(own | {"usage": own}, ImportedAttempt) for own in reader.new(family)]


def require_name(entry: str) -> None:
    """A control's code is trusted, so nothing from outside may pass for one."""
    if not entry.strip() or entry.startswith(CONTROL_PREFIX):
        raise AssayError("no entry of your own is named. Add an `entry` column, or --entry NAME.")
    if not entry.replace("\u200d", "").isprintable():
        raise AssayError("the entry's name has a line break or a control code. Remove it.")


def require_own_names(attempts: Iterable[Attempt], entries: Iterable[str]) -> None:
    if clash := {attempt.entry for attempt in attempts}.intersection(entries):
        raise AssayError(
            f"`{min(clash)}` names both imported attempts and an entry under `models`, whose "
            "scores must stay apart. Give one of them another name."
        )


def made(statement: Statement, part: str, fields: dict[str, Any]) -> ImportedAttempt:
    """The key is a hash of the fields that the source gave, with the figures among them."""
    fields = fields | {"family": statement.family, "variant": statement.variant, "part": part}
    fields["asked"] = asked(statement, part)
    require_name(fields.get("entry") or "")
    known = {"key": digest(fields, length=32), "attached": statement.attached, "usage": fields}
    return msgspec.convert(_BLANK | fields | known, ImportedAttempt)


def save(workspace: Workspace, attempts: list[ImportedAttempt]) -> None:
    lines = []
    for attempt in attempts:
        fields = _BLANK | msgspec.to_builtins(attempt) | asdict(attempt.usage)
        del fields["usage"]
        lines.append(versioned(fields))
    if lines:
        number = len(list(folder(workspace).glob("*.jsonl")))
        name = f"{number:05}.{digest([attempt.key for attempt in attempts])}.jsonl"
        write_bytes(folder(workspace) / name, lines)


def current(
    attempts: list[ImportedAttempt], statements: Mapping[tuple[str, str], Statement]
) -> list[Attempt]:
    """The attempts at these statements. A later import replaces an earlier one."""
    found, outdated = dict[Slot, ImportedAttempt](), set[tuple[Slot, str]]()
    for attempt in attempts:
        require_name(attempt.entry)
        if statement := statements.get((attempt.family, attempt.variant)):
            if attempt.fits(statement):
                found[slot(attempt)] = attempt
            else:
                outdated.add((slot(attempt), attempt.asked))
    if outdated:
        warn(f"{len(outdated)} imported answers are left out, since their statements changed.")
    imports.warn_of_unknown_attachments(
        (a, statements[a.family, a.variant].attached) for a in found.values()
    )
    return [
        replace(
            attempt,
            requests=[attempt.key],
            served_by=attempt.served_by or attempt.model or "",
            date=attempt.date or attempt.started[:10],
        )
        for attempt in found.values()
    ]

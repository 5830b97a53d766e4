"""The append-only store of replies. It is no rule's output, so nothing ever deletes it.

Each job appends to a file of its own, so writers never meet, even on a shared file system, and two
people's stores combine by putting their files together.
"""

import datetime
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from physassay.config import Entry
from physassay.errors import AssayError, shown
from physassay.models import spares
from physassay.records import (
    Call,
    Completion,
    Exchange,
    Message,
    Reply,
    SessionEnd,
    SetAside,
    Step,
    ToolUse,
)
from physassay.storage.files import digest, file_hash
from physassay.storage.lines import Reader, unique_name
from physassay.workspace import Workspace

Stored = Step | SessionEnd | SetAside
Kind = TypeVar("Kind", bound=Stored)
_KINDS: dict[str, type[Stored]] = {
    "turn": Reply,  # of an agent. Any other reply has no kind.
    "exchange": Exchange,
    "tool": ToolUse,
    "result": SessionEnd,
    "aside": SetAside,
}
_ASIDE, _AGAIN = ".aside", "+"  # added to a key


def settings(entry: Entry) -> dict[str, Any]:
    """All of an entry that can change a reply. Names, prices and keys cannot."""
    thinking = entry.thinking_budget and {"type": "enabled", "budget_tokens": entry.thinking_budget}
    chosen = {
        "model": entry.model,
        "reasoning_effort": entry.reasoning_effort,
        "thinking": thinking,
        "max_tokens": entry.max_tokens,
        "temperature": entry.temperature,
        "endpoint": entry.endpoint,
        "serve": entry.serve,
        "options": entry.options or None,
    }
    return {name: value for name, value in chosen.items() if value is not None}


def slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "_", name).strip("._")[:60] or "entry"


def label(name: str) -> str:
    """Stands for an entry in a path. Two names never share one."""
    return f"{slug(name)}-{digest(name, length=6)}"


class Store:
    """The replies for one model with one set of settings, and for an agent its steps too."""

    def __init__(
        self, workspace: Workspace, entry: Entry | dict[str, Any], agent: object = None
    ) -> None:
        """In place of an entry, it takes the settings that a store's records hold."""
        own = settings(entry) if isinstance(entry, Entry) else entry
        self.settings: dict[str, Any] = own | ({"agent": agent} if agent else {})
        self._steps: dict[str, dict[str, Step]] = defaultdict(dict)
        self.folder = workspace.responses / f"{slug(own['model'])}.{digest(self.settings)}"
        self.records: dict[str, Stored] = {}
        self._reader = Reader(self.folder, "reply")
        self.file = self.folder / f"{unique_name()}.jsonl"
        self._appender = spares.appender(workspace, self.file)

    @property
    def server(self) -> str:
        """Names an address from the environment, which is no part of a request's key."""
        follows = (
            self.settings["model"].startswith("openai/")
            and not {"endpoint", "serve"} & self.settings.keys()
        )
        return digest(follows and os.environ.get("OPENAI_BASE_URL"), length=8)

    def load(self) -> None:
        """Read what has been stored since the last call."""
        # If two people paid for one request, the earlier reply counts, whoever reads the store.
        for fields in self._reader.new():
            record = self._reader.typed(fields, _KINDS.get(fields.get("kind", ""), Reply))
            kept = self.records.get(record.key)
            if kept is None or (isinstance(kept, Call | SessionEnd) and kept.outcome == "timeout"):
                self._index(record)

    def _index(self, record: Stored) -> None:
        self.records[record.key] = record
        if isinstance(record, Reply | Exchange | ToolUse) and record.attempt:
            self._steps[record.attempt][record.key] = record

    def get(self, key: str, kind: type[Kind]) -> Kind | None:
        record = self.records.get(key)
        return record if isinstance(record, kind) else None

    @staticmethod
    def kind(record: Stored | None) -> str:
        return next((name for name, kind in _KINDS.items() if isinstance(record, kind)), "")

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [record for record in self.records.values() if isinstance(record, kind)]

    @property
    def reports_cost(self) -> bool:
        return any(isinstance(call, Call) and call.cost_usd for call in self.records.values())

    def steps(self, attempt: str) -> list[Step]:
        return list(self._steps[attempt].values())

    def calls(self, attempt: str) -> list[Call]:
        return [step for step in self.steps(attempt) if isinstance(step, Call)]

    def key(self, messages: list[Message], run: int) -> str:
        return self.current(digest(self.settings, messages, run, length=32))

    async def recall(self, messages: list[Message], run: int) -> Reply | None:
        """Answers a request as a caller does, but only with what is stored."""
        return self.get(self.key(messages, run), Reply)

    def current(self, key: str) -> str:
        """The key of what takes the place of anything under this key that was set aside."""
        while f"{key}{_ASIDE}" in self.records:
            key += _AGAIN
        return key

    def set_aside(self, key: str, reason: str) -> None:
        if self.current(key) == key:
            self.put(SetAside(f"{key}{_ASIDE}", key, reason, datetime.date.today().isoformat()))

    def reasons(self, key: str) -> list[str]:
        """Why each forerunner of this reply or attempt was set aside."""
        earlier = (key[:end] for end in range(len(key.rstrip(_AGAIN)), len(key)))
        found = (self.get(f"{name}{_ASIDE}", SetAside) for name in earlier)
        return [decision.reason for decision in found if decision]

    def reply(self, key: str, messages: list[Message], run: int, completion: Completion) -> Reply:
        """It holds the new messages and the key of the turn before, which give the request."""
        turn = max((i for i, m in enumerate(messages) if m["role"] == "assistant"), default=-1)
        chained = turn >= 0 and "agent" not in self.settings  # an agent's steps are in order
        return Reply(
            **msgspec.structs.asdict(completion),
            key=key,
            run=run,
            server=self.server,
            parent=self.key(messages[:turn], run) if chained else None,
            sent=[_without_files(message) for message in messages[turn + 1 :]],
        )

    def put(self, record: Stored) -> None:
        fields: dict[str, object] = {"key": record.key, "settings": self.settings}
        if "agent" in self.settings or isinstance(record, SetAside):
            fields["kind"] = self.kind(record)
        self._appender.append(fields | msgspec.to_builtins(record))
        self._index(record)

    def close(self) -> None:
        self._appender.close()


def _without_files(message: Message) -> Message:
    if isinstance(message["content"], str):
        return message
    blocks = [
        block if block["type"] == "text" else {"type": block["type"], "sha256": digest(block)}
        for block in message["content"]
    ]
    return {**message, "content": blocks}


def on_track(workspace: Workspace, entry: Entry, track: str) -> Store:
    return Store(workspace, entry) if track == "no-tools" else store_of(workspace, entry)


def named(workspace: Workspace, name: str) -> Store:
    """The store in a folder, whether or not any entry still has its settings."""
    if not (first := next(Reader(workspace.responses / name, "reply").new(), None)):
        raise AssayError(f"{shown(workspace.responses / name)}: holds no replies. Run `dvc pull`.")
    return Store(workspace, first["settings"])


def environment_file(name: str, workspace: Workspace) -> Path:
    for suffix in (".txt", ".yaml", ".yml"):
        if (path := workspace.root / "envs" / f"{name}{suffix}").is_file():
            return path
    raise AssayError(
        f"config.yaml: the environment `{name}` has no file. Write envs/{name}.txt (pip "
        f"requirements) or envs/{name}.yaml (conda)."
    )


def referee_store(workspace: Workspace, entry: Entry) -> Store:
    """Apart from the entry's attempts, since no table scores it."""
    return Store(workspace, entry, store_of(workspace, entry).settings["agent"] | {"referee": True})


def is_referees(settings: dict[str, Any]) -> bool:
    return "referee" in settings.get("agent", ())


def store_of(workspace: Workspace, entry: Entry) -> Store:
    chosen = ("command", "program", "mounts", "search", "allow_hosts", "variables")
    harness = entry.model_dump(mode="json", include=set(chosen), exclude_defaults=True)
    harness["harness"] = entry.harness_name
    if entry.environment:
        harness["environment"] = file_hash(environment_file(entry.environment, workspace))
    return Store(workspace, entry, harness)

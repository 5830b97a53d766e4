"""Runs all of one entry's conversations, and reports progress while it does."""

import asyncio
import contextlib
import datetime
import signal
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from physassay.config import Config
from physassay.errors import AssayError
from physassay.models import accounting, keys, throttle
from physassay.models.caller import Caller, limits_of
from physassay.models.prompting import Prompts
from physassay.models.protocols import Attempt, Conversation, Interview
from physassay.models.store import Store
from physassay.workspace import Workspace

PROGRESS_SECONDS = 10
TRACK = "no-tools"
Work = TypeVar("Work")


@dataclass(frozen=True)
class Queried:
    rows: list[dict[str, Any]]
    problem: str  # why some attempts have no reply, if any have none
    store: Path


def row(conversation: Conversation, attempt: Attempt, figures: dict[str, Any]) -> dict[str, Any]:
    where = {name: getattr(conversation, name) for name in ("family", "variant", "protocol", "run")}
    return {
        **where,
        "track": TRACK,
        "part": attempt.part,
        "outcome": attempt.outcome,
        "reason": attempt.records[-1]["finish_reason"]
        if attempt.records and attempt.outcome
        else "",
        "reply": "" if attempt.outcome else attempt.reply,
        "requests": [record["key"] for record in attempt.records],
        **dict.fromkeys(accounting.TOOL_CALLS, 0),
        **figures,
    }


def query(
    name: str,
    conversations: list[Conversation],
    media: dict[str, str],
    config: Config,
    workspace: Workspace,
) -> Queried:
    entry = config.selected()[name]
    store = Store(workspace, entry)
    with opened(store, workspace):
        store.load()
        _warn_of_another_server(name, store, workspace)
        with Caller(name, config, workspace, store, media) as caller:
            conduct = Interview(config, Prompts(workspace), caller.ask).conduct
            sizes = [len(conversation.parts) for conversation in conversations]
            workers = limits_of(entry, config).connections
            done = asyncio.run(conduct_all(conduct, conversations, sizes, caller, workers))
    rows = [
        row(conversation, attempt, accounting.usage(attempt.records, entry.prices))
        for conversation, attempts in zip(conversations, done, strict=True)
        for attempt in attempts
    ]
    return concluded(caller, rows)


def _warn_of_another_server(name: str, store: Store, workspace: Workspace) -> None:
    keys.load(workspace)
    if {record.get("server") for record in store.records.values()} - {None, store.server}:
        print(
            f"warning: stored replies of {name} came from another OPENAI_BASE_URL, and are reused. "
            "If that server runs another model, give this entry an `endpoint`.",
            file=sys.stderr,
        )


@contextlib.contextmanager
def opened(store: Store, workspace: Workspace) -> Iterator[None]:
    lock = workspace.scratch / "locks" / f"{store.folder.name}.store"
    with throttle.exclusive(lock), contextlib.closing(store):
        yield


def concluded(caller: Caller, rows: list[dict[str, Any]]) -> Queried:
    failed = [row for row in rows if row["outcome"] == "provider_error"]
    for row in failed:
        row["reason"] = "the call failed"
        if not row["requests"]:
            row |= dict.fromkeys(accounting.FIGURES)
    return Queried(rows, _problem(caller, len(failed), len(rows)), caller.store.folder)


def _problem(caller: Caller, missing: int, attempts: int) -> str:
    count = f"{missing} of {attempts} attempts are unfinished"
    if caller.stopped:
        return f"{caller.stopped} ({count}; every stored reply is kept.)"
    if not missing:
        return ""
    return (
        f"Entry {caller.name}: {caller.failures.total()} calls failed, so {count}. The commonest "
        f"cause is: {caller.failures.most_common(1)[0][0].rstrip('.')}. Run again to retry only "
        "those, or set allow_incomplete=true to tabulate without them."
    )


async def conduct_all(
    conduct: Callable[[Work], Awaitable[list[Attempt]]],
    items: list[Work],
    sizes: list[int],
    caller: Caller,
    count: int,
) -> list[list[Attempt]]:
    """Work through conversations or agent tasks, `count` at a time. `sizes` counts attempts."""
    done: dict[int, list[Attempt]] = {}
    waiting = enumerate(items)

    # Each worker finishes one before it starts another, so a stop wastes few calls.
    async def work() -> None:
        for index, item in waiting:
            done[index] = await conduct(item)

    progress = _Progress(caller, done, sum(sizes))
    reporter = asyncio.create_task(progress.report())
    workers = asyncio.gather(*(work() for _ in range(count)))
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, workers.cancel)
    try:
        await workers
    except asyncio.CancelledError:
        raise AssayError(
            f"Entry {caller.name} was interrupted. Every stored reply is kept."
        ) from None
    finally:
        reporter.cancel()
    if caller.calls:
        print(progress.line(), file=sys.stderr)
    return [done[index] for index in range(len(items))]


class _Progress:
    def __init__(self, caller: Caller, done: dict[int, list[Attempt]], total: int) -> None:
        self.caller, self.done, self.total = caller, done, total
        self.started, self._epoch = time.monotonic(), int(time.time())

    async def report(self) -> None:
        while True:
            # Less often as the hours go by.
            await asyncio.sleep(max(PROGRESS_SECONDS, (time.monotonic() - self.started) / 30))
            print(self.line(), file=sys.stderr, flush=True)

    def line(self) -> str:
        caller = self.caller
        attempts = [attempt for attempts in self.done.values() for attempt in attempts]
        failed = sum(attempt.outcome == "provider_error" for attempt in attempts)
        cost = "cost unknown" if caller.cost_usd is None else f"${caller.cost_usd:.2f} so far"
        # Attempts from the store take no time, so they say nothing about the pace.
        stored = sum(bool(a.records) and a.records[-1]["time"] < self._epoch for a in attempts)
        left = "time left unknown"
        if len(attempts) > stored:
            pace = (time.monotonic() - self.started) / (len(attempts) - stored)
            seconds = round(pace * (self.total - len(attempts)))
            left = f"{datetime.timedelta(seconds=seconds)} left"
        done = len(attempts) - failed
        return f"{caller.name}: {done}/{self.total} attempts done, {failed} failed, {cost}, {left}"

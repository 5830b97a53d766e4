"""Runs all of one entry's conversations, and reports progress while it does."""

import asyncio
import contextlib
import datetime
import signal
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from physassay.config import Config
from physassay.errors import AssayError
from physassay.models import accounting, throttle
from physassay.models.caller import Caller, limits_of
from physassay.models.prompting import Prompts
from physassay.models.protocols import Attempt, Conversation, Interview
from physassay.models.store import Store
from physassay.workspace import Workspace

PROGRESS_SECONDS = 10
TRACK = "no-tools"


@dataclass(frozen=True)
class Queried:
    rows: list[dict[str, Any]]
    problem: str  # why some attempts have no reply, if any have none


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
    lock = workspace.scratch / "locks" / f"{store.folder.name}.store"
    with throttle.exclusive(lock), contextlib.closing(store):
        store.load()
        with Caller(name, config, workspace, store, media) as caller:
            interview = Interview(config, Prompts(workspace), caller.ask)
            done = asyncio.run(_conduct_all(interview, caller, conversations))
    rows = [
        row(conversation, attempt, accounting.usage(attempt.records, entry.prices))
        for conversation, attempts in zip(conversations, done, strict=True)
        for attempt in attempts
    ]
    for failed in (r for r in rows if r["outcome"] == "provider_error"):
        failed["reason"] = "the call failed"
        if not failed["requests"]:
            failed |= dict.fromkeys(accounting.FIGURES)
    return Queried(
        rows, _problem(caller, sum(r["outcome"] == "provider_error" for r in rows), len(rows))
    )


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


async def _conduct_all(
    interview: Interview, caller: Caller, conversations: list[Conversation]
) -> list[list[Attempt]]:
    done: dict[int, list[Attempt]] = {}
    waiting: Iterator[tuple[int, Conversation]] = enumerate(conversations)

    # Each worker finishes a conversation before it starts another, so a stop wastes few calls.
    async def work() -> None:
        for index, conversation in waiting:
            done[index] = await interview.conduct(conversation)

    progress = _Progress(caller, done, conversations)
    reporter = asyncio.create_task(progress.report())
    workers = asyncio.gather(
        *(work() for _ in range(limits_of(caller.entry, caller.config).connections))
    )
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
    return [done[index] for index in range(len(conversations))]


class _Progress:
    def __init__(
        self, caller: Caller, done: dict[int, list[Attempt]], conversations: list[Conversation]
    ) -> None:
        self.caller, self.done = caller, done
        self.total = sum(len(conversation.parts) for conversation in conversations)
        self.started = time.monotonic()

    async def report(self) -> None:
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            print(self.line(), file=sys.stderr, flush=True)

    def line(self) -> str:
        caller = self.caller
        attempts = [attempt for attempts in self.done.values() for attempt in attempts]
        failed = sum(attempt.outcome == "provider_error" for attempt in attempts)
        cost = "cost unknown" if caller.cost_usd is None else f"${caller.cost_usd:.2f} so far"
        # By the pace of real calls, since replies from the store take no time.
        left = "time left unknown"
        if caller.calls:
            pace = (time.monotonic() - self.started) / caller.calls
            seconds = round(pace * (self.total - len(attempts)) * caller.config.steps)
            left = f"{datetime.timedelta(seconds=seconds)} left"
        done = len(attempts) - failed
        return f"{caller.name}: {done}/{self.total} attempts done, {failed} failed, {cost}, {left}"

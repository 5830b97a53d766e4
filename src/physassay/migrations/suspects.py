"""Finds what the first release stored as a model's failure, after a fault that was not its own."""

import re
from typing import Any, Protocol

_FULL_DISK = re.compile("No space left on device|Disk quota exceeded")
_PROVIDER_ERROR = re.compile(r"API Error: \d{3}|usage limits|RESOURCE_EXHAUSTED|turn\.failed")


class CallReader(Protocol):
    """How today's calls are read, as the module `models.readings` does it."""

    def outcome_of(self, reason: str, /) -> object: ...

    def of_exchange(self, exchange: Any, /) -> Any: ...


def _is_broken(reply: Any, readings: CallReader) -> bool:
    if reply.outcome or reply.message.get("tool_calls"):
        return False
    empty = not reply.message.get("content") and "gemini" in (reply.served_by or "")
    return empty or readings.outcome_of(reply.finish_reason) is None


def is_suspect(store: Any, key: str, readings: CallReader) -> bool:
    """`key` is that of a reply in the `Store`, or of an agent's attempt."""
    record = store.records.get(key)
    if (kind := store.kind(record)) != "result":
        return kind == "turn" and _is_broken(record, readings)
    if record.harness_version is not None or record.outcome or any(record.outputs.values()):
        return False
    steps = store.steps(key)
    said = [record.log, *(step.result.text for step in steps if store.kind(step) == "tool")]
    if any(map(_FULL_DISK.search, said)) or _PROVIDER_ERROR.search(record.log):
        return True
    last = steps[-1] if steps else None
    if store.kind(last) == "exchange":
        return bool(readings.of_exchange(last).fault) or record.status != 0
    return store.kind(last) == "turn" and _is_broken(last, readings)

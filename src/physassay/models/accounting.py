"""Tokens and money. An unknown figure is None, and makes any total that includes it unknown."""

import json
import os
from collections.abc import Iterable
from typing import Any

from physassay.config import Prices
from physassay.models.store import Appender, Record, parse_line, unique_name
from physassay.workspace import Workspace

TOKENS = ("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens")
CHARACTERS_PER_TOKEN = 4
TOOL_KINDS = ("shell", "python", "image", "search", "fetch", "submit", "other")
TOOL_CALLS = tuple(f"{kind}_calls" for kind in TOOL_KINDS)
FIGURES = (*TOKENS, "seconds", "cost_usd", *TOOL_CALLS)


def total(values: Iterable[Any]) -> Any:
    listed = list(values)
    return None if None in listed else sum(listed)


def cost(record: Record, prices: Prices | None) -> float | None:
    """The entry's own prices apply to old replies too. Otherwise it is the cost at the time."""
    if prices is None or record["input_tokens"] is None:
        recorded: float | None = record["cost_usd"]
        return recorded
    cached = record["cached_tokens"] or 0
    cached_price = prices.input if prices.cached_input is None else prices.cached_input
    fresh = (record["input_tokens"] - cached) * prices.input
    return float(fresh + cached * cached_price + record["output_tokens"] * prices.output) / 1e6


def assumed(request: Any, reply: Any) -> Record:
    """Token counts from the length of the text, for a provider that reports none."""
    read, written = (len(json.dumps(text)) // CHARACTERS_PER_TOKEN for text in (request, reply))
    return {"input_tokens": read, "output_tokens": written, "cached_tokens": 0}


def usage(records: list[Record], prices: Prices | None) -> dict[str, Any]:
    figures = {name: total(record[name] for record in records) for name in (*TOKENS, "seconds")}
    return figures | {"cost_usd": total(cost(record, prices) for record in records)}


class Spending:
    """What all jobs have ever spent in this workspace, read afresh before each call.

    Each job notes its costs in a small file, so that nobody rereads the replies to add them up.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.responses / "spending"
        self._appender = Appender(self._folder / f"{unique_name()}.jsonl")
        self._read: dict[str, int] = {}
        self._total = 0.0

    def add(self, key: str, amount: float) -> None:
        self._appender.append({"key": key, "cost_usd": amount})

    def total(self) -> float:
        for file in os.scandir(self._folder) if self._folder.is_dir() else ():
            done = self._read.get(file.name, 0)
            if file.name.endswith(".jsonl") and file.stat().st_size > done:
                path = self._folder / file.name
                with path.open("rb") as stream:
                    stream.seek(done)
                    lines = [line for line in stream if line.endswith(b"\n")]
                records = filter(None, (parse_line(line, path) for line in lines))
                self._total += sum(record["cost_usd"] for record in records)
                self._read[file.name] = done + sum(map(len, lines))
        return self._total

    def close(self) -> None:
        self._appender.close()

"""The files in results/work/ that jobs hand on. Each begins with what it is made from."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from physassay.errors import AssayError, shown
from physassay.storage.files import write_bytes
from physassay.storage.lines import Content, encoded, parsed


class Header(msgspec.Struct, frozen=True):
    key: str  # a hash of all that the file depends on, or empty if it serves for one run only
    selection: str  # a hash of the families and entries of its run
    overrides: dict[str, Any]  # that run's --config
    inputs: list[str] = []  # the keys of the files that it is made from


def write_derived(path: Path, header: Header, records: Iterable[object]) -> None:
    write_bytes(path, map(encoded, itertools.chain([header], records)))


def header_of(path: Path) -> Header | None:
    try:
        with path.open("rb") as stream:
            return parsed(stream.readline(), Header)
    except (OSError, ValueError):
        return None


def read_derived(path: Path, content: type[Content]) -> Iterator[Content]:
    try:
        with path.open("rb") as stream:
            stream.readline()
            yield from (parsed(line, content) for line in stream)
    except (OSError, ValueError):
        raise AssayError(
            f"{shown(path)}: missing or damaged. Delete results/ and run the workflow again."
        ) from None

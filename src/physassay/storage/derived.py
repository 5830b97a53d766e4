"""The files in results/work/ that jobs hand on.

The first line says what the file is made from, and the second where each family's block of lines
lies. So a command about one family reads no other, and a job sees which families have changed.
"""

import contextlib
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from physassay.errors import AssayError, shown
from physassay.storage.files import write_bytes
from physassay.storage.lines import Content, encoded, parsed


class Header(msgspec.Struct, frozen=True):
    key: str  # a hash of all that the file depends on, or empty if it serves for one run only
    selection: str  # a hash of the families and entries of its run
    overrides: dict[str, Any]  # that run's --config
    inputs: list[str] = []  # the keys of the files that it is made from


class Block(NamedTuple):
    """One family's lines."""

    key: str  # it changes whenever they do
    lines: bytes


class _Extent(NamedTuple):
    key: str
    start: int
    size: int


def write_blocks(path: Path, header: Header, blocks: Mapping[str, Block]) -> None:
    extents, start = {}, 0
    for family, (key, lines) in blocks.items():
        extents[family] = _Extent(key, start, len(lines))
        start += len(lines)
    write_bytes(path, [encoded(header), encoded(extents), *(b.lines for b in blocks.values())])


def write_derived(path: Path, header: Header, records: Iterable[object]) -> None:
    """The records are grouped by their `family`, if they have one."""
    grouped = defaultdict(list)
    for record in records:
        grouped[getattr(record, "family", "")].append(encoded(record))
    joined = ((family, b"".join(lines)) for family, lines in grouped.items())
    blocks = {family: Block(hashlib.sha256(own).hexdigest()[:16], own) for family, own in joined}
    write_blocks(path, header, blocks)


def header_of(path: Path) -> Header | None:
    try:
        with path.open("rb") as stream:
            return parsed(stream.readline(), Header)
    except (OSError, ValueError):
        return None


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError):
        raise AssayError(
            f"{shown(path)}: missing or damaged. Delete results/ and run the workflow again."
        ) from None


class Derived:
    """An open file. It goes on showing the same blocks if a job replaces it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with _reading(path), contextlib.ExitStack() as opened:
            self._stream = opened.enter_context(path.open("rb"))
            self._stream.readline()
            self._extents = parsed(self._stream.readline(), dict[str, _Extent])
            self._start = self._stream.tell()
            opened.pop_all()
        self.keys = {family: extent.key for family, extent in self._extents.items()}

    def close(self) -> None:
        self._stream.close()

    def lines(self, family: str) -> bytes:
        _, start, size = self._extents.get(family, ("", 0, 0))
        with _reading(self._path):
            self._stream.seek(self._start + start)
            if len(found := self._stream.read(size)) < size:
                raise ValueError("truncated")
        return found

    def records(self, family: str, content: type[Content]) -> list[Content]:
        with _reading(self._path):
            return [parsed(line, content) for line in self.lines(family).split(b"\n")[:-1]]


def read_derived(
    path: Path, content: type[Content], family: str | None = None
) -> Iterator[Content]:
    """The records of one family, or of all."""
    with contextlib.closing(Derived(path)) as file:
        for name in file.keys if family is None else [family]:
            yield from file.records(name, content)

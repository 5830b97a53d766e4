"""Keeps each family's graded attempts, so that a run grades only the families that have changed.

A block holds a line of verdicts, a line with the rows of attempts.csv and items.csv, and the graded
attempts. The cache is derived, and safe to delete.
"""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from physassay.errors import AssayError
from physassay.grading import Verdict
from physassay.records import Graded, Record
from physassay.scoring.attempts import COLUMNS, ITEM_COLUMNS, cells, item_rows
from physassay.storage.derived import Block, Derived, Header, write_blocks
from physassay.storage.lines import encoded, parsed
from physassay.storage.spreadsheet import csv_text

Board = tuple[str, str]  # benchmark and split


class _Rows(Record, frozen=True):
    stand_ins: list[tuple[str, Board]]
    verdicts: int
    by_source: dict[int, str]
    items: str = ""


class Outputs(NamedTuple):
    graded: dict[str, Block]  # by family
    attempts: Iterator[bytes]  # attempts.csv
    items: list[bytes]  # items.csv
    verdicts: int


class GradeCache:
    """An erratum changes the gold_version of every row, so a stand-in is kept in its place."""

    def __init__(self, path: Path, keys: Mapping[str, str], versions: Mapping[Board, str]) -> None:
        """`keys` has a hash of all that each family's outcomes depend on."""
        self._path, self._keys, self._versions = path, keys, versions
        # Random, so that no reply can hold one.
        self.stand_ins = {board: os.urandom(12).hex() for board in versions}
        self._blocks: dict[str, Block] = {}
        with contextlib.suppress(AssayError), contextlib.closing(Derived(path)) as kept:
            self._blocks = {f: Block(kept.keys.get(f, ""), kept.lines(f)) for f in keys}

    def is_current(self, family: str) -> bool:
        return family in self._blocks and self._blocks[family].key == self._keys[family]

    def verdicts(self, family: str) -> dict[str, Verdict]:
        """Those that the family had, of which most outlive a new reply or review."""
        try:
            return parsed(self._blocks[family].lines.partition(b"\n")[0], dict[str, Verdict])
        except (KeyError, ValueError):
            return {}

    def put(
        self,
        family: str,
        attempts: Iterable[Graded],
        verdicts: Mapping[str, Verdict],
        lasting: bool,
    ) -> None:
        lines, rows, boards, read = [], defaultdict(list), set[Board](), cells(COLUMNS)
        items = []
        for attempt in attempts:
            items += item_rows(attempt)
            lines.append(encoded(attempt))
            rows[attempt.source].append(read(attempt))
            boards.add((attempt.benchmark, attempt.split))
        stand_ins = [(self.stand_ins[board], board) for board in boards]
        by_source = {source: csv_text(own) for source, own in rows.items()}
        table = _Rows(stand_ins, len(verdicts), by_source, csv_text(items))
        block = b"".join([encoded(verdicts), encoded(table), *lines])
        self._blocks[family] = Block(self._keys[family] if lasting else "", block)

    def save(self) -> None:
        write_blocks(self._path, Header("", "", {}), self._blocks)

    def outputs(self) -> Outputs:
        items = [csv_text([ITEM_COLUMNS]).encode()]
        graded, rows, verdicts = {}, defaultdict(list), 0
        for family in self._keys:
            key, block = self._blocks.pop(family)
            _, line, attempts = block.split(b"\n", 2)
            table = parsed(line, _Rows)
            verdicts += table.verdicts
            items.append(table.items.encode(errors="backslashreplace"))
            graded[family] = Block(key, self._versioned(attempts, table))
            for source, text in table.by_source.items():
                rows[source].append(self._versioned(text.encode(errors="backslashreplace"), table))
        rows[-1] = [csv_text([COLUMNS]).encode()]
        ordered = (text for source in sorted(rows) for text in rows[source])
        return Outputs(graded, ordered, items, verdicts)

    def _versioned(self, text: bytes, table: _Rows) -> bytes:
        for stand_in, board in table.stand_ins:
            text = text.replace(stand_in.encode(), self._versions[board].encode())
        return text

"""DataFrames whose cells are Python's own objects.

With pandas' types, a count beside an unknown would print as 1.0, and a sum would take unknown as 0.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from pandas import DataFrame

from physassay.storage.files import read_bytes, write_text
from physassay.tables.columns import rounded_cell

Content = TypeVar("Content")


def frame(rows: Iterable[Iterable[object]], columns: Sequence[str]) -> DataFrame:
    return DataFrame(list(map(tuple, rows)), columns=list(columns), dtype=object)


def plain(table: DataFrame) -> DataFrame:
    """Undo what pandas has inferred, with None for each unknown cell."""
    return table.astype(object).where(table.notna(), None).reset_index(drop=True)


def groups(table: DataFrame, by: Sequence[str]) -> Iterator[tuple[tuple[Any, ...], DataFrame]]:
    """In the order in which they first appear. With no columns, all rows are one group."""
    if by:
        yield from table.groupby(list(by), sort=False, dropna=False)
    elif len(table):
        yield (), table


def rows(table: DataFrame) -> Iterator[Any]:
    return iter(table.itertuples(index=False))


def rounded(table: DataFrame) -> DataFrame:
    names = list(table.columns)
    return frame((map(rounded_cell, names, row) for row in rows(plain(table))), names)


def save(path: Path, record: object) -> None:
    """For a later job. The record may hold DataFrames."""
    data = msgspec.to_builtins(record, enc_hook=lambda table: plain(table).to_dict("list"))
    write_text(path, json.dumps(data))


def load(path: Path, content: type[Content]) -> Content:
    data = json.loads(read_bytes(path))
    return msgspec.convert(data, content, dec_hook=lambda _, cells: DataFrame(cells, dtype=object))

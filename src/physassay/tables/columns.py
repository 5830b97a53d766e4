"""Lists of records as tables. The leaderboard needs no more, so its job does not load pandas."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, astuple

from physassay.storage.spreadsheet import write_csv

DIGITS = 6
Row = TypeVar("Row", bound=Struct)


def rounded_cell(name: str, value: object) -> object:
    """A p-value keeps its significant digits, however small it is."""
    if not isinstance(value, float):
        return value
    return float(f"{value:.{DIGITS}g}") if name[:2] == "p_" else round(value, DIGITS) + 0.0


def rounded(row: Row) -> Row:
    return type(row)(**{name: rounded_cell(name, value) for name, value in asdict(row).items()})


def groups(rows: Iterable[Row], by: Sequence[str]) -> dict[Any, list[Row]]:
    """In the order in which they first appear."""
    found, read = defaultdict(list), operator.attrgetter(*by)
    for row in rows:
        found[read(row)].append(row)
    return found


def column(rows: Iterable[Struct], name: str) -> list[Any]:
    return list(map(operator.attrgetter(name), rows))


def by_name(rows: Sequence[Row], kind: type[Row]) -> dict[str, list[Any]]:
    """The form in which `frames.load` reads a DataFrame."""
    return {name: column(rows, name) for name in kind.__struct_fields__}


def write(path: Path, rows: Iterable[Row], kind: type[Row], until: str = "") -> None:
    """The fields from `until` on are left out."""
    names = kind.__struct_fields__
    end = names.index(until) if until else len(names)
    write_csv(path, names[:end], (astuple(row)[:end] for row in rows))

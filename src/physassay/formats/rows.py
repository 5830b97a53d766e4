"""Reads a table as rows of named cells, from CSV, JSON, JSON Lines, Parquet or a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from physassay.errors import AssayError, shown
from physassay.storage.files import read_bytes, read_text, require_size

MAX_BYTES = 500 << 20
Row = dict[str, Any]
Rows = Iterator[tuple[int, Row]]  # each with its line, or its number where there are no lines
Fits = Callable[[Collection[str]], bool]  # whether these names are those of the header
_TITLE_ROWS = 20
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")


def column(name: object) -> str:
    """Case, spaces and punctuation make no difference to a column's name."""
    return re.sub(r"\W+", "_", str(name).strip(" \ufeff\xa0").lower())


def _named(row: Row) -> Row:
    return {column(name): value for name, value in row.items()}


def read(path: Path, fits: Fits, wanted: str) -> Rows:
    """`wanted` names the columns that the header needs, for a message."""
    start = b""
    if path.is_file():
        require_size(path, path.stat().st_size, MAX_BYTES)
        with path.open("rb") as stream:
            start = stream.read(4)
    if start in (b"PK\x03\x04", b"PAR1"):
        tables = _sheets(path) if start.startswith(b"PK") else [_parquet(path)]
    elif start == b"\xd0\xcf\x11\xe0":
        raise AssayError(f"{shown(path)}: an old or protected Excel file. Save it as .xlsx or CSV.")
    else:
        text = read_text(path, MAX_BYTES)
        if "\0" in text[:1000]:
            raise AssayError(f"{shown(path)}: not a text file. Save it as CSV, in UTF-8.")
        if re.match(r"\s*(?:\{|\[\s*[\[\]{])", text):
            return _json(path, text, fits)
        tables = [_csv(path, text, mark) for mark in ",;\t|"]
    seen: list[str] = []
    for table in tables:
        for number, (line, header) in enumerate(table):  # a title may come first
            if fits(list(map(column, header))):
                return _body(path, line, header, table)
            if number == 0:
                seen = max(seen, [str(name) for name in header if name], key=len)
            if number >= _TITLE_ROWS:
                break
    found = f" Its first row has: {', '.join(seen)[:200]}." if seen else ""
    raise AssayError(f"{shown(path)}: has no header with the columns {wanted}. Add one.{found}")


def _body(
    path: Path, above: int, header: list[Any], table: Iterable[tuple[int, list[Any]]]
) -> Rows:
    names = [column(name) for name in header if str(name or "").strip()]
    if twice := [name for name in names if names.count(name) > 1]:
        raise AssayError(f"{shown(path)}:{above}: two columns are named `{twice[0]}`. Keep one.")
    for line, cells in table:
        filled = [cell is not None and bool(str(cell).strip()) for cell in cells]
        if any(filled[len(header) :]):
            raise AssayError(
                f"{shown(path)}:{line}: not valid CSV (it has more cells than the header). "
                "Quote any cell with the separator in it."
            )
        if any(filled) and cells != header:
            yield line, _named(dict(zip(header, cells + [""] * len(header), strict=False)))


def _csv(path: Path, text: str, mark: str) -> Iterator[tuple[int, list[Any]]]:
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True, strict=True)
    line, fitted = 1, False
    try:
        for cells in reader:
            yield line, cells if mark == "," else list(map(_with_decimal_point, cells))
            line, fitted = reader.line_num + 1, fitted or len(cells) > 1
    except csv.Error as error:
        if fitted:  # otherwise another separator may suit it
            raise AssayError(
                f"{shown(path)}:{line}: not valid CSV ({error}). "
                f"Quote any cell with `{mark}` in it."
            ) from None


def _with_decimal_point(cell: str) -> str:
    return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell.strip()) else cell


def _sheets(path: Path) -> list[Iterator[tuple[int, list[Any]]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path, MAX_BYTES)))
        sheets = [book.get_sheet_by_name(name).to_python(False) for name in book.sheet_names]
    except CalamineError as error:
        raise AssayError(f"{shown(path)}: not a spreadsheet ({error}). Save it as CSV.") from None
    return [enumerate(([_cell(cell) for cell in row] for row in sheet), 1) for sheet in sheets]


def _cell(value: object) -> object:
    """A spreadsheet holds every number as a float, and shows 15 digits of it."""
    return f"{value:.15g}" if isinstance(value, float) else value


def _parquet(path: Path) -> Iterator[tuple[int, list[Any]]]:
    import pyarrow  # type: ignore[import-untyped]
    import pyarrow.parquet  # type: ignore[import-untyped]

    try:
        table = pyarrow.parquet.read_table(path)
    except (pyarrow.ArrowException, OSError) as error:
        raise AssayError(f"{shown(path)}: not a Parquet file ({error}). Save it again.") from None
    yield 0, table.column_names
    for number, row in enumerate(table.to_pylist(), 1):
        yield number, [None if cell != cell else cell for cell in row.values()]  # NaN is empty


def _json(path: Path, text: str, fits: Fits) -> Rows:
    # A number keeps its own digits.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
    position, line = 0, 1
    while start := re.compile(r"[^\s\ufeff]").search(text, position):
        line += text.count("\n", position, start.start())
        try:
            value, position = decoder.raw_decode(text, start.start())
            whole = line == 1 and not text[position:].strip()
            for number, row in enumerate(_records(value, fits) if whole else [value], 1):
                yield number if whole else line, _named(row)
        except (ValueError, AttributeError, RecursionError):
            raise AssayError(
                f"{shown(path)}:{line}: not a JSON object. Write one on each line, or a list."
            ) from None
        line += text.count("\n", start.start(), position)


def _records(value: Any, fits: Fits) -> list[Any]:
    """The rows of a whole document, in the layouts that pandas and dataset libraries write."""
    if not isinstance(value, dict):
        return list(value)
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    cells = list(value.values())
    if fits(list(map(column, value))):
        if not all(isinstance(cell, list | dict) for cell in cells):
            return [value]
        columns = (cell.values() if isinstance(cell, dict) else cell for cell in cells)
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    lists = [
        cell for cell in cells if isinstance(cell, list) and cell and isinstance(cell[0], dict)
    ]
    if lists:
        return [row for rows in lists for row in rows]
    keyed = all(isinstance(cell, dict) for cell in cells)
    return [{"id": key} | cell for key, cell in value.items()] if keyed else [value]

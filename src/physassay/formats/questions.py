"""Imports a table of questions and answers as fixed problems, and works out each answer's kind."""

import datetime
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from physassay.errors import AssayError, shown
from physassay.formats import rows
from physassay.formats.installation import Incoming, slug
from physassay.formats.rows import Row, column
from physassay.grading import choices
from physassay.grading.formulas import value_of
from physassay.grading.kinds import KINDS
from physassay.grading.kinds.number import in_one_unit, quantity
from physassay.grading.quantities import split, units_of
from physassay.notation import statements
from physassay.notation.number_syntax import without_units
from physassay.storage.files import MAX_TEXT, digest
from physassay.values.tree import Tree, heads, symbols_of

_OPTION = re.compile(r"(?:\A|[\s(*{])([A-Ja-j])[).:]")
_EMPTY = ("", "nan", "n/a", "none", "null", "-", "?")


@dataclass(frozen=True)
class Columns:
    question: str
    answer: str
    id: str | None
    unit: str | None


@dataclass
class QuestionTable:
    problems: list[Incoming]
    kinds: list[str]  # of each problem, in a user's words
    refused: list[str]  # each names its row


def read(path: Path, benchmark: str, columns: Columns, rtol: str) -> QuestionTable:
    needed = [name for name in vars(columns).values() if name]
    wanted = " and ".join(f"`{name}`" for name in needed)
    table, lines = QuestionTable([], [], []), dict[str, int]()
    for line, row in rows.read(path, lambda names: {*map(column, needed)} <= {*names}, wanted):
        try:
            item, kind = _problem(row, path, benchmark, columns, rtol)
            if (first := lines.setdefault(item.id, line)) != line:
                same = "its id" if columns.id else "its question"
                raise ValueError(f"{same} is that of row {first} too")
        except ValueError as error:
            name = f" ({_text(row, columns.id)[:40]})" if columns.id else ""
            table.refused.append(f"{shown(path)}:{line}{name}: {error}")
            continue
        table.problems.append(item)
        table.kinds.append(kind)
    if not table.problems:
        cause = f"no row can be taken. The first is {table.refused[0]}" if table.refused else ""
        raise AssayError(f"{shown(path)}: {cause or 'holds no rows'}. Check the columns {wanted}.")
    return table


def _text(row: Row, name: str | None) -> str:
    value = row.get(column(name)) if name else None
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        raise ValueError(f"a spreadsheet has made a date of `{name}`. Format that column as text")
    if isinstance(value, list):
        items = [_text({"item": item}, "item").strip("$") for item in value]
        return items[0] if len(items) == 1 else ", ".join(items)
    return "" if value is None else str(value).strip()


def _problem(
    row: Row, path: Path, benchmark: str, columns: Columns, rtol: str
) -> tuple[Incoming, str]:
    question, answer = _text(row, columns.question), _text(row, columns.answer)
    answer = re.sub(r"^'(?=[-+=@])", "", answer)  # a spreadsheet's guard against formulas
    for name, text in ((columns.question, question), (columns.answer, answer)):
        if text.lower() in _EMPTY or re.fullmatch(r"#[A-Z0/]+[!?]|#N/A", text):
            raise ValueError(f"`{name}` is empty, or holds a spreadsheet's error")
    if len(question.encode(errors="replace")) > MAX_TEXT // 2:
        raise ValueError(f"the question is larger than {MAX_TEXT >> 11} kB")
    # With no ids, a problem keeps its name when rows are added or the answer is corrected.
    identity = _text(row, columns.id) if columns.id else digest(question, length=8)
    if not identity:
        raise ValueError(f"`{columns.id}` is empty")
    part, kind = _part(question, answer, _text(row, columns.unit))
    part = {"level": "challenge", **part, "question": question, "source_id": identity}
    problem = {
        "title": f"{benchmark} {identity}"[:200],
        "benchmark": benchmark,
        "fields": ["imported"],
        "imported": {"source": "questions", "ids": [identity], "unmet": []},
        "parts": {"challenge": part | ({"rtol": rtol} if KINDS[part["kind"]].inexact else {})},
    }
    name = slug(identity) if identity.isascii() and slug(identity) else digest(identity, length=8)
    return Incoming(f"{benchmark}-{name}", path, problem), kind


def _part(question: str, answer: str, unit: str) -> tuple[dict[str, Any], str]:
    offered = {letter.upper() for letter in _OPTION.findall(question)}
    if (choice := choices.letters(answer)) and {*choice[1], "A", "B"} <= offered:
        return {"kind": "choice", "answer": choice[1]}, "choice"
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}|[-+]?\d+,\d+", answer):
        raise ValueError(f"the comma in `{answer}` may be a decimal point. Write it without")
    unit = "" if unit.lower() in (*_EMPTY, "1", "dimensionless") else " ".join(unit.split())
    given = {"unit": unit} if unit.strip("$ ") else {}
    try:
        formula: Tree | ValueError = statements.parse(answer, [])
    except ValueError as error:
        formula = error
    for text in (
        (answer, f"[{answer.strip('$')}]") if "," in answer and "=" not in answer else (answer,)
    ):
        if (number := _number(text, formula)) is not None:
            in_one_unit(number, given.get("unit", ""), ())
            single = "quantity" if given or any(units_of(number)) else "number"
            kind = "list" if split(number)[0][0] in ("List", "Matrix") else single
            return {"kind": "number", "answer": text, **given}, kind
    if isinstance(formula, ValueError):
        raise ValueError(f"the answer is no number or formula: {formula}")
    return {"kind": "formula", "answer": answer, **given}, "formula"


def _number(text: str, formula: Tree | ValueError) -> Tree | None:
    """The answer as a number, unless it is a relation or its letters are more likely symbols."""
    try:
        number = quantity(text)
    except ValueError:
        return None
    if re.search("[-+=].*[=≈]", text) and without_units(number)[0] != "List":
        return None  # more than a name stands before the value
    if isinstance(formula, ValueError):
        return number
    value = value_of(formula)
    spaced = re.search(r"\d(?:\}|\s|\\[, ])+(?:[a-zA-Zμ°Å]{2,}|[a-zA-Z]\W*/|[a-zA-Z]\Z)", text)
    plain_unit = any(units_of(number)) and spaced and not re.search(r"frac|sqrt|pi", text)
    related = heads(value) & {"Chain", "Greater", "Interval", "Qualified"}
    return None if related or (symbols_of(value) and not plain_unit) else number

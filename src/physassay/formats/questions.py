"""Imports a table of questions and answers as fixed problems, and works out each answer's kind."""

import ast
import contextlib
import datetime
import json
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from physassay.corpus import item_lines, parts
from physassay.corpus.family import Corpus
from physassay.corpus.schema import ITEMS, Part
from physassay.errors import AssayError, shown, warn
from physassay.formats import rows
from physassay.formats.installation import Incoming, slug
from physassay.formats.rows import Row, column
from physassay.grading import Limits, Question, choices, items
from physassay.grading.grader import own_grader
from physassay.grading.question import ItemQuestion
from physassay.grading.results import read_key
from physassay.migrations import typed_gold
from physassay.storage.files import MAX_TEXT, digest

_OPTION = re.compile(r"(?:\A|[\s(*{])([A-Ja-j])[).:]")
_EMPTY = ("", "nan", "n/a", "none", "null", "-", "?")
_QUOTED = re.compile(r""" "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' """, re.VERBOSE | re.DOTALL)
_PART = "challenge"


@dataclass(frozen=True)
class Columns:
    question: str
    answer: str
    id: str | None
    unit: str | None


@dataclass
class QuestionTable:
    problems: list[Incoming] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)  # of each problem, in a user's words
    refused: list[str] = field(default_factory=list)  # each names its row
    items: int = 0
    unread: int = 0  # items that are prose, or cannot be read


def read(path: Path, benchmark: str, columns: Columns, rtol: str | None) -> QuestionTable:
    needed = [name for name in vars(columns).values() if name]
    wanted = " and ".join(f"`{name}`" for name in needed)
    table, lines = QuestionTable(), dict[str, int]()
    for line, row in rows.read(path, lambda names: {*map(column, needed)} <= {*names}, wanted):
        try:
            identity, key = _read_row(row, columns, rtol)
            problem = _problem(path, benchmark, identity, key.part)
            if (first := lines.setdefault(problem.id, line)) != line:
                same = "its id" if columns.id else "its question"
                raise ValueError(f"{same} is that of row {first} too")
        except ValueError as error:
            name = f" ({_text(row, columns.id)[:40]})" if columns.id else ""
            table.refused.append(f"{shown(path)}:{line}{name}: {error}")
            continue
        table.problems.append(problem)
        table.kinds.append(key.kind)
        table.items += len(key.items)
        table.unread += sum(item.question is None for item in key.items)
    if not table.problems:
        cause = f"no row can be taken. The first is {table.refused[0]}" if table.refused else ""
        raise AssayError(f"{shown(path)}: {cause or 'holds no rows'}. Check the columns {wanted}.")
    return table


class _Key(NamedTuple):
    part: dict[str, Any]  # the keys of problem.yaml
    kind: str  # in a user's words
    items: tuple[ItemQuestion, ...] = ()


def _text(row: Row, name: str | None) -> str:
    return _cell(row.get(column(name)) if name else None, name)


def _cell(value: object, name: str | None) -> str:
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        raise ValueError(f"a spreadsheet has made a date of `{name}`. Format that column as text")
    if isinstance(value, list):
        return ", ".join(_cell(item, name).strip("$") for item in value)
    return "" if value is None else str(value).strip()


def _listed(cell: str) -> list[str] | None:
    """The texts in a list as JSON, Python or NumPy writes it. `[1, 2]` is one answer."""
    quoted = _QUOTED.findall(cell)
    if not re.fullmatch(r"\[[\s,]*\]", _QUOTED.sub("", cell)):
        return None
    if not re.search(r"\\\\|\\u[0-9a-f]{4}", cell):  # TeX that nobody has escaped, as in \frac
        return [text[1:-1] for text in quoted]
    with warnings.catch_warnings(action="error"), contextlib.suppress(SyntaxError, ValueError):
        return [json.loads(t) if t[0] == '"' else ast.literal_eval(t) for t in quoted]
    return [text[1:-1] for text in quoted]


def _answer(row: Row, name: str) -> str | list[str]:
    """One text, or the entries of a list."""
    value = row.get(column(name))
    # A spreadsheet guards against formulas with an apostrophe.
    text = re.sub(r"^'(?=[-+=@])", "", _cell(value, name))
    if (listed := value if isinstance(value, list) else _listed(text)) is None:
        return text
    return [entry for entry in (_cell(own, name) for own in listed) if entry.strip("$ ")]


def _read_row(row: Row, columns: Columns, rtol: str | None) -> tuple[str, _Key]:
    question, answer = _text(row, columns.question), _answer(row, columns.answer)
    for name, text in ((columns.question, question), (columns.answer, _cell(answer, None))):
        if text.lower() in _EMPTY or re.fullmatch(r"#[A-Z0/]+[!?]|#N/A", text):
            raise ValueError(f"`{name}` is empty, or holds a spreadsheet's error")
    if len(f"{question}{answer}".encode(errors="replace")) > MAX_TEXT // 2:
        raise ValueError(f"the question is larger than {MAX_TEXT >> 11} kB")
    # With no ids, a problem keeps its name when rows are added or the answer is corrected.
    identity = _text(row, columns.id) if columns.id else digest(question, length=8)
    if not identity:
        raise ValueError(f"`{columns.id}` is empty")
    key = _key(question, answer, _text(row, columns.unit), rtol)
    part = {"level": "challenge", **key.part, "question": question, "source_id": identity}
    return identity, key._replace(part=part)


def _problem(path: Path, benchmark: str, identity: str, part: dict[str, Any]) -> Incoming:
    problem = {
        "title": f"{benchmark} {identity}"[:200],
        "benchmark": benchmark,
        "fields": ["imported"],
        "imported": {"source": "questions", "ids": [identity], "unmet": []},
        "parts": {_PART: part},
    }
    name = slug(identity) if identity.isascii() and slug(identity) else digest(identity, length=8)
    return Incoming(f"{benchmark}-{name}", path, problem)


def _key(question: str, answer: str | list[str], unit: str, rtol: str | None) -> _Key:
    entries = [answer] if isinstance(answer, str) else answer
    offered = {letter.upper() for letter in _OPTION.findall(question)}
    choice = len(entries) == 1 and choices.letters(entries[0].strip("$"))
    if choice and {*choice[1], "A", "B"} <= offered:
        return _Key({"kind": "choice", "answer": choice[1]}, "choice")
    if isinstance(answer, str) and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}|[-+]?\d+,\d+", answer):
        raise ValueError(f"the comma in `{answer}` may be a decimal point. Write it without")
    unit = "" if unit.lower() in (*_EMPTY, "1", "dimensionless") else " ".join(unit.split())
    unit = unit if unit.strip("$ ") else ""
    given: dict[str, Any] = {"as_written": True} if rtol is None else {"rtol": rtol}
    given |= {"unit": unit} if unit else {}
    if isinstance(answer, str) and (one := _single(answer, question, unit, rtol)):
        word = "quantity" if one.unit else "number"
        word = "list" if one.gold[0] in ("List", "Matrix") else word
        kind = one.kind.name
        return _Key({"kind": kind, "answer": answer, **given}, word if kind == "number" else kind)
    found = items.entries(entries, question)
    # The template is stored, so that neither an erratum nor a new reader changes a prompt.
    part = {"kind": ITEMS, "answer": entries, **given, "template": item_lines.of_key(found)}
    return _Key(part, "with items" if any(item.question for item in found) else "prose", found)


def _single(answer: str, question: str, unit: str, rtol: str | None) -> Question | None:
    """The question of a key that is one result. With a tolerance, its kind must read it too."""
    found = read_key(answer, question, unit)
    if found and rtol is not None:
        try:
            own_grader(Limits()).question(answer, found.kind.name, unit=unit, context=question)
        except ValueError:
            return None
    return found


def reconciled(corpus: Corpus, problems: list[Incoming], replace: bool) -> list[Incoming]:
    """The problems, less those that stay as they are stored, and each with its stored template.

    A question whose words are unchanged is asked as it was before, so that its replies count.
    """
    found, earlier, kept = [], 0, 0
    for problem in problems:
        stored = corpus[problem.id].problem if problem.id in corpus.folders else None
        origin = stored and stored.imported
        if not stored or not origin or origin.sha256 == problem.sha256 or _PART not in stored.parts:
            found.append(problem)
            continue
        old, new = stored.parts[_PART], problem.problem["parts"][_PART]
        forms = typed_gold.imported_parts(new, old.kind, old.answer)
        place = problem.origin, problem.problem["benchmark"], new["source_id"]
        if same := [form for form in forms if _problem(*place, form).sha256 == origin.sha256]:
            corrected = old.answer != same[0]["answer"]
            if replace and corrected:
                warn(
                    f"{problem.id} stays as it is, since its answer was corrected here and not in "
                    "the table. Correct the table too, and import it again."
                )
            if corrected or not replace:
                earlier += not replace
                continue
        template = parts.template(old)
        if old.question == new["question"] and template != parts.template(Part(**new)):
            new["template"], kept = template, kept + replace
        found.append(problem)
    if earlier:
        print(
            f"{earlier} questions keep the form of their first import. --replace reads them anew."
        )
    if kept:
        print(f"{kept} questions keep their earlier `template`, so that their replies still count.")
    return found

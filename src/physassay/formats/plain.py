"""Statements out as JSON Lines, and answers in from CSV or JSON Lines."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from msgspec import structs

from physassay.config import Track
from physassay.corpus import attachments
from physassay.corpus.family import Corpus, Family
from physassay.corpus.parts import declared
from physassay.corpus.schema import ITEMS, Part
from physassay.corpus.statement import CANARY
from physassay.errors import AssayError, shown
from physassay.formats import rows
from physassay.formats.sources import all_or_none
from physassay.grading import OUTCOMES
from physassay.models import imported
from physassay.models.accounting import TOKENS
from physassay.models.imported import ImportedAttempt
from physassay.models.readings import outcome_of
from physassay.models.templates import Prompts
from physassay.records import Slot, Statement, level_of
from physassay.storage.files import write_bytes
from physassay.storage.lines import encoded

Lookup = Callable[[str, str], tuple[Family, Statement] | None]  # by family and variant

_ALIASES = {"finish_reason": "stop_reason"}
_ALIASES |= {"reply": "answer", "response": "answer", "completion": "answer", "epoch": "run"}
_UNKNOWN = ("", "nan", "na", "n/a", "#n/a", "null", "none")
_UNGRADED = ("no_answer", "truncated", "refused", "timeout", "provider_error")


class Located(NamedTuple):
    family: Family
    statement: Statement
    part: str
    protocols: Sequence[str]  # those that the id admits, the default first

    def under(self, protocol: str) -> Statement:
        return self.statement.under(protocol) or self.statement


def export(file: Path, statements: Iterable[Statement], corpus: Corpus, prompts: Prompts) -> int:
    """Write a sample for each challenge, with its binary files beside. Return how many."""
    samples: list[object] = []
    for statement in statements:
        family, setup, beside = corpus[statement.family], statement.setup, []
        for found in attachments.with_figures(family, statement.figures):
            if text := found.text() if found.media == attachments.TEXT else "":
                setup += f"\n\nAttached file {found.path.name}:\n\n{text}"
            else:
                beside.append(
                    f"{file.stem}-files/{family.id}/{statement.variant}/{found.path.name}"
                )
                write_bytes(file.parent / beside[-1], found.read())
        own = prompts.of_benchmark(family.benchmark)
        samples += _samples(family, statement, setup, beside, own)
    write_bytes(file, map(encoded, samples))
    return len(samples)


def _samples(
    family: Family, statement: Statement, setup: str, files: list[str], prompts: Prompts
) -> Iterator[object]:
    stem, parts = f"{family.id}/{statement.variant}", statement.parts
    checkpoints = [
        {"id": f"{stem}/{name}", "question": parts[name].question, "template": parts[name].template}
        for name in family.problem.checkpoints
        if name in parts
    ]
    for name, part in parts.items():
        if part.level == "challenge":
            yield {
                "id": statement.id_of(name),
                "input": prompts.question(statement, name, setup, given=[], steps=1),
                "target": "",
                "metadata": {
                    "family": family.id,
                    "variant": statement.variant,
                    "split": statement.split,
                    "fields": family.problem.fields,
                    "setup": setup,
                    "checkpoints": checkpoints,
                    "attachments": files,
                    "statement_version": imported.version(statement, name),
                    "canary": CANARY,
                },
            }


def unseen(
    path: Path, given: list[ImportedAttempt], stored: list[ImportedAttempt], replace: bool
) -> list[ImportedAttempt]:
    """Those of a file's attempts that no earlier import has brought."""
    known, found = defaultdict(list), []
    for attempt in stored:
        known[imported.slot(attempt), attempt.asked].append(attempt)
    for attempt in given:
        alike = known[imported.slot(attempt), attempt.asked]
        earlier = next((a for a in alike[::-1] if a.attached in (None, attempt.attached)), None)
        if earlier and earlier.key != attempt.key and not replace:
            raise AssayError(
                f"{shown(path)}: run {attempt.run} of `{attempt.entry}` at `{attempt.family}/"
                f"{attempt.variant}/{attempt.part}` was imported with another answer. Give it "
                "another `run` or --entry, or add --replace."
            )
        if not earlier or (earlier.key, earlier.attached or "") != (attempt.key, attempt.attached):
            found.append(attempt)
    return found


def answers(path: Path, lookup: Lookup, entry: str | None) -> list[ImportedAttempt]:
    records, lines, failures = [], dict[Slot, int](), []
    for line, given in rows.read(path, _has_columns, "`id` and `answer`"):
        try:
            row = _aliased(given)
            record = _record(row, lookup, entry)
            if (first := lines.setdefault(imported.slot(record), line)) != line:
                raise ValueError(
                    f"`{row['id']}` is a duplicate of line {first}. Remove one, or number them in "
                    "a `run` column"
                )
            records.append(record)
        except (ValueError, AssayError) as error:
            failures.append(AssayError(f"{shown(path)}:{line}: {str(error).rstrip('.')}."))
    all_or_none(failures)
    if not records:
        raise AssayError(f"{shown(path)}: holds no answers. Add a row for each.")
    return records


def _aliased(row: dict[str, Any]) -> dict[str, Any]:
    return {_ALIASES[key]: value for key, value in row.items() if key in _ALIASES} | row


def _has_columns(names: Collection[str]) -> bool:
    return {"id", "answer"} <= _aliased(dict.fromkeys(names)).keys()


def located(identity: str, version: str, lookup: Lookup) -> Located:
    """The question that an id names. Raises ValueError if there is none, or if it has changed."""
    unknown = f"unknown id `{identity[:100]}`. `physassay export statements` gives the ids"
    name, variant, rest = [*identity.split("/", 2), "", ""][:3]
    if not (found := lookup(name, variant) or lookup(identity, "")):
        raise ValueError(unknown)
    family, statement = found
    part, slash, wording = (rest if family.id == name else "").partition("/")
    part = part or family.problem.challenge
    protocols = statement.other_wordings.keys() & {wording} if slash else family.protocols
    wordings = {
        protocol: worded
        for protocol in protocols
        if (worded := statement.under(protocol))
        and part in worded.parts
        and worded.parts[part].level == level_of(protocol)
    }
    if not wordings:
        raise ValueError(unknown)
    fitting = [
        protocol
        for protocol, worded in wordings.items()
        if not version or imported.is_version(version, worded, part)
    ]
    if not fitting:
        raise ValueError(f"the statement of `{identity}` has changed since. Ask it again")
    return Located(family, statement, part, fitting)


def _record(row: dict[str, Any], lookup: Lookup, entry: str | None) -> ImportedAttempt:
    def cell(name: str) -> str:
        return str("" if row.get(name) is None else row[name]).strip()

    if "answer" not in row:
        raise ValueError("`answer` is missing. Add it")
    found = located(cell("id"), cell("statement_version"), lookup)
    family, part, protocols = found.family, found.part, found.protocols
    spec = family.problem.parts[part]
    entry = entry or cell("entry") or cell("model")
    chosen = {"protocol": cell("protocol") or protocols[0], "track": cell("track") or "no-tools"}
    for key, allowed in (("protocol", protocols), ("track", get_args(Track))):
        if chosen[key] not in allowed:
            raise ValueError(f"`{key}` is `{chosen[key]}`. Choose from: {', '.join(allowed)}")
    figures = {
        k: _figure(k, cell(k))
        for k in (*TOKENS, "cost_usd", "seconds", "run")
        if cell(k).lower() not in _UNKNOWN
    }
    if re.fullmatch(r"#[A-Z0/]+[!?]|#N/A", cell("answer")):
        raise ValueError(f"a spreadsheet has replaced the answer by {cell('answer')}. Restore it")
    answer = row["answer"]
    text = json.dumps(answer).replace('"', "") if isinstance(answer, list) else cell("answer")
    if isinstance(answer, list) and spec.kind == ITEMS:
        text = "\n".join(rf"$\boxed{{{str(own).strip('$ ')}}}$" for own in answer)
    given = {
        "entry": entry,
        "model": cell("model"),
        "run": 1,
        "reply": text if family.problem.tasks else _as_reply(text, spec),
        "outcome": _ending(cell("outcome"), cell("stop_reason")) or ("" if text else "no_answer"),
    }
    given |= {"reason": cell("stop_reason")} if given["outcome"] and cell("stop_reason") else {}
    made = imported.made(found.under(chosen["protocol"]), part, given | chosen | figures)
    # It is no part of the key, so that a file that was imported before is still the same.
    return structs.replace(made, served_by=cell("served_by"))


def _ending(outcome: str, stop_reason: str) -> str:
    """How an attempt ended, if not with an answer. Whether an answer is right is for the grader."""
    if outcome.lower() in _UNGRADED:
        return outcome.lower()
    if outcome.lower() not in (*_UNKNOWN, *OUTCOMES):
        raise ValueError(f"`outcome` is `{outcome[:40]}`. Choose from: {', '.join(OUTCOMES)}")
    if stop_reason.lower() in _UNKNOWN:
        return ""
    ending = "timeout" if stop_reason.lower() == "timeout" else outcome_of(stop_reason)
    return "provider_error" if ending is None else ending


def _figure(name: str, text: str) -> float:
    try:
        value = float(text.lstrip("$"))
    except ValueError:
        value = math.nan
    whole = name not in ("cost_usd", "seconds")
    if not 0 <= value < math.inf or (whole and value % 1):
        raise ValueError(f"`{name}` is `{text[:40]}`. Write a {'whole ' * whole}number")
    return int(value) if whole else value


def _as_reply(text: str, part: Part) -> str:
    text = re.sub(r"^'(?=[-+=@])", "", text)  # a spreadsheet's guard against formulas
    return part.answer_kind.as_reply(text, declared(part))

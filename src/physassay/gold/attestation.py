"""The record that a model solved a variant from its statement alone.

Two solvers share their author's reading. An answer reached without them shows that the statement
can be read that way.
"""

import datetime
import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from physassay.corpus import attachments, layout
from physassay.corpus.family import Family
from physassay.corpus.statement import Template
from physassay.errors import AssayError, shown, suggest
from physassay.records import FULL, Record, Variant
from physassay.storage.files import digest, read_text
from physassay.storage.sealed import parse_versioned, write_versioned


def path(family: Family) -> Path:
    return family.folder / layout.ATTESTATION


class Attestation(Record, frozen=True):
    evidence: str
    model: str
    date: str
    variant: Variant
    statement: str  # a hash of what the model saw
    replies: dict[str, str]
    wording: str = ""  # a hash of that, less the tolerances.
    allowed: dict[str, list[str]] = {}  # the loosest rtol and atol that each part had
    set_aside: str = ""  # why a person holds it to be wrong
    wording_name: str = FULL
    earlier: list["Attestation"] = []  # by other models, or of other variants


def _wording_key(family: Family, wording: str) -> str:
    return family.other_wording_keys[wording] if wording != FULL else family.wording_key


def _asked(family: Family, variant: Variant, wording: str) -> str:
    rendered = Template(family).worded(variant, wording)
    files = [
        {"name": name, "media": file.media, "sha256": file.sha256}
        for name, file in zip(family.attached, attachments.declared(family), strict=True)
    ]
    return digest(rendered.setup, msgspec.to_builtins(rendered.parts), files)


def is_current(family: Family, record: Attestation) -> bool:
    """False if the statement has changed since."""
    fits = record.variant.parameters.keys() == family.problem.parameters.keys()
    try:
        return fits and record.statement == _asked(family, record.variant, record.wording_name)
    except AssayError:  # a faulty statement is reported where it is rendered for a model
        return False


def is_binding(family: Family, record: Attestation) -> bool:
    """A new tolerance outdates a solution as evidence for the gold, but not as evidence against."""
    if record.wording_name not in family.wordings:
        return False
    return record.wording == _wording_key(family, record.wording_name) or is_current(family, record)


def sections(family: Family, text: str) -> dict[str, str]:
    """The replies under `## PART` headings. With none, the text answers the challenge."""
    names = "|".join(map(re.escape, family.problem.parts))
    pieces = re.split(rf"(?m)^##[ \t]+({names})[ \t]*$", text)
    found = dict(zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True))
    return found or {family.problem.challenge: text.strip()}


def write(
    family: Family, variant: Variant, model: str, replies: dict[str, str], wording: str
) -> None:
    record = Attestation(
        evidence="model-solved from the statement alone",
        model=model,
        date=datetime.datetime.now(datetime.UTC).date().isoformat(),
        variant=variant,
        statement=_asked(family, variant, wording),
        replies=replies,
        wording=_wording_key(family, wording),
        wording_name=wording,
        allowed={name: list(map(str, family.problem.parts[name].loosest())) for name in replies},
    )
    others = [
        other
        for other in recorded(family)
        if (other.model, other.variant, other.wording_name) != (model, variant, wording)
        or other.set_aside
    ]
    _save(family, sorted([record, *others], key=lambda each: each.wording_name != FULL))


def _save(family: Family, records: list[Attestation]) -> None:
    write_versioned(path(family), replace(records[0], earlier=records[1:]))


def set_aside(family: Family, model: str, variant: str | None, reason: str) -> None:
    records = recorded(family)
    chosen = [r for r in records if r.model == model and variant in (None, r.variant.name)]
    if not chosen:
        known = suggest(model, [record.model for record in records])
        raise AssayError(f"{shown(path(family))}: has no such solution by {model}. {known}")
    _save(family, [replace(r, set_aside=reason) if r in chosen else r for r in records])


def recorded(family: Family) -> list[Attestation]:
    """The latest of the full wording comes first."""
    if not (file := path(family)).exists():
        return []
    remedy = "Delete it, and run `physassay attest` again."
    record = parse_versioned(read_text(file), "attestation", Attestation, shown(file), remedy)
    return [replace(record, earlier=[]), *record.earlier]


def of_wording(family: Family, wording: str = FULL) -> list[Attestation]:
    return [record for record in recorded(family) if record.wording_name == wording]


def standing(family: Family, wording: str = FULL) -> list[Attestation]:
    """Those that are of today's statement, and not set aside."""
    return [r for r in of_wording(family, wording) if not r.set_aside and is_current(family, r)]


def binding(family: Family) -> list[Attestation]:
    return [r for r in recorded(family) if not r.set_aside and is_binding(family, r)]

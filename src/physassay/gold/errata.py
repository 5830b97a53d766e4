"""Gold that was once certified changes only by an erratum.

Each part of a certificate carries `accepted`, the value first certified or last corrected, and
`corrections`, the values that errata replaced. Comparing with `accepted`, not with the latest
gold, keeps a series of small edits from drifting past the tolerance. A typed answer whose text is
unchanged needs no erratum, however the reader now takes it.
"""

from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from physassay.corpus.parts import certified
from physassay.errors import AssayError, PrivateError, shown
from physassay.gold import ledger
from physassay.gold.checks import agreement
from physassay.gold.keys import GoldFiles
from physassay.grading import Grader
from physassay.migrations import typed_gold
from physassay.records import Certificate, Correction, Evidence, Record
from physassay.storage.files import digest, is_writable
from physassay.storage.sealed import read_sealed, write_sealed
from physassay.values.render import brief
from physassay.values.tree import NO_GOLD, Tree

SOLVE_AGAIN = (
    "If a library was the cause, restore it and run `snakemake gold --forcerun reference check`."
)


@dataclass(frozen=True)
class Change:
    variant: str
    part: str
    old: Tree
    new: Tree
    private: bool

    def describe(self, reveal: bool) -> str:
        values = f"{brief(self.old, 300)} -> {brief(self.new, 300)}"
        return (
            f"  {self.variant} {self.part}: {values if reveal or not self.private else 'changed'}"
        )


class Accepted(Record, frozen=True):
    accepted: Tree
    corrections: list[Correction]
    typed: str = ""  # a hash of a typed answer's text
    read: Tree | None = None  # that text's value when it was first certified


class Acceptance(Record, frozen=True):
    """The gold of a certificate, in a file that is no rule's output, so no flag deletes it."""

    errata: list[str]  # that were then in force
    points: dict[str, dict[str, Accepted]]


def _accepted(part: Evidence) -> Accepted:
    read = (part.first_read or part.gold) if part.typed else None
    return Accepted(part.accepted, part.corrections, part.typed, read)


def _acceptance(certificate: Certificate) -> Acceptance:
    points = {
        variant.point: {
            name: _accepted(part) for name, part in variant.parts.items() if part.gold != NO_GOLD
        }
        for variant in certificate.variants.values()
    }
    return Acceptance(certificate.errata, points)


def accept(files: GoldFiles, certificate: Certificate) -> None:
    record = _acceptance(certificate)
    # With the seed in it, the file's name cannot confirm a guessed answer.
    name = digest(msgspec.to_builtins(record), files.family.workspace.seed)
    path = files.folder / f"accepted.{name}.json"
    if any(record.points.values()) and not path.exists() and is_writable(files.folder):
        write_sealed(path, "accepted", record)


def _earlier(
    files: GoldFiles, today: Certificate
) -> dict[tuple[str, str], tuple[list[str], list[Accepted]]]:
    """For each point and part: the errata last in force, and what was accepted under them."""
    known = {line.id for line in files.ledger}
    certificates = [read_sealed(p, "certificate", Certificate) for p in files.stored("certificate")]
    if files.family.problem.fixed:
        answers = [part.answer for part in files.family.problem.singles.values() if part.answer]
        keys = set(map(files.gold_key_with, typed_gold.spellings(answers)))
        certificates = typed_gold.with_hashes(certificates, today, keys)
    stored = list(map(_acceptance, certificates))
    stored += [read_sealed(path, "accepted", Acceptance) for path in files.stored("accepted")]
    found: dict[tuple[str, str], tuple[list[str], list[Accepted]]] = {}
    # A record that cites an erratum which the ledger lacks is from another commit.
    for record in sorted(stored, key=lambda record: len(record.errata)):
        if known.issuperset(record.errata):
            for point, parts in record.points.items():
                for name, part in parts.items():
                    cited, alike = found.get((point, name), (None, []))
                    alike = alike if cited == record.errata else []
                    found[point, name] = record.errata, [*alike, part]
    return found


def _as_first_read(part: Evidence, same: Accepted, has_entries: bool) -> Evidence:
    """The evidence for an unchanged text. Reviews, releases and prompts rest on its first value."""
    first = same.read or part.gold
    if has_entries != (first[0] == "List" and all(own[0] == "Str" for own in first[1:])):
        return replace(part, corrections=same.corrections)  # it has become a list, or ceased to be
    first_read = None if first == part.gold else first
    return replace(
        part, accepted=same.accepted, corrections=same.corrections, first_read=first_read
    )


def compared(
    files: GoldFiles, certificate: Certificate, grader: Grader
) -> tuple[Certificate, list[Change]]:
    """The certificate with each part's history, and the changes that no erratum covers."""
    earlier, changes, variants = _earlier(files, certificate), [], {}
    covering = [line.id for line in ledger.errata(files.ledger) if line.gold_key == files.gold_key]
    for label, variant in certificate.variants.items():
        parts = dict(variant.parts)
        for name, part in variant.parts.items():
            if (variant.point, name) not in earlier or part.gold == NO_GOLD:
                continue
            cited, alike = earlier[variant.point, name]
            before, has_entries = alike[-1], files.family.problem.parts[name].has_entries
            if same := [own for own in alike if part.typed and own.typed == part.typed]:
                parts[name] = _as_first_read(part, same[0], has_entries)
            elif (
                before.accepted == part.gold
                if has_entries
                else agreement.close(
                    grader, certified(files.family, variant, name, part), before.accepted
                )
            ):
                parts[name] = replace(
                    part, accepted=before.accepted, corrections=before.corrections
                )
            elif new := [erratum for erratum in covering if erratum not in cited]:
                correction = Correction(new[-1], before.accepted)
                parts[name] = replace(part, corrections=[*before.corrections, correction])
            else:
                changes.append(Change(label, name, before.accepted, part.gold, variant.private))
        variants[label] = replace(variant, parts=parts)
    return replace(certificate, variants=variants), changes


def settle(files: GoldFiles, certificate: Certificate, grader: Grader) -> Certificate:
    certificate, changes = compared(files, certificate, grader)
    if not changes:
        return certificate
    family = files.family
    source = family.folder if family.problem.fixed else family.program("reference")
    command = f'physassay erratum {family.id} --reason "…"'
    if files.config.variants > 3:
        command += f" --config variants={files.config.variants}"
    summary, detail = (
        "\n".join(
            [
                f"{shown(source)}: certified gold of {family.id} has changed (old -> new):",
                *(change.describe(reveal) for change in changes),
                f"If the new values are right, run `{command}`. Otherwise undo the edit.",
                *([] if family.problem.fixed else [SOLVE_AGAIN]),
            ]
        )
        for reveal in (False, True)
    )
    raise AssayError(summary) if summary == detail else PrivateError(summary, detail)

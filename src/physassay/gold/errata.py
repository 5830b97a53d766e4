"""Gold that was once certified changes only by an erratum.

Each part of a certificate carries `accepted`, the value first certified or last corrected, and
`corrections`, the values that errata replaced. Comparing with `accepted`, not with the latest
gold, keeps a series of small edits from drifting past the tolerance.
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
from physassay.records import Certificate, Correction, Record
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


class Acceptance(Record, frozen=True):
    """The gold of a certificate, in a file that is no rule's output, so no flag deletes it."""

    errata: list[str]  # that were then in force
    points: dict[str, dict[str, Accepted]]


def _acceptance(certificate: Certificate) -> Acceptance:
    points = {
        variant.point: {
            name: Accepted(part.accepted, part.corrections)
            for name, part in variant.parts.items()
            if part.gold != NO_GOLD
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


def _earlier(files: GoldFiles) -> dict[tuple[str, str], tuple[list[str], Accepted]]:
    """For each point and part: the errata then in force, and its latest accepted gold."""
    known = {line.id for line in files.ledger}
    certificates = (read_sealed(p, "certificate", Certificate) for p in files.stored("certificate"))
    stored = list(map(_acceptance, certificates))
    stored += [read_sealed(path, "accepted", Acceptance) for path in files.stored("accepted")]
    found = {}
    # A record that cites an erratum which the ledger lacks is from another commit.
    for record in sorted(stored, key=lambda record: len(record.errata)):
        if known.issuperset(record.errata):
            for point, parts in record.points.items():
                for name, part in parts.items():
                    found[point, name] = record.errata, part
    return found


def compared(
    files: GoldFiles, certificate: Certificate, grader: Grader
) -> tuple[Certificate, list[Change]]:
    """The certificate with each part's history, and the changes that no erratum covers."""
    earlier, changes, variants = _earlier(files), [], {}
    covering = [line.id for line in ledger.errata(files.ledger) if line.gold_key == files.gold_key]
    for label, variant in certificate.variants.items():
        parts = dict(variant.parts)
        for name, part in variant.parts.items():
            if (variant.point, name) not in earlier or part.gold == NO_GOLD:
                continue
            cited, before = earlier[variant.point, name]
            question = certified(files.family, variant, name, part)
            if agreement.close(grader, question, before.accepted):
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

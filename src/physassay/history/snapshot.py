"""The state of a benchmark, part by part. It is private, and releases are compared by it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from physassay.corpus import revision
from physassay.gold import ledger
from physassay.models import imported
from physassay.records import Graded, Record, Statement
from physassay.scoring.answer_key import AnswerKey, Item
from physassay.storage.files import digest
from physassay.values.tree import Tree

_RULES = {"kind", "rtol", "atol", "unit", "tests", "alternatives", "items", "as_written"}


class PartState(Record, frozen=True):
    words: dict[str, str]  # a hash for each wording that asks it
    attachments: str  # a hash, as is the next
    rules: str  # by which an answer is compared
    gold: Tree  # as it was accepted, so its last digits do not move


class VariantState(Record, frozen=True):
    point: str
    parameters: dict[str, str]
    parts: dict[str, PartState]


class FamilyState(Record, frozen=True):
    benchmark: str
    wordings: dict[str, str]  # the version of each, by its name
    errata: dict[str, str]  # each one's reason, by its id
    variants: dict[str, VariantState]


class Tally(Record, frozen=True):
    """One row of the leaderboard."""

    entry: str
    benchmark: str
    track: str
    protocol: str
    split: str
    graded: bool  # false if only the benchmark's server has the verdicts
    attempts: list[tuple[str, str, str, int, str]]  # family, variant, part, run and outcome

    @property
    def row(self) -> tuple[str, str, str, str, str]:
        return self.entry, self.benchmark, self.track, self.protocol, self.split


class EntryState(Record, frozen=True):
    frozen: bool
    settings: str  # a hash of all that can change a reply
    served_by: list[str]


class Snapshot(Record, frozen=True):
    families: dict[str, FamilyState]
    withdrawals: dict[str, str]  # the reason, by family or by family/variant
    prompts: dict[str, dict[str, str]]  # each template and setting, by benchmark
    entries: dict[str, EntryState]
    tallies: list[Tally]


def _part(item: Item, statement: Statement) -> PartState:
    family = item.family
    part = family.problem.parts[item.part]
    compared = family.comparison_hashes if part.comparison or family.problem.tasks else None
    asking = (worded for worded in statement.wordings.values() if item.part in worded.parts)
    return PartState(
        words={worded.wording: imported.asked(worded, item.part) for worded in asking},
        attachments=statement.attached,
        rules=digest(part.model_dump(mode="json", include=_RULES, exclude_defaults=True), compared),
        gold=item.evidence.accepted,
    )


def families(key: AnswerKey, statements: Iterable[Statement]) -> dict[str, FamilyState]:
    found: dict[str, FamilyState] = {}
    for statement in statements:
        items = [key[statement.family, statement.variant, part] for part in statement.parts]
        family, variant = items[0].family, items[0].variant
        if family.id not in found:
            errata = {line.id: line.reason for line in ledger.errata(ledger.family_lines(family))}
            wordings = {name: revision.version(family, name) for name in family.wordings}
            found[family.id] = FamilyState(family.benchmark, wordings, errata, {})
        parts = {item.part: _part(item, statement) for item in items}
        state = VariantState(variant.point, variant.parameters, parts)
        found[family.id].variants[variant.name] = state
    return found


def withdrawals(in_force: Mapping[str, Iterable[ledger.Line]]) -> dict[str, str]:
    return {
        f"{family}/{line.variant}" if line.variant else family: line.reason
        for family, lines in in_force.items()
        for line in lines
    }


def tallies(attempts: Iterable[Graded]) -> list[Tally]:
    rows = defaultdict(list)
    for a in attempts:
        rows[a.entry, a.benchmark, a.track, a.protocol, a.split].append(a)
    return [
        Tally(
            *row,
            graded=not any(a.awaiting for a in own),
            attempts=sorted((a.family, a.variant, a.part, a.run, a.outcome) for a in own),
        )
        for row, own in sorted(rows.items())
    ]

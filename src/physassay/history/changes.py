"""What changed between two states of a benchmark, and how each score moved."""

from collections.abc import Collection, Iterator

from physassay.config import CONTROL_PREFIX
from physassay.history.snapshot import FamilyState, PartState, Snapshot, Tally
from physassay.records import FULL, Record, wording_of
from physassay.stats.scores import Runs

Problem = tuple[str, str, str]  # family, point and part, whatever the variant is called


class Alteration(Record, frozen=True, omit_defaults=False):
    name: str  # of a family, a benchmark or an entry
    change: str
    detail: str = ""


class Move(Record, frozen=True, omit_defaults=False):
    """One row's accuracy on the parts that it tried in both states. None is unknown."""

    entry: str
    benchmark: str
    track: str
    protocol: str
    split: str
    parts: int
    before: float | None
    after: float | None
    same_parts: int  # those of them whose wording and attachments are unchanged
    same_before: float | None
    same_after: float | None


class Changes(Record, frozen=True):
    families: list[Alteration]
    prompts: list[Alteration]
    entries: list[Alteration]
    scores: list[Move]


def between(old: Snapshot, new: Snapshot) -> Changes:
    families = []
    for name in sorted(old.families.keys() | new.families.keys()):
        if name not in old.families:
            families.append(Alteration(name, "added"))
        elif name in new.families:
            families += _of_family(name, old.families[name], new.families[name], new.withdrawals)
        else:
            reason = new.withdrawals.get(name, "it was removed, or is no longer selected")
            families.append(Alteration(name, "withdrawn", reason))
    prompts = []
    for benchmark in sorted(old.prompts.keys() & new.prompts.keys()):
        before, after = old.prompts[benchmark], new.prompts[benchmark]
        if edited := [name for name in after if before.get(name) != after[name]]:
            prompts.append(Alteration(benchmark, "prompts changed", ", ".join(edited)))
    return Changes(families, prompts, list(_of_entries(old, new)), list(_moves(old, new)))


def _parts(name: str, family: FamilyState) -> dict[Problem, PartState]:
    return {
        (name, variant.point, part): state
        for variant in family.variants.values()
        for part, state in variant.parts.items()
    }


def _of_family(
    name: str, old: FamilyState, new: FamilyState, withdrawals: dict[str, str]
) -> Iterator[Alteration]:
    before, after = _parts(name, old), _parts(name, new)
    shared = [(key[2], before[key], after[key]) for key in before if key in after]
    if old.benchmark != new.benchmark:
        yield Alteration(name, "moved", f"from the benchmark {old.benchmark} to {new.benchmark}")
    attached = any(a.attachments != b.attachments for _, a, b in shared)
    was, now = old.wordings[FULL], new.wordings[FULL]
    if attached or was != now or any(a.words[FULL] != b.words[FULL] for _, a, b in shared):
        detail = f"wording {was} became {now}" if was != now else ""
        yield Alteration(name, "reworded", "its attachments changed" if attached else detail)
    for wording in sorted({*old.wordings, *new.wordings} - {FULL}):
        was, now = old.wordings.get(wording, ""), new.wordings.get(wording, "")
        if not (was and now):
            yield Alteration(name, f"{wording} wording {'added' if now else 'removed'}")
        elif was != now:
            yield Alteration(name, "reworded", f"{wording} wording {was} became {now}")
    yield from _of_variants(name, old, new, withdrawals)
    reasons = [reason for erratum, reason in new.errata.items() if erratum not in old.errata]
    if parts := dict.fromkeys(part for part, a, b in shared if a.gold != b.gold):
        yield Alteration(
            name, "corrected", f"{', '.join(parts)}: {'; '.join(reasons)}".rstrip(": ")
        )
    elif reasons:
        yield Alteration(name, "corrected", "; ".join(reasons))
    if parts := dict.fromkeys(part for part, a, b in shared if a.rules != b.rules):
        yield Alteration(name, "grading changed", ", ".join(parts))


def _of_variants(
    name: str, old: FamilyState, new: FamilyState, withdrawals: dict[str, str]
) -> Iterator[Alteration]:
    before, after = ({v.point: n for n, v in state.variants.items()} for state in (old, new))
    gone = [variant for point, variant in before.items() if point not in after]
    fresh = [variant for point, variant in after.items() if point not in before]
    for variant in gone:
        if variant not in fresh:
            reason = withdrawals.get(f"{name}/{variant}", "it is no longer drawn or selected")
            yield Alteration(name, "variant withdrawn", f"{variant}: {reason}")
    if redrawn := [variant for variant in fresh if variant in gone]:
        yield Alteration(name, "redrawn", ", ".join(redrawn))
    if added := [variant for variant in fresh if variant not in gone]:
        yield Alteration(name, "variants added", ", ".join(added))


def _of_entries(old: Snapshot, new: Snapshot) -> Iterator[Alteration]:
    before, after = ({tally.entry for tally in _of_models(state)} for state in (old, new))
    yield from (Alteration(name, "added") for name in sorted(after - before))
    yield from (Alteration(name, "left out") for name in sorted(before - after))
    for name in sorted(old.entries.keys() & new.entries.keys()):
        then, now = old.entries[name], new.entries[name]
        if then.frozen != now.frozen:
            yield Alteration(name, "frozen" if now.frozen else "no longer frozen")
        if then.settings != now.settings:
            yield Alteration(name, "settings changed")
        if then.served_by != now.served_by and then.served_by and now.served_by:
            versions = (", ".join(state.served_by) for state in (then, now))
            yield Alteration(name, "served by another version", " became ".join(versions))


def _of_models(state: Snapshot) -> list[Tally]:
    return [tally for tally in state.tallies if not tally.entry.startswith(CONTROL_PREFIX)]


def _outcomes(state: Snapshot, tally: Tally) -> list[tuple[Problem, bool]]:
    return [
        ((family, state.families[family].variants[variant].point, part), outcome == "correct")
        for family, variant, part, _, outcome in tally.attempts
    ]


def _accuracy(outcomes: list[tuple[Problem, bool]], only: Collection[Problem]) -> float | None:
    if not only:
        return None
    return round(Runs((*key, right) for key, right in outcomes if key in only).overall(), 6)


def _all_parts(state: Snapshot) -> dict[Problem, PartState]:
    return {
        key: part
        for name, family in state.families.items()
        for key, part in _parts(name, family).items()
    }


def _asked(part: PartState, protocol: str) -> tuple[str, str]:
    return part.words[wording_of(protocol)], part.attachments


def _moves(old: Snapshot, new: Snapshot) -> Iterator[Move]:
    earlier = {tally.row: tally for tally in old.tallies}
    was, now = _all_parts(old), _all_parts(new)
    for tally in _of_models(new):
        if tally.row not in earlier or not (tally.graded and earlier[tally.row].graded):
            continue
        before, after = _outcomes(old, earlier[tally.row]), _outcomes(new, tally)
        shared = dict(before).keys() & dict(after).keys()
        same = {
            key
            for key in shared
            if _asked(was[key], tally.protocol) == _asked(now[key], tally.protocol)
        }
        yield Move(
            *tally.row,
            parts=len(shared),
            before=_accuracy(before, shared),
            after=_accuracy(after, shared),
            same_parts=len(same),
            same_before=_accuracy(before, same),
            same_after=_accuracy(after, same),
        )

"""Ranks the entries of one board, with ties wherever the data cannot separate them."""

import itertools
from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from physassay.records import Record
from physassay.stats.paired import ALPHA, Difference, difference, families_needed, holm
from physassay.stats.scores import Runs
from physassay.tables.standing import Standing


class BothWays(NamedTuple):
    """An entry's runs with its undecided attempts as wrong, and as right. Often they are one."""

    lower: Runs
    upper: Runs


class Comparison(Record, frozen=True):
    """A row of comparisons.csv."""

    benchmark: str
    protocol: str
    track: str
    split: str
    entry: str
    other: str
    families: int
    difference: float
    ci_low: float
    ci_high: float
    wins: int
    losses: int
    p_value: float
    p_holm: float
    separated: bool
    families_needed: int | None
    more_families: int | None
    spread: float
    parts: int  # that both tried
    in_common: bool  # true if one of the two is frozen, and lacks some of the other's parts
    worst_difference: float  # if the entry's undecided attempts are wrong, and the other's right
    p_either_way: float  # the largest, however they are counted, after Holm's correction


def paired(first: Runs, second: Runs, same_parts: bool = True) -> Difference | None:
    """The first minus the second, on the parts that both tried, or else on the families."""
    shared = first.counts.keys() & second.counts.keys() if same_parts else None
    ours, theirs = first.by_family(only=shared), second.by_family(only=shared)
    gaps = [ours[family] - theirs[family] for family in ours if family in theirs]
    return difference(gaps) if gaps else None


def rank(board: list[tuple[Standing, BothWays]]) -> tuple[list[Standing], list[Comparison]]:
    """Give rows that are in order their `rank` and `position`, and return the comparisons."""
    rows, runs = {row.entry: row for row, _ in board}, {row.entry: own for row, own in board}
    # Neither a control nor a row with missing attempts has a place among the models.
    models = [r for r in rows.values() if not r.control and r.complete and r.accuracy is not None]
    sizes = {row.problem_set: row.parts for row in models}
    usage = Counter(row.problem_set for row in models)
    usual = max(sizes, key=lambda name: (sizes[name], usage[name], name), default="")
    placed = {row.entry: row.accuracy or 0 for row in models if row.problem_set == usual}
    # A server's aggregate has no verdicts to pair, so it gets a position and no rank.
    ranked = [name for name in placed if rows[name].correct is not None]
    comparisons = _compared(board[0][0], list(itertools.combinations(ranked, 2)), runs, False)
    beaten = Counter(pair.other for pair in comparisons if pair.separated)
    for row in models:
        if row.entry in placed:
            ahead = sum(other > placed[row.entry] + 1e-12 for other in placed.values())
            place = 1 + beaten[row.entry] if row.entry in ranked else None
            rows[row.entry] = replace(row, position=1 + ahead, rank=place)
        else:
            note = f"not ranked: it ran {row.parts} parts, and not the others' {sizes[usual]}"
            rows[row.entry] = replace(row, note="; ".join(filter(None, [row.note, note])))
    # These are corrected apart, so that retiring an entry moves nobody's rank.
    pairs = [
        (a.entry, b.entry)
        for a, b in itertools.combinations((row for row in models if row.correct is not None), 2)
        if any(row.frozen and row.entry not in placed for row in (a, b))
    ]
    return list(rows.values()), comparisons + _compared(board[0][0], pairs, runs, True)


def _either_way(first: BothWays, second: BothWays, observed: Difference) -> tuple[float, float]:
    """The least lead of the first, and its largest p-value, however undecided attempts count."""
    ways = dict.fromkeys(itertools.product(first, second))
    del ways[first.lower, second.lower]
    gaps = [observed, *filter(None, itertools.starmap(paired, ways))]
    p_value = max(gap.p_value if gap.difference > 0 else 1.0 for gap in gaps)
    return min(gap.difference for gap in gaps), p_value


def _compared(
    row: Standing, pairs: list[tuple[str, str]], both: dict[str, BothWays], in_common: bool
) -> list[Comparison]:
    runs = {name: own.lower for name, own in both.items()}
    gaps: dict[tuple[str, str], Difference] = {}
    for a, b in pairs:
        if gap := paired(runs[a], runs[b]):
            behind = in_common and gap.difference < 0  # on the parts in common
            gaps |= {(b, a): paired(runs[b], runs[a]) or gap} if behind else {(a, b): gap}
    comparisons, corrected = [], holm([gap.p_value for gap in gaps.values()])
    worst = {(a, b): _either_way(both[a], both[b], gap) for (a, b), gap in gaps.items()}
    cautious = holm([p_value for _, p_value in worst.values()])
    for ((a, b), gap), p, either in zip(gaps.items(), corrected, cautious, strict=True):
        needed = families_needed(gap.difference, gap.spread, len(gaps))
        comparisons.append(
            Comparison(
                row.benchmark,
                row.protocol,
                row.track,
                row.split,
                entry=a,
                other=b,
                p_holm=p,
                separated=bool(either <= ALPHA),
                families_needed=needed,
                more_families=0 if p <= ALPHA else needed and max(1, needed - gap.families),
                parts=len(runs[a].counts.keys() & runs[b].counts.keys()),
                in_common=in_common,
                worst_difference=worst[a, b][0],
                p_either_way=either,
                **gap._asdict(),
            )
        )
    return comparisons

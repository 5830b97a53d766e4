"""What each erratum did to the verdicts and the scores of the present run."""

from physassay.gold.ledger import Line
from physassay.records import Graded, Record
from physassay.stats.scores import Runs
from physassay.tables import columns
from physassay.tables.standing import GROUP


class Flip(Record, frozen=True):
    """A row of errata_flips.csv."""

    erratum: str
    entry: str
    track: str
    protocol: str
    level: str
    split: str
    family: str
    variant: str
    part: str
    run: int
    before: str
    after: str
    benchmark: str


class Effect(Record, frozen=True):
    """A row of errata_scores.csv: one entry's accuracy before and after one erratum."""

    erratum: str
    date: str
    family: str
    reason: str
    entry: str
    track: str
    protocol: str
    level: str
    split: str
    flipped: int
    before: float
    after: float
    benchmark: str


def tables(attempts: list[Graded], errata: list[Line]) -> tuple[list[Flip], list[Effect]]:
    errata = sorted(errata, key=lambda erratum: erratum.date)
    order = [erratum.id for erratum in errata]
    judged = (a for a in attempts if errata and not a.control and not a.awaiting)
    flips, effects = [], []
    for group in columns.groups(judged, GROUP).values():
        first = group[0]
        where = first.entry, first.track, first.protocol, first.level, first.split
        states = [[_outcome(a, order[step:]) for a in group] for step in range(len(order) + 1)]
        accuracies = [_accuracy(group, outcomes) for outcomes in states]
        for step, erratum in enumerate(errata):
            changed = [
                Flip(erratum.id, *where, a.family, a.variant, a.part, a.run, old, new, a.benchmark)
                for a, old, new in zip(group, states[step], states[step + 1], strict=True)
                if old != new
            ]
            flips += changed
            cited = erratum.id, erratum.date, erratum.family, erratum.reason
            before, after = accuracies[step : step + 2]
            effects.append(Effect(*cited, *where, len(changed), before, after, first.benchmark))
    flips.sort(key=lambda flip: order.index(flip.erratum))
    effects.sort(key=lambda effect: order.index(effect.erratum))
    return flips, list(map(columns.rounded, effects))


def _outcome(attempt: Graded, errata: list[str]) -> str:
    """Under the gold as it stood before all of these errata."""
    if not attempt.before:
        return attempt.outcome
    return next((attempt.before[e] for e in errata if e in attempt.before), attempt.outcome)


def _accuracy(attempts: list[Graded], outcomes: list[str]) -> float:
    pairs = zip(attempts, outcomes, strict=True)
    return Runs((a.family, a.variant, a.part, own == "correct") for a, own in pairs).overall()

"""A family's wordings in order, with the scores on each, as its author reads them."""

from collections import Counter
from collections.abc import Collection

from physassay.corpus import revision
from physassay.corpus.family import Corpus
from physassay.gold import ledger
from physassay.history.rounds import Journal, Round, Tried, Worded
from physassay.records import Record
from physassay.stats.scores import Runs


class RoundScore(Record, frozen=True):
    entry: str
    track: str
    protocol: str
    split: str
    prompts_version: str
    accuracy: float | None
    outcomes: dict[str, int]
    date: str
    before_erratum: bool  # an earlier wording is not graded again


class Revision(Record, frozen=True):
    wording: str
    date: str  # empty if no model has tried it
    present: bool
    text: str
    scores: list[RoundScore]


def of(corpus: Corpus, name: str) -> list[Revision]:
    """It also serves a family that has been removed."""
    journal, present, errata = Journal(corpus.workspace, name), "", 0
    wordings = {own.wording: own for own in journal.wordings.values()}
    if name in corpus or not wordings:
        family = corpus[name]
        present, errata = revision.version(family), len(ledger.errata(ledger.of(family)))
        wordings.setdefault(present, Worded(name, present, "", revision.text(family)))
    found = []
    for version, wording in wordings.items():
        rounds = sorted(own for own in journal.rounds if own.wording == version)
        scores = [_score(own, journal.rounds[own].values(), errata) for own in rounds]
        found.append(Revision(version, wording.date, version == present, wording.text, scores))
    return found


def _score(own: Round, attempts: Collection[Tried], errata: int) -> RoundScore:
    runs = Runs((own.family, a.point, a.part, a.outcome == "correct") for a in attempts)
    return RoundScore(
        entry=own.entry,
        track=own.track,
        protocol=own.protocol,
        split=own.split,
        prompts_version=own.prompts_version,
        accuracy=round(runs.overall(), 6) if all(a.outcome for a in attempts) else None,
        outcomes=dict(sorted(Counter(a.outcome or "awaiting" for a in attempts).items())),
        date=max(a.date for a in attempts),
        before_erratum=any(a.errata < errata for a in attempts),
    )

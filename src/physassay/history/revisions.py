"""A family's wordings in order, with the scores on each, as its author reads them."""

from collections import Counter
from collections.abc import Collection

from physassay.corpus import revision
from physassay.corpus.family import Corpus
from physassay.gold import ledger
from physassay.history.rounds import Journal, Round, Tried, Worded
from physassay.records import FULL, Record, wording_of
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
    name: str  # of the wording that this is a version of


def revisions_of(corpus: Corpus, name: str) -> list[Revision]:
    """The versions of a family's wordings, oldest first, even if the family has been removed."""
    journal, present, errata = Journal(corpus.workspace, name), dict[str, str](), 0
    versions = {own.wording: own for own in journal.wordings.values()}
    if name in corpus or not versions:
        family = corpus[name]
        errata = len(ledger.errata(ledger.family_lines(family)))
        for wording in family.wordings:
            present.setdefault(version := revision.version(family, wording), wording)
            versions.setdefault(version, Worded(name, version, "", revision.text(family, wording)))
    found = []
    for version, worded in versions.items():
        rounds = sorted(own for own in journal.rounds if own.wording == version)
        scores = [_score(own, journal.rounds[own].values(), errata) for own in rounds]
        wording = wording_of(rounds[0].protocol) if rounds else present.get(version, FULL)
        found.append(
            Revision(version, worded.date, version in present, worded.text, scores, wording)
        )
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

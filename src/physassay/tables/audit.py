"""The places in agents' transcripts that may be ways round the rules."""

from physassay.records import Graded, Record


class Audited(Record, frozen=True):
    """A row of audit.csv, as far as `evidence`. The report needs the rest too."""

    entry: str
    track: str
    split: str
    family: str
    variant: str
    run: int
    outcome: str
    finding: str
    source: str
    evidence: str
    part: str
    protocol: str


def rows(attempts: list[Graded]) -> list[Audited]:
    return [
        Audited(
            a.entry,
            a.track,
            a.split,
            a.family,
            a.variant,
            a.run,
            a.outcome,
            found.finding,
            found.source,
            found.evidence,
            a.part,
            a.protocol,
        )
        for a in attempts
        for found in a.findings
    ]

"""Write the leaderboard and, beside it, the disputes, comparisons and effects of errata."""

import functools
import json
from collections import Counter
from pathlib import Path

from msgspec.structs import astuple
from pandas import DataFrame

from physassay.errors import warn
from physassay.gold import ledger
from physassay.history import releases
from physassay.history.rounds import Journal
from physassay.models.store import on_track
from physassay.records import Finding, Graded
from physassay.scoring import disputes
from physassay.scoring.answer_key import AnswerKey, build
from physassay.scoring.attempts import cells
from physassay.scoring.reviews import Reviews
from physassay.scoring.versions import Labels
from physassay.storage.derived import read_derived
from physassay.storage.files import write_text
from physassay.tables import evidence, flips, frames, leaderboard, provenance
from physassay.tables.results import Scores
from physassay.terminal import plain
from physassay.verifiers import runnable
from physassay.workflow import inputs, job
from physassay.workflow.plan import Plan

AUDITED = ("entry", "track", "split", "family", "variant", "run", "outcome")
LINKED = ("part", "protocol")  # which the report needs too


def audit(graded: list[Graded]) -> DataFrame:
    read = cells([*LINKED, *AUDITED])
    rows = ((*read(attempt), *astuple(found)) for attempt in graded for found in attempt.findings)
    return frames.frame(rows, (*LINKED, *AUDITED, *Finding.__struct_fields__))


def context(
    plan: Plan, graded: list[Graded], key: AnswerKey, released: dict[tuple[str, str], str]
) -> leaderboard.Context:
    external = {}
    if plan.workspace.submissions.exists():
        from physassay.formats.critpt.batches import Submissions, batches

        external = Submissions(plan.workspace).scores(batches(graded))
    frozen = {name for name, entry in plan.config.selected().items() if entry.frozen}
    for name in sorted(frozen - {attempt.entry for attempt in graded}):
        warn(
            f"{name} is frozen and has no row, since it has answered none of these questions under "
            "these prompts and settings."
        )
    parts = Counter((i.family.benchmark, i.variant.split, i.evidence.level) for i in key.values())
    parts.update(
        (i.family.benchmark, i.variant.split, "terse")
        for i in key.values()
        if i.family.terse and i.evidence.level == "challenge"
    )
    closed: Counter[str] = Counter()
    for family in plan.with_tasks:
        trials = (runnable.stored(family, track) for track in family.problem.tasks)
        if cause := next((trial.cause for trial in trials if trial and trial.cause), ""):
            warn(plain(f"{family.id} is not runnable here, so no model was asked it: {cause}"))
            closed[family.benchmark] += 1
    return leaderboard.Context(external, frozen, parts, plan.critpt_prompts(), released, closed)


def note_rounds(plan: Plan, graded: list[Graded], key: AnswerKey) -> None:
    entries = plan.config.selected()

    @functools.cache
    def store_name(name: str, track: str) -> str:
        return on_track(plan.workspace, entries[name], track).folder.name if name in entries else ""

    errata = {name: len(ledger.errata(plan.gold(name).ledger)) for name in plan.families}
    Journal(plan.workspace).note(graded, key, store_name, errata)


def main(
    plan: Plan, output: Path, scores: Path, *, attempts: Path, statements: Path, answer_key: Path
) -> None:
    workspace, folder, graded = plan.workspace, output.parent, list(read_derived(attempts, Graded))
    certificates = list(inputs.certificates(plan, answer_key))
    key = build(plan.corpus, certificates, plan.splits)
    models = {name: entry.model for name, entry in plan.config.selected().items()}
    cache = workspace.work / "doubts.json"
    disputed, doubts = disputes.build(graded, key, Reviews(workspace), models, cache)
    boards = Labels(workspace, plan.config, key, inputs.statements(plan, statements)).boards()
    table, known = leaderboard.attempts_frame(graded), releases.every(workspace)
    released = releases.matching(known, boards)
    board, comparisons = leaderboard.build(table, context(plan, graded, key, released))
    leaderboard.warn_of_mixed(board)
    drift = releases.drift(known[-1], boards) if known else None
    if drift and drift.drift:
        warn(
            f"this run has drifted from the release {drift.name}: {'; '.join(drift.drift)}. "
            f"`physassay release diff {drift.name}` says how."
        )
    errata = [line for name in plan.families for line in ledger.errata(plan.gold(name).ledger)]
    flipped, effects = flips.tables(table, errata)
    made = Scores(
        leaderboard=board,
        comparisons=comparisons,
        disputes=frames.of(disputed, disputes.Dispute),
        doubts=frames.of(doubts, disputes.Dispute),
        errata=effects,
        audit=audit(graded),
        evidence=evidence.build(plan.corpus, certificates, table),
    )
    frames.save(scores, made)
    frames.write(folder / "disputes.csv", made.disputes, disputes.COLUMNS)
    frames.write(folder / "errata_flips.csv", flipped)
    frames.write(folder / "errata_scores.csv", effects)
    frames.write(folder / "audit.csv", made.audit.drop(columns=list(LINKED)))
    frames.write(folder / "evidence.csv", made.evidence)
    frames.write(folder / "comparisons.csv", comparisons)
    frames.write(folder / "scores.csv", leaderboard.plotted(board))
    origin = provenance.record(workspace, plan.config, board.gold_version, boards, drift)
    write_text(folder / "versions.json", json.dumps(origin["versions"], indent=2) + "\n")
    write_text(folder / "provenance.json", json.dumps(origin, indent=2) + "\n")
    metrics = json.dumps(leaderboard.metrics(board), indent=2, sort_keys=True)
    write_text(folder / "metrics.json", metrics + "\n")
    note_rounds(plan, graded, key)
    frames.write(output, board)


if __name__ == "__main__":
    job.run(main)

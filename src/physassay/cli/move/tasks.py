"""What the commands say of Harbor's tasks: whether they run here, and how its verdicts compare."""

import fnmatch
from collections import Counter, defaultdict
from typing import Annotated

import typer

from physassay.corpus.family import Corpus, Family
from physassay.errors import AssayError, warn
from physassay.models.imported import ImportedAttempt
from physassay.terminal import plain
from physassay.verifiers import original, trials
from physassay.workflow.plan import Plan
from physassay.workspace import Workspace


def try_tasks(families: list[Family], again: bool) -> int:
    """Print how each task fares, and return how many are not runnable."""
    counts: Counter[str] = Counter()
    for family in families:
        unmet: dict[str, None] = {}
        for track in family.problem.tasks:
            trial = trials.obtain(family, track, again)
            kept = original.kept_task(family.folder, track)
            place = f"{family.id} ({track})"
            if trial.cause:
                warn(plain(f"{place} is not runnable, so no model will be asked it: {trial.cause}"))
                counts["not runnable"] += 1
                continue
            counts["runnable"] += 1
            where = f"its own image, {trial.image[:19]}" if trial.image else "the usual sandbox"
            shown = "its solution scores 1, and an empty answer 0"
            shown = shown if trial.confirmed else "it has no solution, so that is not confirmed"
            print(f"{place} runs in {where}: {shown}.")
            listed = family.problem.imported.unmet if family.problem.imported else []
            if trial.image and kept:
                listed = [
                    *kept.unmet,
                    *(text for text in listed if ".env." in text or "allowed_" in text),
                ]
            unmet |= dict.fromkeys(listed)
        for text in unmet:
            warn(plain(f"{family.id}: not honoured: {text}"))
    if counts:
        print(f"{counts['runnable']} of {counts.total()} tasks are runnable on this machine.")
    return counts["not runnable"]


def check_tasks(
    names: Annotated[list[str] | None, typer.Argument(metavar="[FAMILY]...")] = None,
) -> None:
    """Try imported Harbor tasks with their own solutions. The status is 1 if one cannot run."""
    corpus = Corpus(Workspace.require())
    chosen = [] if names else list(corpus.folders)
    for name in names or ():
        chosen += fnmatch.filter(corpus.folders, name) or [corpus.require(name).name]
    if not (families := [corpus[name] for name in chosen if corpus[name].problem.tasks]):
        raise AssayError("There is no imported Harbor task. See `physassay import harbor`.")
    if try_tasks(families, again=True):
        raise typer.Exit(1)


def compare_with_harbor(plan: Plan, attempts: list[ImportedAttempt]) -> None:
    """Grade the trials that have a reward, and name each whose verdict is not Harbor's."""
    from physassay.workflow import preview  # slow to load, and no other import needs it

    rewarded = [attempt for attempt in attempts if attempt.trial_reward is not None]
    trials = defaultdict(list)
    for given, graded in zip(rewarded, preview.graded(plan, rewarded), strict=True):
        trials[given.trial_name, given.trial_reward or 0].append(graded)
    counts: Counter[str] = Counter()
    for (name, reward), parts in trials.items():
        share = sum(part.outcome == "correct" for part in parts) / len(parts)
        # Only a linked set has a reward for each of its problems.
        same = abs(share - reward) < 1e-3 if parts[1:] else (reward >= 1) == bool(share)
        if any(part.external for part in parts):
            counts["external"] += 1
        elif same and all(part.outcome != "undecided" for part in parts):
            counts["same"] += 1
        else:
            counts["other"] += 1
            ours = "; ".join(f"{part.outcome} ({part.reason})" for part in parts)
            warn(plain(f"{name}: Harbor's reward is {reward:g}, and here it is {ours}"))
    if counts:
        print(
            f"Of {counts.total()} trials with a reward, {counts['same']} get the same verdict here "
            f"and {counts['other']} another. {counts['external']} cannot be graded here, and "
            "count with Harbor's reward, marked as external."
        )

"""Tries an imported task with its own solution and with no answer, before any model is paid."""

import asyncio
import contextlib
import math
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from physassay.corpus.family import Family
from physassay.errors import AssayError
from physassay.sandbox import engine
from physassay.sandbox.sessions import folders, preflight
from physassay.sandbox.sessions.backends import opened
from physassay.sandbox.sessions.container import TooLarge
from physassay.sandbox.sessions.enclosure import SandboxEnded
from physassay.sandbox.sessions.proxy import Proxy
from physassay.sandbox.sessions.view import CONTAINER, View
from physassay.storage import locks
from physassay.verifiers import original, runnable, task_files, task_images, verifier
from physassay.verifiers.artifacts import Artifacts
from physassay.verifiers.original import Original
from physassay.verifiers.runnable import Tryout
from physassay.verifiers.verifier import Judged, Submission

_SOLUTION_HOURS = 1  # if the task sets no limit
_AGAIN = "Then run `physassay check-tasks`."


class _Failed(Exception):
    """Why a task is not runnable in one way."""


def submission(
    family: Family, track: str, files: Artifacts, trial: Tryout | None = None
) -> Submission:
    own, workspace = runnable.own_track(family, track), family.workspace
    task, kept = family.problem.tasks[own], original.kept_task(family.folder, own)
    trial = trial or obtain(family, track)
    return Submission(workspace, family.folder, task, kept, trial, files, workspace.left)


def obtain_all(families: Iterable[Family]) -> None:
    for family in families:
        for track in family.problem.tasks:
            obtain(family, track)


def obtain(family: Family, track: str, again: bool = False) -> Tryout:
    if not again and (trial := runnable.stored(family, track)):
        return trial
    with locks.exclusive(family.workspace.scratch / "locks" / f"{family.id}.trial"):
        if again or not (trial := runnable.stored(family, track)):
            trial = _tried(family, runnable.own_track(family, track))
            runnable.store(family, track, trial)
    return trial


def _ways(family: Family, kept: Original | None) -> list[bool]:
    """For each way to try, in order, whether it is in the task's own image."""
    if not kept or not kept.has_image or CONTAINER not in preflight.wanted():
        return [False]
    imported = family.problem.imported
    if sys.platform == "linux" and not kept.shared and not (imported and imported.unmet):
        with contextlib.suppress(AssayError):
            if verifier.usual_view(family.workspace).backend != CONTAINER:
                return [False, True]
    return [True, False]


def _tried(family: Family, track: str) -> Tryout:
    kept, causes = original.kept_task(family.folder, track), {}
    for in_image in _ways(family, kept):
        try:
            image = task_images.of_agent(kept).image if kept and in_image else ""
            return _confirmed(submission(family, track, {}, Tryout(image=image)), track)
        except (_Failed, OSError, AssayError) as error:
            causes[in_image] = " ".join(str(error).split()).rstrip(".")
    said = [f"{'in' if way else 'without'} its own image, {cause}" for way, cause in causes.items()]
    return Tryout(cause=f"{'; '.join(said)}. {_remedy(kept, True in causes)}")


def _remedy(kept: Original | None, image_was_tried: bool) -> str:
    if not kept:
        return "Import the task again, so that its own image can be built."
    if kept.has_image and not image_was_tried:
        return f"Unset {preflight.SETTING}, so that its own image can be used. {_AGAIN}"
    try:
        engine.find()
    except OSError:
        return f"{engine.REMEDY} {_AGAIN}"
    if kept.unmet:
        return f"It also needs what only Harbor gives ({', '.join(kept.unmet)}), so run it there."
    return "Check the network and `physassay check-tasks`, or repair the task and import it again."


def _score(judged: Judged) -> str:
    said = next(iter(judged.complaints.values()), judged.ending)
    score = f"scores {judged.reward:g}" if math.isfinite(judged.reward) else "gets no reward"
    return f"{score} ({said})" if said else score


def _confirmed(empty: Submission, track: str) -> Tryout:
    """Raises unless the solution scores 1 and an empty answer 0, as far as there is a solution."""
    kept, trial = empty.original, empty.trial
    if kept and kept.has_solution:
        with folders.temporary_home(empty.workspace) as home:
            files = _solved(empty, kept, track, home)
            solved = verifier.judge(replace(empty, files=files, archives=home))
        if not (solved.reward >= 1 or solved.manual):
            raise _Failed(f"its own solution {_score(solved)}")
        trial = Tryout(image=trial.image, confirmed=True, harmless=tuple(solved.complaints))
    elif kept and kept.unmet:
        raise _Failed("it has no solution to show that it works")
    if not trial.image:
        with folders.temporary_home(empty.workspace) as home:
            folders.write(home, _imitated(empty).files)  # as an agent's sandbox would be
    blank = verifier.judge(empty)
    if blank.reward >= 1 or (trial.confirmed and not math.isfinite(blank.reward)):
        raise _Failed(f"an empty answer {_score(blank)}")
    if complaint := verifier.excuse(blank, trial):
        raise _Failed(f"its verifier cannot run ({complaint})")
    return trial


def _imitated(given: Submission) -> View:
    return task_images.imitated(verifier.usual_view(given.workspace), given.task, given.folder)


def _solved(given: Submission, kept: Original, track: str, home: Path) -> Artifacts:
    """What the solution leaves, when it runs as an agent would."""
    task, seconds = given.task, 3600 * (given.task.limits.hours or _SOLUTION_HOURS)
    solution = {f"/solution/{k}": (data, 0o755) for k, (data, _) in kept.under("solution").items()}
    view = task_images.of_agent(kept) if given.trial.image else _imitated(given)
    view.writable.append("/solution")
    own = {k: str(v) for k, v in kept.table("solution", "env").items() if "${" not in str(v)}
    variables = task.variables | {"DEBIAN_FRONTEND": "noninteractive"} | own

    async def run() -> Artifacts:
        proxy = Proxy([]) if track == "realistic" else None
        async with opened(view, home, task.limits, variables, proxy) as box:
            await task_files.place(box, view.files | solution)
            if (await box.run(["bash", "/solution/solve.sh"], "", seconds, 300)).status is None:
                raise _Failed("its own solution runs out of time")
            if container := task_files.tasks_image(box):
                return await task_files.taken(container, kept, task, home)
            return await task_files.read(box, task.collected)

    try:
        return asyncio.run(run())
    except SandboxEnded:
        raise _Failed("its own solution exceeds a limit") from None
    except TooLarge:
        raise _Failed("its own solution leaves too much to keep") from None

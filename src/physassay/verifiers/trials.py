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
from physassay.sandbox.sessions import enclosure as sandbox
from physassay.sandbox.sessions import preflight
from physassay.sandbox.sessions.backends import outside
from physassay.sandbox.sessions.contained import Container, TooLarge, enclosure
from physassay.sandbox.sessions.enclosure import Enclosure, SandboxEnded
from physassay.sandbox.sessions.view import CONTAINER, View
from physassay.sandbox.sessions.web import Proxy
from physassay.storage import locks
from physassay.verifiers import artifacts, original, runnable, task_images, verifier
from physassay.verifiers.artifacts import Artifacts, place_files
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
    task, kept = family.problem.tasks[own], original.of(family.folder, own)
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
            runnable.store(
                family, track, trial := _tried(family, runnable.own_track(family, track))
            )
    return trial


def _ways(family: Family, kept: Original | None) -> list[bool]:
    """For each way to try, in order, whether it is in the task's own image."""
    if not kept or not kept.has_image or CONTAINER not in preflight.wanted():
        return [False]
    imported = family.problem.imported
    if sys.platform == "linux" and not kept.shared and not (imported and imported.unmet):
        with contextlib.suppress(AssayError):
            if verifier.usual_sandbox(family.workspace)[0] != CONTAINER:
                return [False, True]
    return [True, False]


def _tried(family: Family, track: str) -> Tryout:
    kept, causes = original.of(family.folder, track), {}
    for in_image in _ways(family, kept):
        try:
            image = task_images.of_agent(kept).identity if kept and in_image else ""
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
        with verifier.temporary_home(empty.workspace) as home:
            files = _solved(empty, kept, track, home)
            solved = verifier.judge(replace(empty, files=files, archives=home))
        if not (solved.reward >= 1 or solved.manual):
            raise _Failed(f"its own solution {_score(solved)}")
        trial = Tryout(image=trial.image, confirmed=True, harmless=tuple(solved.complaints))
    elif kept and kept.unmet:
        raise _Failed("it has no solution to show that it works")
    with verifier.temporary_home(empty.workspace) as home:
        if not trial.image:
            sandbox.prepare(home, empty.task.writable)
            place_files(home, empty.task, empty.folder)  # as an agent's sandbox would be
    blank = verifier.judge(empty)
    if blank.reward >= 1 or (trial.confirmed and not math.isfinite(blank.reward)):
        raise _Failed(f"an empty answer {_score(blank)}")
    if complaint := verifier.excuse(blank, trial):
        raise _Failed(f"its verifier cannot run ({complaint})")
    return trial


async def _solve(box: Enclosure, given: Submission, kept: Original) -> None:
    seconds = 3600 * (given.task.limits.hours or _SOLUTION_HOURS)
    try:
        ran = await box.run(["bash", "/solution/solve.sh"], "", seconds, 300)
    except SandboxEnded:
        raise _Failed("its own solution exceeds a limit") from None
    if ran.status is None:
        raise _Failed("its own solution runs out of time")


def _solved(given: Submission, kept: Original, track: str, home: Path) -> Artifacts:
    """What the solution leaves, when it runs as an agent would."""
    task = given.task
    solution = {
        f"/solution/{name}": (data, 0o755) for name, (data, _) in kept.under("solution").items()
    }
    image = task_images.of_agent(kept) if given.trial.image else None
    if image:
        backend, view = CONTAINER, View(image=image.identity, user=image.user)
    else:
        backend, view = verifier.usual_sandbox(given.workspace)
        view = replace(view, writable=[*task.writable, "/solution"])
        sandbox.prepare(home, view.writable)
        place_files(home, task, given.folder)
        for inside, (data, mode) in solution.items():
            outside(home, inside).parent.mkdir(parents=True, exist_ok=True)
            outside(home, inside).write_bytes(data)
            outside(home, inside).chmod(mode)
    box = enclosure(backend, view, home, task.limits)
    box.workdir = image.workdir if image else task.workdir
    own = {k: str(v) for k, v in kept.table("solution", "env").items() if "${" not in str(v)}
    box.variables = task.variables | {"DEBIAN_FRONTEND": "noninteractive"} | own

    async def run() -> Artifacts:
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(box.close)
            if track == "realistic":
                await stack.enter_async_context(Proxy([]).serving(box))
            if image and isinstance(box, Container):
                await task_images.place(box, image.files | solution)
                await _solve(box, given, kept)
                return await task_images.taken(box, kept, task, home)
            await _solve(box, given, kept)
        return artifacts.gather(lambda path: outside(home, path), task.collected, [])

    try:
        return asyncio.run(run())
    except TooLarge:
        raise _Failed("its own solution leaves too much to keep") from None

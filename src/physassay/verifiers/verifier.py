"""Runs an imported task's own verifier, in the task's image or else in an agent's usual sandbox."""

import asyncio
import contextlib
import functools
import json
import math
import re
import shutil
import tarfile
import tempfile
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from physassay.corpus.schema import LOGGED, HarborTask
from physassay.errors import AssayError, shown
from physassay.grading import SandboxUnavailable, Verdict
from physassay.sandbox.sessions import enclosure as sandbox
from physassay.sandbox.sessions import preflight, view
from physassay.sandbox.sessions.backends import outside
from physassay.sandbox.sessions.contained import Container, TooLarge, enclosure
from physassay.sandbox.sessions.enclosure import Enclosure, SandboxEnded
from physassay.sandbox.sessions.view import CONTAINER, View
from physassay.sandbox.sessions.web import Proxy
from physassay.verifiers import artifacts, task_images
from physassay.verifiers.artifacts import ARCHIVE, Artifacts
from physassay.verifiers.original import Original
from physassay.verifiers.runnable import Tryout
from physassay.verifiers.task_images import VERIFIER_LOGS
from physassay.workspace import Workspace

_LATE = "it ran out of time"
_MANUAL = "the task's verifier leaves it to manual review."
BROKEN = "the task's verifier could not run"
_OUTPUT_BYTES = 200_000
# Signs in a verifier's output that its own tools failed it. Most then write a reward of 0 anyway.
_COMPLAINTS = {
    "tool": r"\S+: (?:command not found|not found$)",
    "module": r"No module named '?(\w+)",
    "network": r"Could not resolve (?:host|proxy)|Temporary failure (?:in name res|resolving)"
    r"|Failed to (?:fetch|download)|Network is unreachable|error sending request|ProxyError"
    r"|CONNECT tunnel failed|502 +Bad Gateway|Could not find a version that satisfies",
}


@dataclass(frozen=True)
class Submission:
    workspace: Workspace
    folder: Path  # the family's
    task: HarborTask
    original: Original | None
    trial: Tryout
    files: Artifacts
    archives: Path  # the folder of the file that ARCHIVE names


class Judged(NamedTuple):
    reward: float  # NaN if it gave none
    manual: bool
    output: str
    complaints: dict[str, str]  # the first of each kind

    @property
    def ending(self) -> str:
        return " ".join(self.output.split())[-300:]


@functools.cache
def usual_sandbox(workspace: Workspace) -> tuple[str, View]:
    def views(backend: str) -> View:
        shown = view.plain_view(workspace, backend)
        if backend != CONTAINER:  # for the tasks that we export
            shown.mounts |= view.library_mounts(("python-flint", "pint"))
        return shown

    return preflight.choose(views, workspace)


@contextlib.contextmanager
def temporary_home(workspace: Workspace) -> Iterator[Path]:
    with preflight.scratch_folder(workspace) as folder:
        try:
            yield Path(folder, "home")
        finally:
            sandbox.discard(Path(folder, "home"))


def verify(submission: Submission) -> Verdict:
    """Correct if the reward is 1. A verifier that could not run leaves the attempt undecided."""
    trial = submission.trial
    if trial.cause or (ARCHIVE in submission.files and not trial.image):
        cause = trial.cause or "it was tried in its own image, which needs Docker or Podman"
        raise SandboxUnavailable(f"{submission.folder.name} is not runnable here: {cause}")
    try:
        judged = judge(submission)
    except AssayError as error:
        raise SandboxUnavailable(str(error)) from None
    except OSError as error:
        return Verdict("undecided", f"{BROKEN} ({error.strerror or error})")
    if not math.isfinite(judged.reward):
        said = judged.ending or "no output"
        return Verdict("undecided", f"the task's verifier wrote no reward: {said}")
    if judged.reward < 1 and judged.manual:
        return Verdict("undecided", f"{_MANUAL} {judged.ending}".strip())
    if judged.reward < 1 and (complaint := excuse(judged, trial)):
        return Verdict("undecided", f"{BROKEN}: {complaint}")
    outcome = by_reward(judged.reward, "").outcome
    return Verdict(outcome, f"the task's verifier gives {judged.reward:g}. {judged.ending}".strip())


def excuse(judged: Judged, trial: Tryout) -> str:
    """Where the solution has passed, the tools are there, and only a download can have failed."""
    kinds = {"network"} - set(trial.harmless) if trial.confirmed else set(_COMPLAINTS)
    return next((text for kind, text in judged.complaints.items() if kind in kinds), "")


def by_reward(reward: float, why: str) -> Verdict:
    reason = f"external: Harbor's reward is {reward:g}. {why}".strip()
    return Verdict("correct" if reward >= 1 else "wrong", reason)


def is_manual(verdict: Verdict) -> bool:
    return verdict.reason.startswith(_MANUAL)


def caveat_of(verdict: Verdict) -> str:
    """Why a verifier may judge otherwise next time, if it may."""
    if verdict.reason.endswith(_LATE):
        return "a task's verifier ran out of wall-clock time"
    broken = verdict.outcome == "undecided" and not is_manual(verdict)
    return "a task's verifier could not run or gave no reward" if broken else ""


def judge(submission: Submission) -> Judged:
    """Raises OSError if the sandbox fails, and AssayError if there is none."""
    with temporary_home(submission.workspace) as home:
        run = _in_image if submission.trial.image else _in_usual_sandbox
        logs, output = run(submission, home)
    try:
        text = logs.get(f"{VERIFIER_LOGS}/reward.json") or logs[f"{VERIFIER_LOGS}/reward.txt"]
        reward = reward_of(json.loads(text) if text.lstrip().startswith("{") else {"reward": text})
    except (KeyError, ValueError, TypeError, RecursionError):
        reward = math.nan
    # A script may send its own output to the folder of logs.
    said = "\n".join(
        [output, *(text for name, text in logs.items() if name.endswith((".log", ".txt")))]
    )
    complaints: dict[str, str] = {}
    for kind, pattern in _COMPLAINTS.items():
        for found in re.finditer(pattern, said, re.MULTILINE):
            # A module that the instruction names may be the agent's to write.
            if kind != "module" or f"{found[1]}.py" not in submission.task.instruction:
                complaints.setdefault(kind, found[0])
    return Judged(reward, f"{VERIFIER_LOGS}/manual_review.json" in logs, output, complaints)


def reward_of(rewards: dict[str, float | str]) -> float:
    return float(rewards["reward"]) if "reward" in rewards else min(map(float, rewards.values()))


async def _run(box: Enclosure, submission: Submission) -> str:
    command = ["sh", "-c", "chmod -R u+rwx /tests 2>/dev/null; exec bash /tests/test.sh"]
    try:
        ran = await box.run(command, "", submission.task.verifier_seconds, _OUTPUT_BYTES)
    except SandboxEnded:
        return "it exceeded a limit"
    return _LATE if ran.status is None else ran.output


@contextlib.asynccontextmanager
async def _opened(box: Enclosure, submission: Submission) -> AsyncIterator[None]:
    """The agent's code may run there, so the network that the task declares goes by our proxy."""
    hosts = submission.original.verifier_hosts if submission.original else []
    box.variables = dict(submission.task.verifier_variables)
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(box.close)
        if hosts != []:
            await stack.enter_async_context(Proxy([], hosts).serving(box))
        yield


def _in_usual_sandbox(submission: Submission, home: Path) -> tuple[Artifacts, str]:
    (backend, shown), task = usual_sandbox(submission.workspace), submission.task
    workdir = task.verifier_workdir or task.workdir
    shown = replace(shown, writable=["/tests", workdir, *task.collected, *task.verifier_files])
    sandbox.prepare(home, shown.writable)
    for inside in (VERIFIER_LOGS, LOGGED, workdir):
        outside(home, inside).mkdir(parents=True, exist_ok=True)
    files = {k: (submission.folder / v).read_bytes() for k, v in task.verifier_files.items()}
    files |= {k: v.encode(errors="surrogateescape") for k, v in submission.files.items()}
    for inside, data in files.items():
        outside(home, inside).parent.mkdir(parents=True, exist_ok=True)
        outside(home, inside).write_bytes(data)
    shutil.copytree(submission.folder / task.verifier, outside(home, "/tests"), dirs_exist_ok=True)
    box = enclosure(backend, shown, home, task.limits)
    box.workdir = workdir

    async def run() -> str:
        async with _opened(box, submission):
            return await _run(box, submission)

    output = asyncio.run(run())
    return artifacts.gather(lambda path: outside(home, path), [VERIFIER_LOGS], []), output


def _in_image(submission: Submission, home: Path) -> tuple[Artifacts, str]:
    assert submission.original
    task, files = submission.task, submission.files
    image = task_images.of_verifier(submission.original, submission.folder / task.verifier)
    box = Container(CONTAINER, View(image=image.identity, user=image.user), home, task.limits)
    box.workdir = image.workdir
    tests = {path: file for path, file in image.files.items() if path.startswith("/tests/")}
    given = {path: file for path, file in image.files.items() if path not in tests}
    if ARCHIVE not in files:
        given |= {k: (v.encode(errors="surrogateescape"), 0o777) for k, v in files.items()}
    elif not (submission.archives / Path(files[ARCHIVE]).name).exists():
        raise AssayError(f"{shown(submission.archives)}/ lacks an agent's files. Run `dvc pull`.")

    async def run() -> tuple[Artifacts, str]:
        async with _opened(box, submission):
            if given:
                await task_images.place(box, given)
            if ARCHIVE in files:
                with (submission.archives / Path(files[ARCHIVE]).name).open("rb") as archive:
                    await box.unpack(archive)
            # Last, so that nothing of the agent's takes the place of a test or of the reward.
            await task_images.place(box, tests, (VERIFIER_LOGS, *(["/tests"] if tests else [])))
            output = await _run(box, submission)
            if not box.is_running:
                return {}, output
            with tempfile.TemporaryFile() as logs:
                try:
                    await box.pack(logs, [VERIFIER_LOGS])
                    logs.seek(0)
                    return task_images.readable(logs, [VERIFIER_LOGS]), output
                except (TooLarge, tarfile.TarError, EOFError):
                    raise OSError("its logs are too large, or damaged") from None

    return asyncio.run(run())

"""Runs an imported task's own verifier, in the task's image or else in an agent's usual sandbox."""

import asyncio
import functools
import json
import math
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from physassay.corpus.schema import LOGGED, HarborTask
from physassay.errors import AssayError, shown
from physassay.grading import SandboxUnavailable, Verdict
from physassay.sandbox.images import Context
from physassay.sandbox.sessions import folders, preflight
from physassay.sandbox.sessions.backends import opened
from physassay.sandbox.sessions.container import Container
from physassay.sandbox.sessions.enclosure import SandboxEnded
from physassay.sandbox.sessions.proxy import Proxy
from physassay.sandbox.sessions.view import View, plain_view
from physassay.verifiers import task_files, task_images
from physassay.verifiers.artifacts import ARCHIVE, Artifacts
from physassay.verifiers.original import Original
from physassay.verifiers.runnable import Tryout
from physassay.verifiers.task_files import VERIFIER_LOGS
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
def usual_view(workspace: Workspace) -> View:
    return preflight.choose(functools.partial(plain_view, workspace), workspace)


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
    with folders.temporary_home(submission.workspace) as home:
        logs, output = asyncio.run(_run(submission, _view(submission), home))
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


def _view(submission: Submission) -> View:
    task, folder = submission.task, submission.folder
    if submission.trial.image and submission.original:
        return task_images.of_verifier(submission.original, folder / task.verifier)
    workdir = task.verifier_workdir or task.workdir
    files = {f"{path}/": (b"", 0o777) for path in (VERIFIER_LOGS, LOGGED, workdir)}
    files |= {k: ((folder / name).read_bytes(), 0o644) for k, name in task.verifier_files.items()}
    writable = ["/tests", workdir, *task.collected, *task.verifier_files]
    return replace(
        usual_view(submission.workspace), writable=writable, workdir=workdir, files=files
    )


async def _run(submission: Submission, view: View, home: Path) -> tuple[Artifacts, str]:
    """The verifier's logs and its output."""
    task = submission.task
    # The agent's code may run there, so the network that the task declares goes by our proxy.
    hosts = submission.original.verifier_hosts if submission.original else []
    proxy = None if hosts == [] else Proxy([], hosts)
    command = ["sh", "-c", "chmod -R u+rwx /tests 2>/dev/null; exec bash /tests/test.sh"]
    async with opened(view, home, task.limits, task.verifier_variables, proxy) as box:
        if container := task_files.tasks_image(box):
            await _furnish(container, submission)
        else:
            folders.write(home, view.files | _handed_in(submission, 0o644))
            tests = folders.outside(home, "/tests")
            shutil.copytree(submission.folder / task.verifier, tests, dirs_exist_ok=True)
        try:
            ran = await box.run(command, "", task.verifier_seconds, _OUTPUT_BYTES)
            output = _LATE if ran.status is None else ran.output
        except SandboxEnded:
            output = "it exceeded a limit"
        return await task_files.read(box, [VERIFIER_LOGS]), output


def _handed_in(submission: Submission, mode: int) -> Context:
    return {k: (v.encode(errors="surrogateescape"), mode) for k, v in submission.files.items()}


async def _furnish(box: Container, submission: Submission) -> None:
    tests = {path: file for path, file in box.view.files.items() if path.startswith("/tests/")}
    given = {path: file for path, file in box.view.files.items() if path not in tests}
    if ARCHIVE not in submission.files:
        given |= _handed_in(submission, 0o777)
    if given:
        await task_files.place(box, given)
    if ARCHIVE in submission.files:
        path = submission.archives / Path(submission.files[ARCHIVE]).name
        if not path.exists():
            raise AssayError(f"{shown(path.parent)}/ lacks an agent's files. Run `dvc pull`.")
        with path.open("rb") as archive:
            await box.unpack(archive)
    # Last, so that nothing of the agent's takes the place of a test or of the reward.
    await task_files.place(box, tests, (VERIFIER_LOGS, *(["/tests"] if tests else [])))

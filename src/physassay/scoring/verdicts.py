"""Verdicts by the content of answer and question, so that each is reached once."""

import base64
import dataclasses
import hashlib
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from physassay.config import Config
from physassay.corpus import fixed, parts
from physassay.errors import warn
from physassay.grading import Grader, Limits, Question, SandboxUnavailable, Verdict
from physassay.grading.pool import spread
from physassay.records import Correction, Graded
from physassay.scoring.answer_key import Item
from physassay.storage.files import digest, write_bytes
from physassay.storage.versions import code_version
from physassay.verifiers import artifacts
from physassay.workspace import Workspace

if TYPE_CHECKING:
    from physassay.verifiers.verifier import Submission

_VERIFIER_WORK = 5


class _Order(NamedTuple):
    reply: str
    question: Question | None  # None if only a verifier can judge
    trusted: bool = False
    rehearsal: bool = False
    submission: "Submission | None" = None
    overlay: Path | None = None

    @property
    def work(self) -> float:
        if self.submission:
            return _VERIFIER_WORK
        return self.question.kind.work if self.question else 1


def _settle(grader: Grader, task: _Order) -> tuple[Verdict | None, str]:
    """The verdict, and why it must not be kept, if it must not. There is none with no sandbox."""
    try:
        if not task.question:
            ours = Verdict("wrong", "")
        elif task.rehearsal:
            ours = grader.rehearse(task.reply, task.question)
        else:
            ours = grader.grade(task.reply, task.question, task.trusted)
        if task.submission:
            from physassay.verifiers.verifier import caveat_of, verify

            # The task's verifier decides. The value that we read serves disputes.
            theirs = verify(task.submission)
            return ours._replace(outcome=theirs.outcome, reason=theirs.reason), caveat_of(theirs)
        if task.overlay:
            task.overlay.unlink(missing_ok=True)
        if task.overlay and task.question and ours.value:
            grader.overlay(ours.value, task.question, task.overlay)
        return ours, grader.take_caveat()
    except SandboxUnavailable as error:
        return None, str(error)


class Verdicts:
    def __init__(self, workspace: Workspace, config: Config) -> None:
        self.workspace = workspace
        self._limits = Limits(config.grading.cpu_seconds, config.grading.memory_mb)
        self._code = code_version(
            "values", "notation", "grading", "sandbox", "verifiers", "corpus", "scoring"
        )
        self.known: dict[str, Verdict] = {}
        self._pictures: dict[str, Path] = {}
        self._certified: dict[Path, str] = {}  # the overlays that a certificate holds
        self._wanted: dict[str, set[str]] = defaultdict(set)  # by family
        self._tasks: dict[str, _Order] = {}
        self._questions: dict[tuple[str, str], tuple[Question, str]] = {}
        self.refusals: dict[str, str] = {}  # why an answer could not be graded on this machine
        self._caveats: dict[str, str] = {}  # why a verdict holds for this run only

    def __getitem__(self, key: str) -> Verdict:
        return self.known[key] if key in self.known else Verdict("undecided", self.refusals[key])

    def overlay(self, key: str) -> str:
        """Where in results/ the family's own comparison has drawn an answer, if it has."""
        path = self._pictures.get(key)
        return path.relative_to(self.workspace.results).as_posix() if path and path.exists() else ""

    def _question(self, item: Item, correction: Correction | None) -> tuple[Question, str]:
        where = item.identity, correction.erratum if correction else ""
        if where not in self._questions:
            question, tasks = item.question, item.family.problem.tasks
            if correction:
                part = item.family.problem.parts[item.part]
                question = parts.with_gold(part, question, correction.old)
            content = repr(dataclasses.replace(question, comparison="")), item.version
            name = digest(content, repr(self._limits), repr(tasks))
            self._questions[where] = question, name
        return self._questions[where]

    def want(self, attempt: Graded, item: Item, correction: Correction | None = None) -> str:
        """Ask for a verdict against the gold, or against the value that a correction replaced."""
        question, name = self._question(item, correction)
        family, reply = item.family, attempt.reply
        own = family.problem.task(attempt.track) if family.problem.tasks else None
        files = own and (attempt.artifacts or artifacts.from_reply(own, reply))
        content = f"{name} {attempt.control} {own and [own.verifier, files]} {reply}"
        name = hashlib.sha256(content.encode(errors="surrogatepass")).hexdigest()[:24]
        key, overlay = f"{name}{family.data_key}{self._code}", None
        self._wanted[family.id].add(key)
        if question.comparison and not correction:
            overlay = self.workspace.results / "overlays" / family.id / f"{name}.png"
            self._pictures[key] = overlay
        if key in self._tasks or (
            key in self.known and not (overlay and not overlay.parent.exists())
        ):
            return key
        known = item.evidence.controls.get(digest(reply)) if attempt.control else None
        if known is not None:
            self.known[key] = known
            if overlay:
                self._certified[overlay] = item.evidence.overlays.get(digest(reply), "")
            return key
        task = _Order(reply, question, attempt.control, item.awaiting, overlay=overlay)
        if own:
            from physassay.verifiers import trials

            submission = trials.submission(family, attempt.track, files or {})
            task = _Order("", None, submission=None if correction else submission)
            if item.has_gold:
                spec = fixed.read_spec(family.folder / own.verifier / fixed.SPEC)
                answers = [artifacts.answer(submission.files, path) or "" for path in own.answers]
                task = task._replace(reply=fixed.stated(spec, answers), question=question)
        self._tasks[key] = task
        return key

    @property
    def new(self) -> int:
        return len(self._tasks)

    def lasting(self, family: str) -> tuple[dict[str, Verdict], bool]:
        """Those of a family that hold beyond this run, and whether all of them do."""
        wanted = self._wanted[family]
        kept = {k: self.known[k] for k in wanted if k in self.known and k not in self._caveats}
        return kept, len(kept) == len(wanted)

    def settle(self, cores: int) -> None:
        # Kinds stay together, since a worker restarts for each family's own comparison.
        keys = sorted(self._tasks, key=lambda key: -self._tasks[key].work)
        tasks = [self._tasks[key] for key in keys]
        graded = spread(_settle, tasks, [task.work for task in tasks], cores, self._limits)
        for key, task, (verdict, caveat) in zip(keys, tasks, graded, strict=True):
            if verdict is None:
                self.refusals[key] = caveat
                continue
            self.known[key] = verdict
            if task.overlay:
                task.overlay.parent.mkdir(parents=True, exist_ok=True)
            if caveat:
                self._caveats[key] = caveat
        for path, picture in self._certified.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if picture:
                write_bytes(path, base64.b64decode(picture))
        for caveat in sorted(set(self._caveats.values())):
            warn(f"{caveat}, so those answers are graded again on every run.")
        for refusal in sorted(set(self.refusals.values())):
            warn(f"some answers are left undecided. {refusal}")

"""One agent attempt, from an empty workspace to its stored result."""

import asyncio
import contextlib
import errno
import operator
import re
import signal
import time
from dataclasses import dataclass, replace
from pathlib import Path

from physassay import __version__
from physassay.agents import presets
from physassay.agents.assignment import ANSWER, Assignment
from physassay.agents.gateway import Gateway
from physassay.agents.loop import KILLED, Loop, Unfinished
from physassay.errors import AssayError, shown
from physassay.models.caller import Caller
from physassay.models.faults import quoted
from physassay.models.templates import Prompts
from physassay.records import Call, Ending, Exchange, SessionEnd
from physassay.sandbox.sessions import enclosure as sandbox
from physassay.sandbox.sessions import watchdog
from physassay.sandbox.sessions.contained import Container, TooLarge, enclosure
from physassay.sandbox.sessions.enclosure import Enclosure, Ran, SandboxEnded
from physassay.sandbox.sessions.view import View
from physassay.sandbox.sessions.web import Proxy
from physassay.verifiers import task_images
from physassay.verifiers.artifacts import ARCHIVE, Artifacts
from physassay.verifiers.task_images import TaskImage

_HOME = "/home/agent"
_ENDED: dict[str, Ending] = {"time": "timeout", "archive": "undecided"}  # by any other: no_answer
_LOG_BYTES = 2 << 20
_KILLED_STATUSES = (-signal.SIGKILL, 128 + signal.SIGKILL, None)
_VERSION_SECONDS = 120
_versions: dict[str, str] = {}  # of each preset's program


@dataclass(frozen=True)
class _Worked:
    outcome: Ending
    version: str
    ran: Ran
    refused: list[str]  # by the gateway


@dataclass(frozen=True)
class Setting:
    """Where an attempt runs."""

    backend: str
    view: View
    image: TaskImage | None = None  # if it is the task's own


@dataclass
class Session:
    caller: Caller
    prompts: Prompts
    setting: Setting
    task: Assignment
    key: str
    _taken: Artifacts | None = None  # from the task's own image

    @property
    def home(self) -> Path:
        """It outlives a crash, for the built-in harness to resume in."""
        return self.caller.workspace.scratch / "agents" / self.key

    async def run(self) -> SessionEnd | None:
        """The stored result, or None if something failed and the attempt must go on later."""
        try:
            return await self._run()
        except Unfinished:
            return None
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise AssayError(
                    f"{shown(self.home.parent)}: the disk is full ({error.strerror}), so an "
                    "attempt is left unfinished. Make room, and run again."
                ) from None
            raise AssayError(
                f"The {self.setting.backend} sandbox failed ({error}). Run `physassay doctor`."
            ) from None

    async def _run(self) -> SessionEnd:
        caller, task = self.caller, self.task
        builtin, seconds = caller.entry.harness_name == "builtin", task.hours * 3600
        steps = caller.store.steps(self.key) if builtin else []
        waits = [(step.seconds or 0) if isinstance(step, Call) else 0 for step in steps]
        starts = [0 if isinstance(step, Exchange) else step.elapsed for step in steps]
        spent = max(map(operator.add, starts, waits), default=0)
        backend, image = self.setting.backend, self.setting.image
        # What is written in a task's own image goes with its container.
        lost = not steps or not self.home.exists() or bool(image)
        if lost:
            await asyncio.to_thread(sandbox.discard, self.home)
        if lost and not image:
            task.furnish(self.home, task.prompt(self.prompts))
        view = replace(self.setting.view, writable=task.writable)
        box = enclosure(backend, view, self.home, task.limits)
        if task.own:
            box.workdir = image.workdir if image else task.own.workdir
            box.variables = dict(task.own.variables)
        # Commands that are run again to rebuild a workspace were already charged for.
        again = spent - sum(waits) if lost else 0
        box.clock.deadline = time.monotonic() + seconds - spent + again
        proxy = Proxy(caller.entry.allow_hosts)
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(box.close)
            if task.track == "realistic":
                await stack.enter_async_context(proxy.serving(box))
            box.variables |= caller.entry.variables
            box.variables |= {} if builtin else presets.variables(caller.entry) | box.variables
            if image and isinstance(box, Container):
                await self._furnish(box, image)
            worked = await (self._builtin(box, lost) if builtin else self._outside(box))
        await asyncio.to_thread(watchdog.unlock, self.home)
        outputs, rejected = self._collect()
        outcome = _ENDED.get(box.ended_by, "no_answer") if box.ended_by else worked.outcome
        record = SessionEnd(
            key=self.key,
            log=worked.ran.output,
            refused=worked.refused,
            prompt=task.prompt(self.prompts),
            status=worked.ran.status,
            outcome=outcome,
            ended_by=box.ended_by,
            outputs=outputs,
            rejected=rejected,
            events=box.events[:20],
            visited=proxy.visited,
            blocked=proxy.refused,
            backend=backend,
            image=view.image,
            enforced=sandbox.enforced(backend, task.limits, seconds),
            elapsed=round(seconds - (box.clock.deadline - time.monotonic()), 3),
            harness_version=worked.version,
        )
        caller.store.put(record)
        await asyncio.to_thread(sandbox.discard, self.home)
        return record

    def _launch(self) -> presets.Launch:
        prompt, isolated = self.task.prompt(self.prompts), self.task.track == "isolated"
        return presets.launch(self.caller.entry, self.setting.view.program, prompt, isolated)

    async def _furnish(self, box: Container, image: TaskImage) -> None:
        started, prompt = time.monotonic(), f"{self.task.prompt(self.prompts)}\n"
        files = image.files | {"/workspace/statement.md": (prompt.encode(), 0o644)}
        if self.setting.view.program:
            box.variables["HOME"] = _HOME
            for name, text in self._launch().files.items():
                files[f"{_HOME}/{name}"] = text.encode(), 0o666
                files |= {f"{_HOME}/{p}/": (b"", 0o777) for p in Path(name).parents[:-1]}
            files[f"{_HOME}/"] = b"", 0o777
        await task_images.place(box, files)
        box.clock.forgive(started, time.monotonic())

    async def _finish(self, box: Enclosure) -> None:
        """End the sandbox. From a task's own image, the files have to be taken first."""
        task, box.clock.paused = self.task, True
        if self.setting.image and isinstance(box, Container) and task.own and task.original:
            try:
                if box.is_running:
                    left = self.caller.workspace.left
                    self._taken = await task_images.taken(box, task.original, task.own, left)
            except TooLarge:
                await box.stop()
                box.ended_by = box.ended_by or "archive"
            except OSError:
                await box.stop()
                if not box.ended_by:
                    raise
        await box.stop()

    def _collect(self) -> tuple[dict[str, Artifacts], list[str]]:
        if self.setting.image:
            return dict.fromkeys(self.task.conversation.parts, self._taken or {}), []
        return self.task.collect(self.home)

    async def _builtin(self, box: Enclosure, lost: bool) -> _Worked:
        started = time.monotonic()
        loop = Loop(self.caller, box, self.task, self.key, rebuild=lost)
        box.clock.forgive(started, time.monotonic())  # loading LiteLLM is not the agent's time
        question = self.prompts.message(
            self.task.prompt(self.prompts), self.task.conversation.attachments
        )
        outcome = await loop.run([*self.prompts.opening(), question])
        await self._finish(box)
        return _Worked(outcome, f"physassay {__version__}", Ran(None, ""), [])

    async def _version(self, box: Enclosure) -> str:
        program, started = self.setting.view.program, time.monotonic()
        if self.caller.entry.harness != "command" and program not in _versions:
            with box.clock.calling():
                ran = await box.run([program, "--version"], seconds=_VERSION_SECONDS)
                box.clock.forgive(started, time.monotonic())
            found = re.search(r"\d+\.\d+[\w.+-]*", "".join(ran.output.splitlines()[-1:]))
            _versions[program] = found[0] if found and ran.status == 0 else ""
        return _versions.get(program, "")

    async def _outside(self, box: Enclosure) -> _Worked:
        caller, task = self.caller, self.task
        isolated = task.track == "isolated"
        launch = self._launch()
        for name, text in launch.files.items():
            (self.home / "home" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / "home" / name).write_text(text)
        gateway = Gateway(caller, box.clock, self.key, task.conversation.run, isolated)
        ran, version = Ran(None, ""), ""

        async def end_on_failure() -> None:
            await gateway.failed.wait()
            await box.stop()

        async with gateway.serving(box.sockets / "gateway"):
            ender = asyncio.create_task(end_on_failure())
            try:
                with contextlib.suppress(SandboxEnded):
                    version = await self._version(box)
                    ran = await box.run(launch.command, launch.given, size=_LOG_BYTES)
            finally:
                if gateway.failed.is_set():
                    await ender
                ender.cancel()
            late = box.clock.is_late
            await self._finish(box)
        outputs = self._collect()[0].values()
        answered = any(
            files.keys() - {ARCHIVE} if task.own else ANSWER in files for files in outputs
        )
        if cause := self._fault(box, gateway, ran, answered):
            caller.failures[cause] += 1
            raise Unfinished
        outcome = "timeout" if late else "" if answered else gateway.outcome
        return _Worked(outcome, version, ran, gateway.refused)

    def _fault(self, box: Enclosure, gateway: Gateway, ran: Ran, answered: bool) -> str:
        """Why the attempt says nothing about the model, if it does not."""
        caller, preset = self.caller, self.caller.entry.harness != "command"
        if gateway.failure or box.ended_by:
            return gateway.failure
        if box.events:
            return ""  # it went beyond its memory, and lost a process for that
        if ran.status in _KILLED_STATUSES:
            return KILLED
        if gateway.rejection and (ran.status or not answered):
            return gateway.rejection
        if answered or gateway.outcome:
            return ""
        said = quoted(ran.status, " ".join(ran.output.split())[-300:])
        # A command is free not to call its model.
        if not caller.store.steps(self.key) and (preset or ran.status in (126, 127)):
            raise AssayError(
                f"config.yaml: entry {caller.name}: its harness ended with {said} before it called "
                "the model. Check the entry, and list any files that it needs under `mounts`."
            )
        return f"the harness failed with {said}" if preset and ran.status else ""

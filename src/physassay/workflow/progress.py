"""Shows a run to a person: its progress, its jobs' warnings, and last of all any failure.

It takes the place of Snakemake's messages on the screen, and leaves Snakemake's log file whole.
Jobs write to their own logs, which are read from here, so jobs on a cluster show too.
"""

import contextlib
import os
import re
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from physassay.errors import DETAIL
from physassay.terminal import WATCHED, plain

_STAGES = {
    "Drawing variants": "draw",
    "Solving": "reference check traps figures witnesses referees solve_point solved_points verify",
    "Certifying": "certify answer_key render",
    "Asking": "preflight query agent",
    "Grading": "imported grade",
    "Tables": "tabulate tables paper_figures verification",
    "Reports": "report_data report_pages public",
}
_ASKING = re.compile(r"(.*): (\d+)/(\d+) attempts done, (.*)")
_LINES = {"warning": 20, "other": 25, "pace": 15}  # off a terminal, of each kind
_MOST_FAILURES = 5
Event = Literal["started", "finished", "failed", "error", "stopping", "warning", "other"]


@dataclass
class WatchedJob:
    name: str
    log: Path | None  # None for a user's own rule
    earlier: int = 0  # the time of a log that an earlier run left, which is about to be replaced
    read: int = 0
    message: list[str] = field(default_factory=list)  # from its `error:` on
    pace: str = ""

    @property
    def stage(self) -> str:
        kind = self.log and self.log.as_posix().rpartition("results/logs/")[2].split("/")[0]
        named = (
            s for s, kinds in _STAGES.items() if str(kind).removesuffix(".log") in kinds.split()
        )
        return next(named, "Other rules")


def _written(log: Path | None) -> int:
    try:
        return log.stat().st_mtime_ns if log else 0
    except OSError:
        return 0


class Watch:
    """If `passive`, it leaves the screen to Snakemake, and only repeats any failure at the end."""

    def __init__(self, jobs: dict[int, WatchedJob], log: str, passive: bool) -> None:
        self._jobs, self._log, self._passive = jobs, log, passive
        self._stopped = False
        self._running: dict[int, WatchedJob] = {}
        self._failed: dict[int, WatchedJob] = {}
        self._held: list[str] = []  # Snakemake's own account of the failures
        self._seen, self._printed = set[str](), Counter[str]()
        self._started, self._due = time.time(), 10.0
        self._lock, self._over = threading.RLock(), threading.Event()
        self._live = sys.stderr.isatty() and not passive
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(20),
            MofNCompleteColumn(),
            TextColumn("{task.fields[note]}", markup=False),
            console=Console(stderr=True),
            refresh_per_second=2,
            disable=not self._live,
        )
        self._left = Counter(job.stage for job in jobs.values())
        self._tasks = {
            stage: self._bars.add_task(stage, total=self._left[stage], note="")
            for stage in (*_STAGES, "Other rules")
            if self._left[stage]
        }

    def start(self) -> None:
        if not self._passive:
            os.environ[WATCHED] = "1"
            self._bars.start()
            threading.Thread(target=self._follow, daemon=True).start()

    def _say(self, text: str, kind: str = "") -> None:
        if self._passive:
            return
        self._printed[kind] += 1
        if self._live or not kind or self._printed[kind] <= _LINES[kind]:
            print(plain(text), file=sys.stderr, flush=True)
        elif self._printed[kind] == _LINES[kind] + 1 and kind != "pace":
            self._say(f"Further {'warnings' if kind == 'warning' else 'messages'} are in the logs.")

    def hear(self, event: Event, number: int, text: str) -> bool:
        """Take one of Snakemake's messages, and say whether Snakemake should show it."""
        is_error = event in ("failed", "error")
        with self._lock:
            if self._over.is_set():
                return not self._failed and (self._passive or is_error)
            if (job := self._jobs.get(number)) and event in ("started", "finished", "failed"):
                self._note(event, number, job)
            if self._passive:
                return True
            if is_error:
                self._held.append(text)
            elif event == "stopping" and not self._stopped:
                self._stopped = True
                self._say("Stopping. The jobs that are running end first.")
            elif event == "warning":
                self._say(text, "other")
        return False

    def _note(self, event: Event, number: int, job: WatchedJob) -> None:
        if event == "started":
            self._failed.pop(number, None)  # it is tried again
            self._running[number] = WatchedJob(job.name, job.log, _written(job.log))
        elif ended := self._running.pop(number, None):
            self._relay(ended)
            if ended.pace and not self._live:
                self._say(ended.pace, "other")
            if event == "failed":
                self._failed[number] = ended
                self._say(f"{job.name} has failed.", "other")
                return
            self._left[job.stage] -= 1
            self._bars.advance(self._tasks[job.stage])
            if not self._left[job.stage] and not self._live:
                self._say(f"{job.stage}: done after {time.time() - self._started:.0f} s")

    def _follow(self) -> None:
        while not self._over.wait(0.5):
            with self._lock:
                for job in self._running.values():
                    self._relay(job)
                if not self._live and time.time() - self._started > self._due:
                    self._due *= 2
                    left = ", ".join(
                        f"{n} of {stage.lower()}" for stage, n in (+self._left).items()
                    )
                    paces = [job.pace for job in self._running.values() if job.pace]
                    self._say("; ".join(paces) or f"Jobs left: {left}", "pace")

    def _relay(self, job: WatchedJob) -> None:
        lines = []
        if job.log and _written(job.log) != job.earlier:
            with contextlib.suppress(OSError), job.log.open("rb") as stream:
                stream.seek(job.read)
                lines = [line for line in stream if line.endswith(b"\n")]
        job.read += sum(map(len, lines))
        for line in (line.decode(errors="replace").rstrip() for line in lines):
            if line.startswith(("error: ", "Traceback (most")):
                job.message = []
            if job.message or line.startswith(("error: ", "Traceback (most")):
                job.message.append(line)
            elif asking := _ASKING.fullmatch(line):
                job.pace, name = line, f"  {plain(asking[1])}"
                if name not in self._tasks:
                    self._tasks[name] = self._bars.add_task(name, total=int(asking[3]), note="")
                self._bars.update(self._tasks[name], completed=int(asking[2]), note=asking[4])
            elif not line.startswith("warning: "):
                self._say(line, "other")
            elif line not in self._seen:
                self._seen.add(line)
                self._say(line, "warning")

    def finish(self) -> None:
        with self._lock:
            if self._over.is_set():
                return
            self._over.set()
            for job in (*self._running.values(), *self._failed.values()):
                self._relay(job)
            if self._live:
                self._bars.stop()
            os.environ.pop(WATCHED, None)
        failed = [*self._failed.values(), *(j for j in self._running.values() if j.message)]
        if (not failed or not all(job.message for job in failed)) and not self._stopped:
            for text in self._held:
                self._say(text)
        self._say(f"The full log is {self._log}. With --verbose, a run prints all of it.")
        if self._stopped and not any(job.message for job in failed):
            self._say("The run was stopped. What is stored is kept, so run it again to go on.")
        self._passive = self._passive and not failed
        messages = list(dict.fromkeys(tuple(job.message) for job in failed if job.message))
        if len(messages) > _MOST_FAILURES:
            self._say(
                f"{len(failed)} jobs failed. These are the first, and the logs have the rest."
            )
        for message in messages[:_MOST_FAILURES]:
            self._say("\n".join(message))
            # A person at a terminal may see private values. A log may not.
            if self._live and message[-1].startswith(DETAIL):
                self._say(Path(message[-1].removeprefix(DETAIL)).read_text(encoding="utf-8"))

"""Holds an agent's whole process tree to its limits, from outside.

Clusters rarely delegate cgroups, so memory and disk are polled. A limit can therefore be passed
for a fraction of a second; rlimits inside bound each single process and file at once.
"""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from physassay.config import AgentLimits
from physassay.sandbox.sessions import folders
from physassay.sandbox.sessions.clock import Clock
from physassay.sandbox.sessions.runtime import keeper

MAX_PROCESSES = 512
_POLL_SECONDS = 0.1
_DISK_SECONDS = 0.5


def tree(pid: int) -> list[psutil.Process]:
    try:
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def end(pid: int) -> None:
    """Kill a tree and wait for it. The kernel ends a PID namespace with its first process."""
    _kill(tree(pid))


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
    for process in processes:
        with contextlib.suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.002)


class Watchdog(threading.Thread):
    """Watches the time and the disk. `used` counts bytes, and `stop` ends the sandbox."""

    def __init__(
        self,
        home: Path,
        limits: AgentLimits,
        clock: Clock,
        used: Callable[[], int],
        stop: Callable[[], None],
    ) -> None:
        super().__init__(daemon=True)
        self.home, self.limits, self.clock = home, limits, clock
        self._used, self._end = used, stop
        self.ended_by = ""  # time, disk or processes
        self.events: list[str] = []
        self.found_no_room = False  # on the machine's disk, which is not the agent's limit
        self.finished = threading.Event()

    def run(self) -> None:
        next_count = time.monotonic() + _DISK_SECONDS
        while not self.ended_by and not self.finished.wait(_POLL_SECONDS):
            now = time.monotonic()
            if self.clock.is_late:
                self.ended_by = "time"
            elif now > next_count:
                self.ended_by = "disk" if self.overfull() else ""
                # Counting a million files must not take all of a core.
                next_count = time.monotonic() + max(_DISK_SECONDS, 5 * (time.monotonic() - now))
            self.poll()
            with contextlib.suppress(OSError):
                self.found_no_room |= not os.statvfs(self.home).f_bavail
        if self.ended_by:
            self._end()

    def poll(self) -> None:
        """Check any further limits."""

    def overfull(self) -> bool:
        return self._used() > self.limits.disk_mb << 20

    def note_memory(self) -> None:
        self.events.append(f"used more than {self.limits.memory_mb} MB of memory")


class TreeWatchdog(Watchdog):
    """For a sandbox whose processes are this machine's own."""

    def __init__(self, pid: int, home: Path, limits: AgentLimits, clock: Clock) -> None:
        def used() -> int:
            return folders.size_of(home) + keeper.nameless(process.pid for process in tree(pid))

        super().__init__(home, limits, clock, used, lambda: end(pid))
        self.pid = pid

    def poll(self) -> None:
        processes = {process.pid: process for process in tree(self.pid)}
        if len(processes) > MAX_PROCESSES:
            self.ended_by = self.ended_by or "processes"
        if largest := keeper.to_kill(list(processes), self.limits.memory_mb << 20):
            self.note_memory()
            # Waiting for it keeps the next poll from counting its memory and killing another.
            _kill([processes[largest]])

"""One attempt's sandbox: it starts, runs commands, and ends with all that it started."""

import asyncio
import contextlib
import errno
import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from physassay.config import AgentLimits
from physassay.machine import available_cores
from physassay.sandbox import seccomp, startup
from physassay.sandbox.sessions import folders, namespaces, watchdog
from physassay.sandbox.sessions.clock import Clock
from physassay.sandbox.sessions.view import CONTAINER, PYTHON, TOOLS, View
from physassay.storage.files import try_writing

GATEWAY_PORT, PROXY_PORT = 8700, 8701
RELAYS = {GATEWAY_PORT: "gateway", PROXY_PORT: "proxy"}  # the socket that each port leads to
LONGEST_LINE = 64 << 20
_START_SECONDS = 60
# Attempts, here and in other jobs, start on different cores.
_cores_given = 0


@dataclass(frozen=True)
class Ran:
    status: int | None  # None if it ran out of time
    output: str


class SandboxEnded(Exception):
    """The sandbox is gone: a limit ended it, or the agent did."""


def enforced(backend: str, limits: AgentLimits, seconds: float) -> str:
    """What a started sandbox enforces, and how. It does not start if any of it fails."""
    # An engine's virtual machine has cores of its own.
    cores = limits.cpus if backend == CONTAINER else min(limits.cpus, available_cores())
    return (
        f"cpus={cores} (affinity); memory_mb={limits.memory_mb} (polled, rlimit); "
        f"disk_mb={limits.disk_mb} (polled, rlimit); processes={watchdog.MAX_PROCESSES} (polled); "
        f"seconds={seconds:g} (deadline); files and network ({backend} namespaces)"
    )


class Enclosure:
    """In namespaces of this machine's own. `Container` does the same through an engine."""

    _DYING_SECONDS = 1

    def __init__(self, view: View, home: Path, limits: AgentLimits) -> None:
        self.view, self.home, self.limits = view, home, limits
        self.variables: dict[str, str] = {}
        self.clock = Clock()
        self.ended_by = ""
        self.events: list[str] = []
        self.killed = False  # from outside, where the agent cannot send a signal
        # Not under `home`: the path of a socket may have only about a hundred characters.
        self._support = Path(tempfile.mkdtemp(prefix="agent-"))
        self.sockets, self._log = self._support / "sockets", self._support / "log"
        for folder in (self.sockets, self._support / "empty"):
            folder.mkdir()
        self._process: asyncio.subprocess.Process | None = None
        self._watchdog: watchdog.Watchdog | None = None
        # Another task may stop the sandbox while a command's reply is awaited.
        self._reading, self._stopping = asyncio.Lock(), asyncio.Lock()

    async def _spawn(self, log: IO[bytes]) -> asyncio.subprocess.Process:
        line = namespaces.COMMANDS[self.view.backend](self.view, self.home, self._support)
        return await asyncio.create_subprocess_exec(
            *line,
            PYTHON,
            "-ISB",
            f"{TOOLS}/inside.py",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            # The back end's own environment can be read from inside.
            env={k: v for k, v in os.environ.items() if k in ("PATH", "LD_LIBRARY_PATH")},
            cwd="/",
            limit=LONGEST_LINE,
        )

    def _guard(self, process: asyncio.subprocess.Process) -> watchdog.Watchdog:
        return watchdog.TreeWatchdog(process.pid, self.home, self.limits, self.clock)

    async def _end(self, process: asyncio.subprocess.Process) -> None:
        await asyncio.to_thread(watchdog.end, process.pid)

    def _was_killed(self, status: int) -> bool:
        return status < 0

    async def start(self) -> None:
        """Raises OSError if this back end does not work here."""
        for folder in folders.writable(self.home, self.view.writable).values():
            folder.mkdir(parents=True, exist_ok=True)
        with self._log.open("wb") as log:
            self._process = await self._spawn(log)
        try:
            await asyncio.wait_for(self._exchange(self._settings()), _START_SECONDS)
        except (SandboxEnded, TimeoutError):
            await self.stop()
            with self._log.open("rb") as log:
                raise startup.failure(log) from None
        self._watchdog = self._guard(self._process)
        self._watchdog.start()

    def _settings(self) -> dict[str, Any]:
        global _cores_given
        limits, _cores_given = self.limits, _cores_given + self.limits.cpus
        return {
            "first_core": os.getpid() + _cores_given,
            "cpus": limits.cpus,
            "workdir": self.view.workdir,
            "filters": seccomp.agent_programs(),
            "rlimits": {
                # Address space that is only reserved counts here, hence the slack.
                "RLIMIT_DATA": (2 * limits.memory_mb + 1024) << 20,
                "RLIMIT_FSIZE": (limits.disk_mb + 1) << 20,
                "RLIMIT_CORE": 0,
            },
            "relays": [
                (port, f"{namespaces.SOCKETS}/{name}")
                for port, name in RELAYS.items()
                if (self.sockets / name).exists()
            ],
            "environment": {
                "HOME": "/home/agent",
                "USER": "agent",
                "LANG": "C.UTF-8",
                "MPLBACKEND": "Agg",
                **self.view.variables,
                **self.variables,
            },
        }

    async def run(
        self, command: list[str], given: str = "", seconds: float | None = None, size: int = 16_000
    ) -> Ran:
        """Run a command, keeping the two ends of its output. The sandbox starts when needed."""
        if self.ended_by:
            raise SandboxEnded
        if not self._process:
            await self.start()
        guard = self._watchdog
        try:
            order = {"command": command, "input": given, "seconds": seconds, "bytes": size}
            reply = await self._exchange(order)
        except SandboxEnded:
            await self._note_death()
            raise
        finally:
            await self._require_room(guard)
        status = reply.get("status")
        return Ran(
            status if isinstance(status, int) else None, str(reply.get("output"))[: size + 100]
        )

    async def _note_death(self) -> None:
        process = self._process
        if process:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), self._DYING_SECONDS)
        signalled = process and self._was_killed(process.returncode or 0)
        await self.stop()
        self.killed = bool(signalled) and not self.ended_by

    async def _require_room(self, guard: watchdog.Watchdog | None) -> None:
        """Raises OSError if a command may have failed for want of the machine's disk."""
        try:
            await asyncio.to_thread(try_writing, self.home)
            if guard and guard.found_no_room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except OSError:
            await self.stop()
            if self.ended_by != "disk":
                raise

    async def _exchange(self, message: dict[str, Any]) -> dict[str, Any]:
        process = self._process
        if not (process and process.stdin and process.stdout):
            raise SandboxEnded
        try:
            process.stdin.write(json.dumps(message).encode() + b"\n")
            await process.stdin.drain()
            async with self._reading:
                return dict(json.loads(await process.stdout.readline()))
        except (OSError, ValueError, TypeError, RecursionError):
            raise SandboxEnded from None

    async def stop(self) -> None:
        async with self._stopping:
            await self._stop()

    async def _stop(self) -> None:
        process, guard, self._process, self._watchdog = self._process, self._watchdog, None, None
        if process:
            await self._end(process)
            async with self._reading:
                await process.communicate()
        if guard:
            guard.finished.set()
            await asyncio.to_thread(guard.join)
            # Whatever has happened since the last poll counts too.
            guard.poll()
            overfull = not guard.ended_by and await asyncio.to_thread(guard.overfull)
            self.ended_by = "disk" if overfull else guard.ended_by
            self.events += guard.events

    async def close(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(shutil.rmtree, self._support, ignore_errors=True)
            await self.stop()

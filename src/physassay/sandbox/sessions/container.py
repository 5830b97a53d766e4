"""An attempt's sandbox as a container. Neither this machine's Python nor a socket goes into it."""

import asyncio
import contextlib
import json
import os
import subprocess
from pathlib import Path
from typing import IO, Any

from physassay.config import AgentLimits
from physassay.sandbox.engine import Instance
from physassay.sandbox.sessions import folders, namespaces, tunnel_host, volumes, watchdog
from physassay.sandbox.sessions.enclosure import LONGEST_LINE, RELAYS, Enclosure, Ran, SandboxEnded
from physassay.sandbox.sessions.runtime import keeper
from physassay.sandbox.sessions.view import TOOLS, View

MAX_ARCHIVE = 500 << 20
# What root needs to install packages in a task's own image.
_ROOTS_RIGHTS = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID")
# The engine's and ours, and those that only a verifier or a solution is given.
_NOT_THE_AGENTS = (
    *("/proc", "/sys", "/dev", "/opt/agent", "/run/.containerenv", "/.dockerenv"),
    *("/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/etc/mtab"),
    *("/tests", "/solution", "/logs/verifier"),
)


class TooLarge(Exception):
    """What is to leave a container exceeds MAX_ARCHIVE."""


def _mount(kind: str, source: object, inside: str, *options: str) -> str:
    """The fields are those of a line of CSV, since a path may hold a comma."""
    fields = (f"type={kind}", f"source={source}", f"target={inside}", *options)
    return "--mount=" + ",".join(
        '"' + f.replace('"', '""') + '"' if "," in f else f for f in fields
    )


class _Guard(watchdog.Watchdog):
    """The keeper inside holds memory and processes to their limits, and says so in its log."""

    log: IO[str]

    def poll(self) -> None:
        for line in map(str.strip, self.log.readlines()):
            if line == keeper.MEMORY:
                self.note_memory()
            elif line in (keeper.PROCESSES, keeper.DISK):
                self.ended_by = self.ended_by or line.removeprefix("limit: ")


class Container(Enclosure):
    _DYING_SECONDS = 30

    def __init__(self, view: View, home: Path, limits: AgentLimits) -> None:
        super().__init__(view, home, limits)
        self._instance, self._has_run = Instance(), False
        self._engine = self._instance.engine
        self._tunnel: asyncio.Task[None] | None = None
        self._files = contextlib.ExitStack()

    def _options(self) -> list[str]:
        view = self.view
        options = ["--cap-drop=ALL", "--hostname=sandbox", "--workdir=/", "--no-healthcheck"]
        own = {TOOLS: volumes.runtime(self._engine), **view.volumes}
        options += [_mount("volume", name, inside, "ro=true") for inside, name in own.items()]
        mounts = dict(view.mounts)
        if view.is_tasks_image:
            options += ["--user=0", *(f"--cap-add={right}" for right in _ROOTS_RIGHTS)]
        else:
            # What it writes must belong to this user.
            uid, gid = (0, 0) if self._engine.rootless else (os.getuid(), os.getgid())
            options += ["--read-only", f"--user={uid}:{gid}"]
            mounts |= namespaces.identity(self.home / "etc", uid, gid)
            for inside, path in folders.writable(self.home, view.writable).items():
                options.append(_mount("bind", path, inside))
            # SELinux would keep a container from the shared folders.
            options.append("--security-opt=label=disable")
        return options + [
            _mount("bind", path, inside, "ro=true") for inside, path in mounts.items()
        ]

    async def _spawn(self, log: IO[bytes]) -> asyncio.subprocess.Process:
        self._instance, self._has_run = Instance(), True
        loader, *python = volumes.PYTHON
        options = await asyncio.to_thread(self._options)
        command = f"--entrypoint={loader}", self.view.image, *python, f"{TOOLS}/keeper.py"
        return await asyncio.create_subprocess_exec(
            *self._instance.command(*options, *command),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            limit=LONGEST_LINE,
            start_new_session=True,
        )

    def _settings(self) -> dict[str, Any]:
        settings, limits = super()._settings(), self.limits
        if self.view.is_tasks_image:
            settings["environment"] = self.view.variables | self.variables
        own = {"memory_mb": limits.memory_mb, "disk_mb": limits.disk_mb, "user": self.view.user}
        return settings | own | {"processes": watchdog.MAX_PROCESSES, "relays": []}

    def _guard(self, process: asyncio.subprocess.Process) -> watchdog.Watchdog:
        name = self._instance.name

        def used() -> int:
            if not self.view.is_tasks_image:
                return folders.size_of(self.home)
            with contextlib.suppress(OSError, ValueError):  # it may have ended
                asked = "container", "inspect", "--size", "--format={{.SizeRw}}", name
                return int(self._engine.ask(*asked))
            return 0

        guard = _Guard(self.home, self.limits, self.clock, used, lambda: self._engine.remove(name))
        guard.log = self._files.enter_context(self._log.open(errors="replace"))
        return guard

    @property
    def is_running(self) -> bool:
        return bool(self._process and self._process.returncode is None)

    async def start(self) -> None:
        # An agent that ends its own container must not go on in a fresh one, with its work lost.
        if self.view.is_tasks_image and self._has_run:
            self.ended_by = self.ended_by or "agent"
            raise SandboxEnded
        await super().start()

    def _was_killed(self, status: int) -> bool:
        return status != 0  # the keeper always ends well

    async def _end(self, process: asyncio.subprocess.Process) -> None:
        if carrying := self._tunnel:
            self._tunnel = None
            carrying.cancel()
            await asyncio.wait([carrying])
        if process.stdin:
            process.stdin.close()
        await asyncio.to_thread(self._instance.stop, lambda: process.returncode)
        if process.returncode is None:
            await super()._end(process)

    async def close(self) -> None:
        with self._files:
            await super().close()

    async def _beside(
        self, program: str, *arguments: str, given: IO[bytes] | None = None
    ) -> asyncio.subprocess.Process:
        """Start one of our programs in the container."""
        if not self._process:
            await self.start()
        line = [self._engine.program, "exec", "--interactive", self._instance.name, *volumes.PYTHON]
        return await asyncio.create_subprocess_exec(
            *line,
            f"{TOOLS}/{program}.py",
            *arguments,
            stdin=given or subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    async def run(
        self, command: list[str], given: str = "", seconds: float | None = None, size: int = 16_000
    ) -> Ran:
        wanted = any(self.sockets.iterdir()) and not self.ended_by
        if wanted and (not self._tunnel or self._tunnel.done()):
            process = await self._beside("tunnel", *map(str, RELAYS))
            listening = asyncio.Event()
            self._tunnel = asyncio.create_task(tunnel_host.carry(process, self.sockets, listening))
            await listening.wait()
        return await super().run(command, given, seconds, size)

    async def unpack(self, archive: IO[bytes]) -> None:
        process = await self._beside("transfer", "unpack", given=archive)
        _require_success(process, (await process.communicate())[1])

    async def pack(self, target: IO[bytes], paths: list[str] | None) -> None:
        """Write these paths, or else all that has changed. Every process is halted for good."""
        order = {"paths": paths, "removed": [], "recursive": True}
        if paths is None:
            listed = await asyncio.to_thread(self._engine.ask, "diff", self._instance.name)
            changes = sorted((s[2:], s[0]) for s in listed.splitlines() if _is_agents(s[2:]))
            order = {
                "paths": [path for path, change in changes if change != "D"],
                "removed": [path for path, change in changes if change == "D"],
                "recursive": False,
            }
        process = await self._beside("transfer", "pack")
        assert process.stdin and process.stdout and process.stderr
        process.stdin.write(json.dumps(order).encode())
        process.stdin.close()
        while piece := await process.stdout.read(1 << 20):
            if target.write(piece) and target.tell() > MAX_ARCHIVE:
                await super()._end(process)
                await process.communicate()
                raise TooLarge
        _require_success(process, (await process.communicate())[1])


def _is_agents(path: str) -> bool:
    return not any(map(Path(path).is_relative_to, _NOT_THE_AGENTS))


def _require_success(process: asyncio.subprocess.Process, said: bytes) -> None:
    if process.returncode:
        lines = said.decode(errors="replace").strip().splitlines()
        raise OSError(f"files could not be passed to or from it: {''.join(lines[-1:])[:200]}")

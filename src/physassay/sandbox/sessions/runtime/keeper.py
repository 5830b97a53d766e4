"""The first process of a container. It holds the others to their limits, and ends with its input.

Nothing in the container can signal or trace it. It reports on its standard error. The engine's own
limits are not used, since they need cgroups that many machines do not delegate. Where there is
no container, the watchdog measures from outside with the same functions.
"""

import contextlib
import ctypes
import importlib
import json
import os
import select
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

MEMORY, PROCESSES, DISK = "limit: memory", "limit: processes", "limit: disk"
_POLL_MILLISECONDS = 100
_SET_DUMPABLE = 4


def _account(user: str) -> tuple[int, int, str]:
    """The ids and the home of a name or a number, with an optional group, as in a Dockerfile."""
    name, _, group = user.partition(":")

    def entry(file: str, wanted: str) -> list[str]:
        lines = Path(file).read_text().splitlines() if Path(file).exists() else []
        rows = (line.split(":") for line in lines)
        if found := next((row for row in rows if wanted in (row[:1] + row[2:3])), None):
            return found
        if not wanted.isdigit():
            sys.exit(f"the image has no user or group `{wanted}`")
        return ["", "", wanted, "0", "", "/"]

    found = entry("/etc/passwd", name)
    return int(found[2]), int(entry("/etc/group", group)[2] if group else found[3]), found[5]


def _serve(settings: Any) -> None:
    if user := settings["user"]:
        # In a task's own image, its variables hold, and our programs come last on its PATH.
        uid, gid, home = _account(user)
        given, own = settings["environment"], dict(os.environ)
        path = ":".join(filter(None, (own.get("PATH"), given.pop("PATH", ""))))
        settings["environment"] = own | {"HOME": home, "PATH": path} | given
        Path(settings["workdir"]).mkdir(parents=True, exist_ok=True)
        os.setgroups([])
        os.setgid(gid)
        os.setuid(uid)
    importlib.import_module("inside").main(settings)


def _resident(pid: int) -> int:
    with contextlib.suppress(OSError):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def _proportional(pid: int) -> int:
    """Its bytes of memory with shared pages counted once, which is slow to get."""
    for name in ("smaps_rollup", "smaps"):  # an old kernel has only the second
        with contextlib.suppress(OSError):
            lines = Path(f"/proc/{pid}/{name}").read_bytes().splitlines()
            return sum(int(line.split()[1]) << 10 for line in lines if line.startswith(b"Pss:"))
    return _resident(pid)


def to_kill(pids: list[int], limit: int) -> int | None:
    """The largest process, as the kernel would choose, if together they exceed the limit."""
    for measure in (_resident, _proportional):
        sizes = {pid: measure(pid) for pid in pids}
        if sum(sizes.values()) <= limit:
            return None
    return max(sizes, key=sizes.__getitem__)


def _kill(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGKILL)
        while _resident(pid):  # or the next poll would count it, and kill another
            select.select([], [], [], 0.002)


def nameless(pids: Iterable[int]) -> int:
    """The size of the files that du cannot find: deleted but open, or made by memfd_create."""
    sizes = {}
    for pid in pids:
        with contextlib.suppress(OSError):
            for descriptor in os.scandir(f"/proc/{pid}/fd"):
                with contextlib.suppress(OSError):
                    if not (file := descriptor.stat()).st_nlink:
                        sizes[file.st_dev, file.st_ino] = file.st_blocks * 512
    return sum(sizes.values())


def _has_ended(child: int) -> bool:
    """As the first process, it also collects every orphan."""
    while pid := os.waitpid(-1, os.WNOHANG)[0]:
        if pid == child:
            return True
    return False


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    if not (child := os.fork()):
        _serve(settings)
        os._exit(0)
    ctypes.CDLL(None).prctl(_SET_DUMPABLE, 0, 0, 0, 0)
    # A first process gets only signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    hung_up = select.poll()
    hung_up.register(sys.stdin, 0)
    while not hung_up.poll(_POLL_MILLISECONDS) and not _has_ended(child):
        pids = [int(p.name) for p in os.scandir("/proc") if p.name.isdigit() and p.name != "1"]
        if len(pids) > settings["processes"]:
            print(PROCESSES, file=sys.stderr)
            return
        if nameless(pids) > settings["disk_mb"] << 20:
            print(DISK, file=sys.stderr)
            return
        if largest := to_kill(pids, settings["memory_mb"] << 20):
            print(MEMORY, file=sys.stderr, flush=True)
            _kill(largest)


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))
    main()

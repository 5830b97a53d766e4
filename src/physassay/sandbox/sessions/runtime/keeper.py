"""The first process of a container. It holds the others to their limits, and ends with its input.

Nothing in the container can signal or trace it. It reports on its standard error. The engine's own
limits are not used, since they need cgroups that many machines do not delegate.
"""

import contextlib
import ctypes
import importlib
import json
import os
import select
import signal
import sys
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


def _memory(pid: int, exact: bool) -> int:
    """In bytes. The exact figure counts shared pages once, and is slow to get."""
    with contextlib.suppress(OSError, IndexError):
        if exact:
            return (
                int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) << 10
            )
    with contextlib.suppress(OSError):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def _bound_memory(pids: list[int], limit: int) -> None:
    for exact in (False, True):
        sizes = {pid: _memory(pid, exact) for pid in pids}
        if sum(sizes.values()) <= limit:
            return
    print(MEMORY, file=sys.stderr, flush=True)
    with contextlib.suppress(OSError):
        os.kill(largest := max(sizes, key=sizes.__getitem__), signal.SIGKILL)
        while _memory(largest, False):  # or the next poll would count it, and kill another
            select.select([], [], [], 0.002)


def _nameless(pids: list[int]) -> int:
    """The size of the files that are deleted but open, which no count from outside can find."""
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
    signal.signal(
        signal.SIGINT, signal.SIG_DFL
    )  # a first process gets only signals that it handles
    hung_up = select.poll()
    hung_up.register(sys.stdin, 0)
    while not hung_up.poll(_POLL_MILLISECONDS) and not _has_ended(child):
        pids = [int(p.name) for p in os.scandir("/proc") if p.name.isdigit() and p.name != "1"]
        if len(pids) > settings["processes"]:
            print(PROCESSES, file=sys.stderr)
            return
        if _nameless(pids) > settings["disk_mb"] << 20:
            print(DISK, file=sys.stderr)
            return
        _bound_memory(pids, settings["memory_mb"] << 20)


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))
    main()

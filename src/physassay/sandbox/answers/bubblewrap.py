"""The fallback where Landlock is missing: a mount namespace that holds only the readable paths."""

import os
import shutil
import sys
from pathlib import Path

import physassay
from physassay.sandbox.answers import paths


def wrap(command: list[str], scratch: str) -> list[str]:
    program = shutil.which("bwrap")
    if not program:
        raise OSError("bwrap is not installed")
    package = Path(physassay.__file__).parent
    own = [*package.glob("*.py"), package / "sandbox", package / "values"]
    interpreter = Path(command[0])
    prefix = [interpreter, interpreter.resolve(), *Path(sys.prefix).glob("pyvenv.cfg")]
    # The network namespace is left alone: many clusters forbid it, and seccomp denies sockets.
    line = [program, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"]
    for path in dict.fromkeys([*paths.readable(), *map(str, own + prefix)]):
        if not path.startswith("/dev/") and not _under_system(path):
            line += ["--ro-bind", path, path]
    for device in (os.devnull, "/dev/urandom"):
        line += ["--dev-bind", device, device]
    return [*line, "--bind", scratch, scratch, "--remount-ro", "/", "--", *command]


def _under_system(path: str) -> bool:
    return path.startswith(("/usr/lib/", "/usr/lib64/"))

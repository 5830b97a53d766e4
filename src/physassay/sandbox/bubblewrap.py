"""The command line of bubblewrap, with what every policy asks of it."""

import shutil
from collections.abc import Iterable
from typing import Literal

# How it is mounted, the path outside, and the path inside.
Mount = tuple[Literal["--ro-bind", "--bind", "--dev-bind"], str, str]


def command(
    options: Iterable[str], mounts: Iterable[Mount], sealed: Iterable[str] = ()
) -> list[str]:
    """The words before a program's own. The root and the `sealed` folders end up read-only."""
    if not (program := shutil.which("bwrap")):
        raise OSError("bwrap is not installed")
    line = [program, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"]
    line += [*options, *(word for mount in mounts for word in mount)]
    for folder in (*sealed, "/"):
        line += ["--remount-ro", folder]
    return [*line, "--"]

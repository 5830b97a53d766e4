"""The files that the code of an answer may read: Python and the numerical libraries."""

import importlib.util
import os
import sys
import sysconfig
from pathlib import Path

from physassay.sandbox import bubblewrap, libraries

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom")


def library_folders() -> list[Path]:
    specs = filter(None, map(importlib.util.find_spec, libraries.FOR_ANSWERS))
    return [Path(spec.origin).parent for spec in specs if spec.origin]


def listable() -> list[str]:
    """Folders whose names Python's importer has to see."""
    return sorted({str(folder.parent) for folder in library_folders()} | {str(_stdlib())})


def paths() -> list[str]:
    found = [Path(path) for path in _SYSTEM]
    found += [p for p in _stdlib().iterdir() if p.name not in ("site-packages", "dist-packages")]
    found += Path(sys.base_prefix, "lib").glob("*.so*")
    for folder in library_folders():
        found += [folder, *folder.parent.glob(f"*{folder.name}.libs")]
    return [str(path) for path in found if path.exists()]


def in_bubblewrap(python: str, scratch: str) -> list[str]:
    """The fallback where Landlock is missing: a mount namespace that holds only these paths."""
    own = [*libraries.own(libraries.ANSWER_SOURCE), python, *Path(sys.prefix).glob("pyvenv.cfg")]
    mounts: list[bubblewrap.Mount] = [
        ("--ro-bind", path, path)
        for path in dict.fromkeys([*paths(), *map(str, own)])
        if not path.startswith(("/dev/", "/usr/lib/", "/usr/lib64/"))
    ]
    mounts += [("--dev-bind", device, device) for device in (os.devnull, "/dev/urandom")]
    # The network namespace is left alone: many clusters forbid it, and seccomp denies sockets.
    return bubblewrap.command([], [*mounts, ("--bind", scratch, scratch)])


def _stdlib() -> Path:
    return Path(sysconfig.get_path("stdlib"))

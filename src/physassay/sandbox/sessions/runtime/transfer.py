"""Packs files of a container into an archive on standard output, or unpacks one from its input."""

import contextlib
import json
import os
import shutil
import signal
import sys
import tarfile
from pathlib import Path

REMOVED = "physassay.removed"  # marks a member that stands for a file which is gone


def pack(paths: list[str], removed: list[str], recursive: bool) -> None:
    with contextlib.suppress(OSError):
        os.kill(-1, signal.SIGSTOP)  # all the others, so that no file changes while it is read
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|gz") as archive:
        for path in removed:
            gone = tarfile.TarInfo(path.lstrip("/"))
            gone.pax_headers = {REMOVED: "1"}
            archive.addfile(gone)
        for path in filter(os.path.lexists, paths):
            archive.add(path, recursive=recursive, filter=lambda m: None if m.isdev() else m)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def unpack() -> None:
    """Whatever the archive does, it does to this container alone."""
    tarfile.TarFile.extraction_filter = staticmethod(lambda member, _: member)
    with tarfile.open(fileobj=sys.stdin.buffer, mode="r|*") as archive:
        for member in archive:
            path, removed = Path("/", member.name), REMOVED in member.pax_headers
            if removed or not (member.isdir() and path.is_dir()):
                _remove(path)
            if not removed:
                archive.extract(member, "/", numeric_owner=True)
    sys.stdin.buffer.read()


if __name__ == "__main__":
    if sys.argv[1] == "pack":
        pack(**json.load(sys.stdin))
    else:
        unpack()

"""Hashes of this package's own source, so that an upgrade redoes the cheap steps."""

import functools
import hashlib
import os
from pathlib import Path

from physassay.storage.files import digest

PACKAGE = Path(__file__).resolve().parents[1]


@functools.cache
def code_version(*parts: str) -> str:
    """Each part is a file or a folder of the package."""
    return digest([_hashes(part) for part in parts])


@functools.cache
def _hashes(part: str) -> list[str]:
    path = os.path.join(PACKAGE, part)
    files = [path] if os.path.isfile(path) else []
    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name != "__pycache__"]
        files += [f"{parent}/{name}" for name in names if not name.startswith(".")]
    if not files:
        # A part that was moved would otherwise stop invalidating anything, and nobody would know.
        raise FileNotFoundError(path)
    return list(map(_hash, sorted(files)))


def _hash(file: str) -> str:
    with open(file, "rb", buffering=0) as stream:
        return hashlib.sha256(stream.read().replace(b"\r\n", b"\n")).hexdigest()

"""Hashes of this package's own source, so that an upgrade redoes the cheap steps."""

import functools
import os
from pathlib import Path

from physassay.storage.files import digest, text_hash

PACKAGE = Path(__file__).resolve().parents[1]


@functools.cache
def code_version(*parts: str) -> str:
    """Each part is a file or a folder of the package."""
    return digest([_hashes(part) for part in parts])


@functools.cache
def _hashes(part: str) -> list[str]:
    path = PACKAGE / part
    files = [str(path)] if path.is_file() else []
    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name != "__pycache__"]
        files += [f"{parent}/{name}" for name in names if not name.startswith(".")]
    if not files:
        # A part that was moved would otherwise stop invalidating anything, and nobody would know.
        raise FileNotFoundError(path)
    return list(map(text_hash, sorted(files)))

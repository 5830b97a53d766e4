"""Reads files that come from elsewhere. No path or link leads out of the folder that was named."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from physassay.errors import AssayError, shown
from physassay.storage.files import read_bytes, read_text

MAX_FILE, MAX_FOLDER, MAX_FILES, MAX_DEPTH = 50 << 20, 200 << 20, 2000, 12


class Source:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise AssayError(f"{shown(path)}: no such file or folder. Check the path.")
        self.path = path
        self._root = path.resolve() if path.is_dir() else path.resolve().parent

    def checked(self, path: Path) -> Path:
        if not Path(os.path.realpath(path)).is_relative_to(self._root):
            raise AssayError(
                f"{shown(path)}: leads outside {shown(self.path)}. Replace it with a copy."
            )
        if not path.exists():
            raise AssayError(f"{shown(path)}: is missing. Restore it.")
        if not (path.is_file() or path.is_dir()):
            raise AssayError(f"{shown(path)}: is not a regular file. Remove it.")
        return path

    def text(self, path: Path) -> str:
        return read_text(self.checked(path), MAX_FILE)

    def json(self, path: Path) -> dict[str, Any]:
        try:
            data = json.loads(self.text(path))
        except (ValueError, RecursionError) as error:
            raise AssayError(f"{shown(path)}: not valid JSON ({error}). Repair it.") from None
        if not isinstance(data, dict):
            raise AssayError(f"{shown(path)}: holds no JSON object. Repair it.")
        return data

    def walk(self, path: Path, depth: int = 0) -> Iterator[Path]:
        """The files at or under a path, in order, less those that a file manager leaves."""
        if depth > MAX_DEPTH:
            raise AssayError(f"{shown(path)}: nested more than {MAX_DEPTH} folders deep.")
        if not self.checked(path).is_dir():
            yield path
            return
        for child in sorted(path.iterdir()):
            if not is_litter(child.name):
                yield from self.walk(child, depth + 1)

    def contents(self, folder: Path) -> dict[str, bytes]:
        """Each file by its path within the folder. A single file is under the empty path."""
        found, size = dict[str, bytes](), 0
        for file in self.walk(folder):
            data = read_bytes(file, MAX_FILE)
            found["" if file == folder else file.relative_to(folder).as_posix()] = data
            size += len(data)
            require_small(folder, len(found), size)
        return found


def require_small(path: Path, files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_FOLDER:
        raise AssayError(f"{shown(path)}: holds over {MAX_FILES} files or {MAX_FOLDER >> 20} MB.")


def is_litter(name: str) -> bool:
    litter = ("__pycache__", "__MACOSX", ".DS_Store", ".git", ".ipynb_checkpoints", ".cache")
    return name in litter or name.startswith("._")


def all_or_none(failures: list[AssayError]) -> None:
    if failures:
        lines = list(map(str, failures[:10]))
        if len(failures) > 10:
            lines.append(f"… and {len(failures) - 10} more.")
        raise AssayError("\n".join(lines) + " Nothing was imported.")

"""Solver results of the first release, which noted neither their code's meaning nor their data.

Both are noted in a file beside the results while the code is unchanged, so that a later edit is
seen rightly.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

_OUTPUTS = (".out", ".log", ".tmp")


class Origin(Struct):
    meaning: str
    read: dict[str, str]


@dataclass(frozen=True)
class Origins:
    digest: Callable[[str, str], str]
    read_sealed: Callable[[Path, str, type[Origin]], Origin]
    write_sealed: Callable[[Path, str, Origin], None]

    def _path(self, folder: Path, role: str, code_key: str) -> Path:
        return folder / f"origin.{self.digest(role, code_key)}.json"

    def completed(self, results: Any, folder: Path, role: str) -> Any:
        """A program's `Solutions`, with what has been noted of them."""
        if results.meaning or not (path := self._path(folder, role, results.code_key)).exists():
            return results
        origin = self.read_sealed(path, "origin", Origin)
        points = {name: replace(found, read=origin.read) for name, found in results.points.items()}
        return replace(results, points=points, meaning=origin.meaning)

    def adopt(
        self, files: Any, role: str, stored: Iterable[Any], named: Callable[[], dict[str, str]]
    ) -> None:
        """Note the origin of those `Solutions` that the present code of a `GoldFiles` made.

        `named` gives the hash of each file that the code names, which it is presumed to have read.
        """
        key = files.code_key(role)
        if any(results.code_key == key and not results.meaning for results in stored):
            read = {name: hashed for name, hashed in named().items() if not _is_output(Path(name))}
            origin = Origin(files.meaning_key(role), read)
            self.write_sealed(self._path(files.folder, role, key), "origin", origin)


def _is_output(path: Path) -> bool:
    return path.suffix in _OUTPUTS or path.stem == "fort"

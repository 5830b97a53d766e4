"""The results of a family's programs: whole in private/gold/, and point by point until then."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from physassay.errors import AssayError
from physassay.records import Record, Solution
from physassay.storage.files import digest, file_hash
from physassay.storage.sealed import read_sealed


class Solutions(Record, frozen=True):
    family: str
    code_key: str
    points: dict[str, Solution]
    meaning: str = ""  # as code_key, but blind to comments. The first release stored none.


class Origin(Record, frozen=True):
    """What the first release did not store about a program, noted while its code is unchanged."""

    meaning: str
    read: dict[str, str]


def origin_path(folder: Path, role: str, code_key: str) -> Path:
    return folder / f"origin.{digest(role, code_key)}.json"


@functools.lru_cache(256)
def _read(path: Path, role: str, version: str) -> Solutions:
    return read_sealed(path, role, Solutions)


def as_stored(path: Path, role: str) -> Solutions:
    return _read(path, role, file_hash(path))


def read(path: Path, role: str) -> Solutions:
    """With what has been noted of its origin."""
    record = as_stored(path, role)
    if record.meaning or not (noted := origin_path(path.parent, role, record.code_key)).exists():
        return record
    origin = read_sealed(noted, "origin", Origin)
    points = {name: replace(found, read=origin.read) for name, found in record.points.items()}
    return replace(record, points=points, meaning=origin.meaning)


def records(paths: list[Path], role: str) -> Iterator[Solutions]:
    """Of single points. Another job may gather and remove one at any time."""
    for path in paths:
        with contextlib.suppress(AssayError):
            yield read_sealed(path, role, Solutions)


def loose(paths: list[Path], role: str) -> dict[str, Solution]:
    return {name: found for one in records(paths, role) for name, found in one.points.items()}


def data_of(points: dict[str, Solution]) -> dict[str, str]:
    """The hash of each file that any point read, and that none wrote."""
    wrote = {name for solution in points.values() for name in solution.wrote}
    return {k: v for found in points.values() for k, v in found.read.items() if k not in wrote}

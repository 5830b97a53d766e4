"""Finds what a program has already given at each point, so that nothing is computed twice."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from physassay.corpus import sources
from physassay.corpus.schema import REFEREES
from physassay.errors import AssayError
from physassay.gold.keys import GoldFiles
from physassay.gold.solvers import data, solutions
from physassay.gold.solvers.solutions import Solutions
from physassay.records import Solution
from physassay.storage.files import is_writable
from physassay.storage.sealed import read_sealed, write_sealed


def _folder(files: GoldFiles, role: str) -> Path:
    return files.family.workspace.scratch / "solved" / files.family.id / role


def _singles(paths: list[Path], role: str) -> Iterator[Solutions]:
    """The records of single points. Another job may gather and remove one at any time."""
    for path in paths:
        with contextlib.suppress(AssayError):
            yield read_sealed(path, role, Solutions)


def _loose_files(files: GoldFiles, role: str) -> list[Path]:
    return sorted(_folder(files, role).glob(f"{files.meaning_key(role)}.*.json"))


def keep(files: GoldFiles, role: str, meaning: str, point: str, solution: Solution) -> None:
    if is_writable(folder := _folder(files, role)):
        record = Solutions(files.family.id, files.code_key(role), {point: solution}, meaning)
        write_sealed(folder / f"{meaning}.{point}.json", role, record)


def forget(files: GoldFiles, role: str, points: Iterable[str]) -> None:
    """Remove the single points that private/gold/ now holds."""
    folder, meaning = _folder(files, role), files.meaning_key(role)
    for point in points:
        (folder / f"{meaning}.{point}.json").unlink(missing_ok=True)


def _current(files: GoldFiles, points: dict[str, Solution]) -> dict[str, Solution]:
    """Those whose data is as it was."""
    inputs = solutions.data_of(points).keys()
    return {
        name: found
        for name, found in points.items()
        if not data.changed(files.family, {k: v for k, v in found.read.items() if k in inputs})
    }


def loose(files: GoldFiles, role: str) -> dict[str, Solution]:
    singles = _singles(_loose_files(files, role), role)
    return _current(files, {name: found for one in singles for name, found in one.points.items()})


def _same_code(files: GoldFiles, role: str) -> dict[Path, Solutions]:
    """The file that the workflow uses now comes last."""
    key, meaning = files.code_key(role), files.meaning_key(role)
    paths = sorted(files.stored(role), key=files.path(role).__eq__)
    records = {path: solutions.read(path, role) for path in paths}
    return {p: r for p, r in records.items() if r.code_key == key or r.meaning == meaning}


def gathered(files: GoldFiles, role: str) -> dict[str, Solution]:
    found: dict[str, Solution] = {}
    for record in _same_code(files, role).values():
        found |= _current(files, record.points)
    return found


def known(files: GoldFiles, role: str) -> dict[str, Solution]:
    return loose(files, role) | gathered(files, role)


def leftovers(files: GoldFiles, role: str) -> set[str]:
    """The files that other versions of a program wrote, and that this one has not."""
    single = _singles(sorted(_folder(files, role).glob("*.json")), role)
    own, others, meaning = set[str](), set[str](), files.meaning_key(role)
    for record in (*single, *(solutions.read(path, role) for path in files.stored(role))):
        written = own if record.meaning == meaning else others
        written.update(name for solution in record.points.values() for name in solution.wrote)
    return others - own


def migrate(files: GoldFiles, role: str) -> None:
    def named() -> dict[str, str]:
        family, stages = files.family, [*files.needs(role), role]
        programs = (stage for stage in files.roles if stage in stages and family.has(stage))
        paths = {path for stage in programs for path in sources.named_files(family, stage)}
        return data.hashes(family, paths)

    if role != REFEREES and is_writable(files.folder):
        stored = (solutions.read(path, role) for path in files.stored(role))
        solutions.ORIGINS.adopt(files, role, stored, named)


def same(before: dict[str, Solution], now: dict[str, Solution]) -> bool:
    def results(solution: Solution) -> Solution:
        return replace(solution, read={}, wrote=[])

    return all(name in now and results(now[name]) == results(old) for name, old in before.items())


def discard_consequences(files: GoldFiles, role: str) -> None:
    """A forced solver has given new values under the old name, and its run may stop here."""
    outdated = [files.path("certificate")]
    later = [stage for stage in files.roles if role in files.needs(stage)]
    for stage in later:
        outdated += [*_loose_files(files, stage), *_same_code(files, stage)]
    if "figures" in (role, *later):
        outdated.append(files.family.workspace.statements_file)
    for path in outdated:
        path.unlink(missing_ok=True)

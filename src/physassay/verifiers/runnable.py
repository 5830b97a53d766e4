"""Whether an imported task can be run and judged on this machine, as a trial has shown.

That depends on the machine, so it is kept in private/scratch/, which is not shared.
"""

import os
import shutil
from pathlib import Path
from typing import Literal

from physassay.corpus.family import Family
from physassay.records import Record
from physassay.sandbox import engine
from physassay.storage.files import digest, file_hash, is_writable
from physassay.storage.sealed import read_sealed, write_sealed
from physassay.verifiers import original
from physassay.workspace import Workspace


class Tryout(Record, frozen=True):
    cause: str = ""  # why the task is not runnable, with the remedy, if it is not
    image: str = ""  # the id of its own image, if it runs in that
    confirmed: bool = False  # whether it has a solution, which scored 1
    harmless: tuple[str, ...] = ()  # kinds of complaint that its verifier makes even then


_unsaved: dict[Path, Tryout] = {}  # where private/ is read-only


def own_track(family: Family, track: str) -> Literal["realistic", "isolated"]:
    """The track whose task is used. A model with no tools gets the first."""
    tracks = list(family.problem.tasks)
    return next((own for own in tracks if own == track), tracks[0])


def _folder(workspace: Workspace) -> Path:
    return workspace.scratch / "tasks"


def _path(family: Family, track: str) -> Path:
    track = own_track(family, track)
    task, kept = family.problem.tasks[track], original.kept_task(family.folder, track)
    files = [file_hash(family.folder / name) for name in task.files.values()]
    programs = [*engine.installed(), *map(shutil.which, ("bwrap", "apptainer"))]
    machine = programs, os.environ.get("PHYSASSAY_AGENT_BACKEND")
    content = repr(task), files, family.comparison_hashes, kept and file_hash(kept.path)
    return _folder(family.workspace) / f"{family.id}.{track}.{digest(content, machine)}.json"


def stored(family: Family, track: str) -> Tryout | None:
    path = _path(family, track)
    if not path.exists():
        return _unsaved.get(path)
    return read_sealed(path, "trial", Tryout, remedy="Run `physassay check-tasks`.")


def store(family: Family, track: str, trial: Tryout) -> None:
    if is_writable((path := _path(family, track)).parent):
        write_sealed(path, "trial", trial)
    else:
        _unsaved[path] = trial


def is_closed(family: Family, track: str) -> bool:
    """Whether no model may be paid to try it."""
    trial = stored(family, track) if family.problem.tasks else None
    return bool(trial and trial.cause)


def version(workspace: Workspace) -> str:
    return digest(sorted(map(file_hash, _folder(workspace).glob("*.json"))))

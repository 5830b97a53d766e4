"""A workspace that expects private data never runs without it."""

import hashlib
import json
from pathlib import Path
from typing import Any

import yaml

from physassay.errors import AssayError, shown
from physassay.private.cache import known_listing
from physassay.storage.files import files_in, read_text
from physassay.workspace import Workspace

# Paid or human work, which only ever grows.
_GROWING = ("private/responses", "private/reviews")


def locked_outputs(text: str) -> dict[str, Any]:
    """The outputs that a dvc.lock records, by path."""
    stages = (yaml.safe_load(text) or {}).get("stages", {})
    return {output["path"]: output for stage in stages.values() for output in stage.get("outs", [])}


def require(workspace: Workspace) -> None:
    if not (workspace.private / "seed.dvc").exists():
        return
    lock = workspace.root / "dvc.lock"
    try:
        recorded = locked_outputs(read_text(lock)) if lock.exists() else {}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise AssayError(
            f"{shown(lock)}: damaged, or in a merge conflict. Run `physassay private merge`."
        ) from None
    for name in ("private/seed", "private/problems", *recorded):
        path = workspace.root / name
        if name.startswith("private/") and not path.exists():
            raise AssayError(
                f"{shown(path)}: this workspace has private data, and this part of it is missing. "
                "Run `dvc pull`. In a new clone, first `physassay private init REMOTE`."
            )
    for name in _GROWING:
        if name in recorded and _lacks_files(workspace, name, recorded[name].get("md5", "")):
            raise AssayError(
                f"{name}: dvc.lock records files that are not here, so a run could pay for replies "
                "twice. Run `dvc pull`, or `physassay private merge` if you have replies of your "
                "own that are not yet saved."
            )


def _lacks_files(workspace: Workspace, name: str, listing: str) -> bool:
    """`listing` is DVC's hash of the list of the folder's files, which its cache may hold."""
    folder = workspace.root / name
    if (files := known_listing(workspace.root, listing)) is not None:
        return not all((folder / file).exists() for file in files)
    # With no list, only a folder that is exactly the recorded one is known to be whole.
    return _dvc_hash(folder) != listing


def _dvc_hash(folder: Path) -> str:
    here = []
    for relative in sorted(path.relative_to(folder).as_posix() for path in files_in(folder)):
        with (folder / relative).open("rb") as stream:
            here.append(
                {"md5": hashlib.file_digest(stream, "md5").hexdigest(), "relpath": relative}
            )
    return f"{hashlib.md5(json.dumps(here).encode()).hexdigest()}.dir"


def has_unsaved_problems(workspace: Workspace) -> bool:
    """Whether private/problems/ differs from what its pointer in git stands for."""
    folder = workspace.private / "problems"
    if not (pointer := folder.with_suffix(".dvc")).exists():
        return any(files_in(folder))
    return _dvc_hash(folder) not in read_text(pointer)

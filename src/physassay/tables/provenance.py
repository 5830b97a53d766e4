"""What made a run's numbers: the commit, the private families, the questions and the config."""

import contextlib
from collections.abc import Iterable
from typing import Any

import msgspec

from physassay import __version__
from physassay.config import NO_EFFECT, Config
from physassay.errors import AssayError
from physassay.migrations import FORMAT
from physassay.private.presence import has_unsaved_problems
from physassay.private.tools import git
from physassay.scoring.versions import Boards
from physassay.storage.files import digest, file_hash, files_in
from physassay.workspace import Workspace

# The other settings may name a private family, a host or a secret variable.
_PUBLIC = {
    "variants",
    "public_seed",
    "splits",
    "runs",
    "protocols",
    "steps",
    "oracle_history",
    "grading",
}


def commit_of(workspace: Workspace) -> tuple[str, bool]:
    """The commit, and whether anything differs from it, in git or among the private families."""
    commit, edited = "", False
    with contextlib.suppress(AssayError):  # there may be no git, or no commit
        commit = git(workspace.root, "rev-parse", "--verify", "HEAD").decode().strip()
        edited = bool(git(workspace.root, "status", "--porcelain", "--", ".").strip())
        edited = edited or has_unsaved_problems(workspace)
    return commit, edited


def _private_version(workspace: Workspace) -> str:
    """With no seed to salt it, a hash could confirm a guess."""
    folder = workspace.private / "problems"
    if not workspace.seed:
        return ""
    hashes = {path.relative_to(folder).as_posix(): file_hash(path) for path in files_in(folder)}
    return digest(hashes, workspace.seed, length=12)


def record(
    workspace: Workspace, config: Config, versions: Iterable[str], boards: Boards, release: object
) -> dict[str, Any]:
    commit, edited = commit_of(workspace)
    settings = config.model_dump(mode="json", exclude=NO_EFFECT)
    return {
        "format": FORMAT,
        "physassay": __version__,
        "commit": commit,
        "uncommitted_changes": edited,
        "gold_versions": sorted(set(versions)),
        "config_version": digest(settings, length=12),
        "config": {name: value for name, value in settings.items() if name in _PUBLIC},
        "private_problems_version": _private_version(workspace),
        "versions": msgspec.to_builtins(boards),
        "release": msgspec.to_builtins(release),
    }

"""Combines the private data of every commit with what is here, and removes nothing.

Replies, gold and reviews are files that never change once written, so combining is a union.
"""

from pathlib import Path

from physassay.errors import AssayError, warn
from physassay.private import families
from physassay.private.cache import DvcCache
from physassay.private.presence import locked_outputs
from physassay.private.tools import dvc, git, in_git
from physassay.storage.files import write_bytes
from physassay.workspace import COPIED, Workspace

_FOLDERS = ("private/gold", "private/responses", "private/reviews")
_REGENERATED = ("dvc.lock", *COPIED)


def merge(workspace: Workspace) -> int:
    """Return the number of files that were added."""
    root = workspace.root
    if not in_git(root) or not workspace.seed:
        raise AssayError(
            "private/seed: missing. Run `physassay private init REMOTE`, then `dvc pull`."
        )
    for name in _REGENERATED:
        # Either side will do, since the next `dvc repro` writes it again.
        if git(root, "ls-files", "--unmerged", name):
            git(root, "checkout", "--ours", name)
            git(root, "add", name)
    sides = families.sides(root)
    # It fails if some old commit was never pushed, and still fetches the rest.
    dvc(root, "fetch", "--all-commits", "--quiet", check=False)
    cache = DvcCache(root)
    commits = git(root, "rev-list", "--all", "--full-history", "--", "dvc.lock").decode().split()
    added, seen = 0, set()
    for commit in commits:
        outputs = locked_outputs(git(root, "show", f"{commit}:./dvc.lock", check=False).decode())
        for folder in _FOLDERS:
            if folder in outputs and (listing := outputs[folder]["md5"]) not in seen:
                seen.add(listing)
                try:
                    added += _restore(cache, listing, root / folder)
                except FileNotFoundError:
                    warn(
                        f"{folder} of commit {commit[:8]} could not be fetched. Check the remote, "
                        "or ask its author to run `dvc push`, and merge again."
                    )
    return added + (families.merge(root, cache, sides) if sides else 0)


def _restore(cache: DvcCache, listing: str, folder: Path) -> int:
    added = 0
    for name, md5 in cache.listing(listing).items():
        source, target = cache.path(md5), folder / name
        # A store that was saved while a job was writing holds the start of a longer file.
        grown = target.suffix == ".jsonl" and target.exists()
        wanted = not target.exists() or (grown and source.stat().st_size > target.stat().st_size)
        if wanted and target.resolve().is_relative_to(folder.resolve()):
            with source.open("rb") as stream:
                write_bytes(target, stream)
            added += 1
    return added

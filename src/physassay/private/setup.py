"""Makes the secret seed and puts the private folders under DVC."""

import importlib.util
import os
import re
import secrets
from pathlib import Path

from physassay.errors import AssayError, shown
from physassay.private.tools import dvc, git, in_git
from physassay.storage.files import digest, read_text, require_lines, write_text
from physassay.workspace import BUNDLED, IGNORED, MERGED, VERSIONED, Workspace

REMOTE = "private"


def initialise(workspace: Workspace, remote: str, endpoint: str | None) -> bool:
    """Return whether a new seed was made. In a clone, only the remote is set."""
    root = workspace.root
    if not (root / "Snakefile").exists():
        raise AssayError(f"{root}: not a workspace. Make one with `physassay init DIR`.")
    address = _address(root, remote)
    if not in_git(root):
        git(root, "init", "--quiet")
    require_lines(root / ".gitignore", IGNORED)
    if not (root / ".dvc").is_dir():
        dvc(root, "init", "--quiet", *([] if (root / ".git").exists() else ["--subdir"]))
        settings = "analytics = false\n    check_update = false\n    autostage = true"
        write_text(root / ".dvc" / "config", f"[core]\n    {settings}\n")
    # --local keeps the address in a file that git ignores.
    dvc(root, "remote", "add", "--local", "--default", "--force", REMOTE, address)
    if endpoint:
        dvc(root, "remote", "modify", "--local", REMOTE, "endpointurl", endpoint)
    if (workspace.private / "seed.dvc").exists():
        return False
    require_lines(root / ".dvcignore", ["__pycache__", ".*.tmp"])
    require_lines(root / ".gitattributes", MERGED)
    if not (root / "dvc.yaml").exists():
        write_text(root / "dvc.yaml", read_text(BUNDLED / "dvc.yaml"))
    seed = workspace.private / "seed"
    if not seed.exists():
        seed.parent.mkdir(exist_ok=True)
        with os.fdopen(os.open(seed, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as stream:
            stream.write(secrets.token_hex(32) + "\n")
    for name in VERSIONED:
        # DVC publishes one hash for each folder. With this in it, no guess can reproduce the hash.
        salt = digest("salt", name, Workspace(root).seed, length=64)
        write_text(workspace.private / name / ".salt", salt + "\n")
    dvc(root, "add", "--quiet", "private/seed", "private/problems")
    git(root, "add", ".dvc/config", ".dvcignore", ".gitattributes", ".gitignore", "dvc.yaml")
    return True


def _address(root: Path, remote: str) -> str:
    if scheme := re.match(r"([a-z][a-z0-9]*)://", remote):
        if scheme[1] == "s3" and not importlib.util.find_spec("dvc_s3"):
            raise AssayError(
                f"{remote}: DVC needs its S3 plugin. Run `python -m pip install dvc-s3`."
            )
        return remote
    folder = Path(remote).expanduser().resolve()
    if folder.is_relative_to(root.resolve()):
        raise AssayError(
            f"{shown(folder)}: inside the workspace, where git could publish it. Pick another "
            "folder."
        )
    return str(folder)

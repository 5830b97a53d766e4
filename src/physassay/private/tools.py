"""Runs git and DVC."""

import os
import subprocess
import sys
from pathlib import Path

from physassay.errors import AssayError


def git(root: Path, *arguments: str, check: bool = True, feed: bytes | None = None) -> bytes:
    return _run(["git", *arguments], f"git {arguments[0]}", root, check, feed)


def in_git(root: Path) -> bool:
    return git(root, "rev-parse", "--is-inside-work-tree", check=False).strip() == b"true"


def dvc(root: Path, *arguments: str, check: bool = True) -> bytes:
    return _run([sys.executable, "-m", "dvc", *arguments], f"dvc {arguments[0]}", root, check, None)


def _run(command: list[str], name: str, root: Path, check: bool, feed: bytes | None) -> bytes:
    environment = {**os.environ, "DVC_NO_ANALYTICS": "1"}
    try:
        done = subprocess.run(
            command, cwd=root, env=environment, input=feed or b"", capture_output=True
        )
    except FileNotFoundError:
        raise AssayError(f"{command[0]} is not installed, and this command needs it.") from None
    if done.returncode and check:
        raise AssayError(f"`{name}` failed: {done.stderr.decode(errors='replace').strip()[-600:]}")
    return b"" if done.returncode else done.stdout

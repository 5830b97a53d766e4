"""A session's writable folders. They lie under its `home` on this machine, where they count."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from physassay.sandbox.images import Context
from physassay.storage.files import is_writable
from physassay.workspace import Workspace

_USUAL = {
    "/workspace": "workspace",
    "/output": "output",
    "/home/agent": "home",
    "/tmp": "tmp",
    "/dev/shm": "shm",
}


def writable(home: Path, paths: Iterable[str]) -> dict[str, Path]:
    """By their path inside: the usual folders, and the top folder of each path that is in none."""
    found = {inside: home / name for inside, name in _USUAL.items()}
    for path in map(PurePosixPath, paths):
        if not any(map(path.is_relative_to, found)):
            found[f"/{path.parts[1]}"] = home / "root" / path.parts[1]
    return found


def outside(home: Path, inside: str) -> Path:
    """Where a writable path of the sandbox is on this machine."""
    path, tops = PurePosixPath(inside), writable(home, [inside])
    top = next(filter(path.is_relative_to, tops))
    return tops[top] / path.relative_to(top)


def write(home: Path, files: Context) -> None:
    """A name that ends in a slash is a folder. It follows links, so nothing may have run yet."""
    for inside, (data, mode) in files.items():
        path = outside(home, inside)
        (path if inside.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not inside.endswith("/"):
            path.touch(mode & 0o755)
            path.write_bytes(data)


def unlock(home: Path) -> None:
    """An agent can make its own folders unreadable. chmod follows no link that it finds."""
    subprocess.run(["chmod", "-R", "--", "u+rwX", home], capture_output=True)


def size_of(home: Path) -> int:
    counted = subprocess.run(["du", "-sk", "--", home], capture_output=True)
    if counted.returncode:
        unlock(home)
    return int(counted.stdout.split()[0]) << 10 if counted.stdout else 0


def discard(home: Path) -> None:
    unlock(home)
    subprocess.run(["rm", "-rf", "--", home], capture_output=True)  # copes with any depth


@contextlib.contextmanager
def temporary_home(workspace: Workspace) -> Iterator[Path]:
    """In the workspace, which an engine's virtual machine shares more surely than any other."""
    parent = workspace.scratch if is_writable(workspace.scratch) else Path(tempfile.gettempdir())
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent.resolve(), prefix="sandbox-") as folder:
        try:
            yield Path(folder, "home")
        finally:
            discard(Path(folder, "home"))

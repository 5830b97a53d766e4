"""The command lines that start a process in namespaces of its own."""

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from physassay.sandbox.sessions.view import PYTHON, View

# The writable folders of an attempt, by their path inside. All are on disk, where they are counted.
WRITABLE = {
    "/workspace": "workspace",
    "/output": "output",
    "/home/agent": "home",
    "/tmp": "tmp",
    "/dev/shm": "shm",
}
SOCKETS = "/run/agent"


def writable(paths: Iterable[str] = ()) -> dict[str, str]:
    """The usual folders, and the top folder of each of these paths that is in none of them."""
    found = dict(WRITABLE)
    for path in map(PurePosixPath, paths):
        if not any(map(path.is_relative_to, found)):
            found[f"/{path.parts[1]}"] = f"root/{path.parts[1]}"
    return found


def outside(home: Path, inside: str) -> Path:
    """Where a writable path of the sandbox is on this machine."""
    path = PurePosixPath(inside)
    top, name = next(pair for pair in writable([inside]).items() if path.is_relative_to(pair[0]))
    return home / name / path.relative_to(top)


def _program(*names: str) -> str:
    for name in names:
        if found := shutil.which(name):
            return found
    raise OSError(f"{names[0]} is not installed")


def identity(folder: Path, uid: int, gid: int) -> dict[str, str]:
    """Mounts for a few small files that the machine's own would give too much away in."""
    files = {
        "passwd": f"agent:x:{uid}:{gid}::/home/agent:/bin/sh\n",
        "group": f"agent:x:{gid}:\n",
        "hosts": "127.0.0.1 localhost sandbox\n",
    }
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return {f"/etc/{name}": str(folder / name) for name in files}


def _support(folder: Path, view: View) -> dict[str, str]:
    (folder / "bin").mkdir(exist_ok=True)
    for name in ("python", "python3"):
        (folder / "bin" / name).unlink(missing_ok=True)
        (folder / "bin" / name).symlink_to(PYTHON)
    return (
        view.mounts
        | identity(folder, os.getuid(), os.getgid())
        | {"/opt/agent/bin": str(folder / "bin"), SOCKETS: str(folder / "sockets")}
    )


def bubblewrap(view: View, home: Path, support: Path) -> list[str]:
    line = [_program("bwrap"), "--unshare-all", "--unshare-user", "--die-with-parent"]
    line += ["--new-session", "--cap-drop", "ALL", "--hostname", "sandbox"]
    line += ["--proc", "/proc", "--dev", "/dev"]
    for inside, name in writable(view.writable).items():
        line += ["--bind", str(home / name), inside]
    for inside, outside in _support(support, view).items():
        line += ["--ro-bind", outside, inside]
    for path in view.hidden:
        line += ["--ro-bind", str(support / "empty"), path]
    # Run as root, the kernel's settings would otherwise be writable.
    return [*line, "--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--"]


def apptainer(view: View, home: Path, support: Path) -> list[str]:
    """The image is an empty folder, so that both back ends show an agent the same files."""
    line = [_program("apptainer", "singularity"), "--silent", "exec", "--containall"]
    line += ["--net", "--network", "none", "--no-mount", "home,tmp,cwd,hostfs,bind-paths"]
    line += ["--pwd", "/"]
    image = support / "image"
    for name in ("proc", "sys", "dev", "var/tmp"):
        (image / name).mkdir(parents=True, exist_ok=True)
    binds = {inside: f"{home / name}:{inside}" for inside, name in writable(view.writable).items()}
    binds |= {
        inside: f"{outside}:{inside}:ro" for inside, outside in _support(support, view).items()
    }
    for inside, bind in binds.items():
        point = image / inside.lstrip("/")
        point.parent.mkdir(parents=True, exist_ok=True)
        if Path(bind.partition(":")[0]).is_dir():
            point.mkdir(exist_ok=True)
        else:
            point.touch()
        line += ["--bind", bind]
    for path in view.hidden:
        line += ["--bind", f"{support / 'empty'}:{path}:ro"]
    return [*line, str(image)]


BACKENDS: dict[str, Callable[[View, Path, Path], list[str]]] = {
    "bubblewrap": bubblewrap,
    "apptainer": apptainer,
}

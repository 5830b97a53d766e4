"""The command lines that start a process in namespaces of its own."""

import os
import shutil
from pathlib import Path

from physassay.sandbox import bubblewrap
from physassay.sandbox.sessions import folders
from physassay.sandbox.sessions.view import PYTHON, View

SOCKETS = "/run/agent"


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


def _mounts(view: View, home: Path, support: Path) -> list[bubblewrap.Mount]:
    (support / "bin").mkdir(exist_ok=True)
    for name in ("python", "python3"):
        (support / "bin" / name).unlink(missing_ok=True)
        (support / "bin" / name).symlink_to(PYTHON)
    shown = view.mounts | identity(support, os.getuid(), os.getgid())
    shown |= {"/opt/agent/bin": str(support / "bin"), SOCKETS: str(support / "sockets")}
    writable = folders.writable(home, view.writable)
    return [
        *(("--bind", str(path), inside) for inside, path in writable.items()),
        *(("--ro-bind", path, inside) for inside, path in shown.items()),
        *(("--ro-bind", str(support / "empty"), inside) for inside in view.hidden),
    ]


def _bubblewrap(view: View, home: Path, support: Path) -> list[str]:
    options = ["--unshare-all", "--die-with-parent", "--new-session", "--hostname", "sandbox"]
    options += ["--proc", "/proc", "--dev", "/dev"]
    # Run as root, the kernel's settings would be writable unless /proc were sealed.
    return bubblewrap.command(options, _mounts(view, home, support), sealed=("/proc", "/dev"))


def _apptainer(view: View, home: Path, support: Path) -> list[str]:
    """The image is an empty folder, so that both back ends show an agent the same files."""
    if not (program := shutil.which("apptainer") or shutil.which("singularity")):
        raise OSError("apptainer is not installed")
    line = [program, "--silent", "exec", "--containall"]
    line += ["--net", "--network", "none", "--no-mount", "home,tmp,cwd,hostfs,bind-paths"]
    line += ["--pwd", "/"]
    image = support / "image"
    for name in ("proc", "sys", "dev", "var/tmp"):
        (image / name).mkdir(parents=True, exist_ok=True)
    for kind, path, inside in _mounts(view, home, support):
        point = image / inside.lstrip("/")
        if inside not in view.hidden:  # which lies under another mount
            point.parent.mkdir(parents=True, exist_ok=True)
            if Path(path).is_dir():
                point.mkdir(exist_ok=True)
            else:
                point.touch()
        line += ["--bind", f"{path}:{inside}" if kind == "--bind" else f"{path}:{inside}:ro"]
    return [*line, str(image)]


COMMANDS = {"bubblewrap": _bubblewrap, "apptainer": _apptainer}

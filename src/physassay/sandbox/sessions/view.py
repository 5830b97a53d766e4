"""What a confined program can see of the machine: the system and one Python."""

import functools
import os
import re
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path

from physassay.storage.versions import PACKAGE
from physassay.workspace import BUNDLED, Workspace

LIBRARIES = ("numpy", "scipy", "sympy", "mpmath", "matplotlib", "pypdf")
PYTHON = str(Path(sys.executable).resolve())
SITE, TOOLS = "/opt/agent/site", "/opt/agent/tools"
CONTAINER = "container"
SEARCH_PATH = ("/opt/agent/bin", "/usr/local/bin", "/usr/bin", "/bin")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64")
_ETC = ("alternatives", "ld.so.cache", "ssl/certs", "pki/tls/certs", "pki/ca-trust", "fonts")


@dataclass
class View:
    """Read-only mounts, from the path inside to the path outside, and folders to blank out."""

    mounts: dict[str, str] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    program: str = ""  # a preset's executable
    writable: list[str] = field(default_factory=list)  # beyond the usual folders
    # For the container back end:
    image: str = ""
    volumes: dict[str, str] = field(default_factory=dict)  # by their path inside
    user: str = ""  # of a task's own image, all of which is then writable, and none of it shared

    def show(self, path: str | Path) -> None:
        if not any(Path(path).is_relative_to(inside) for inside in self.mounts):
            self.mounts[str(path)] = str(path)


@functools.cache
def library_mounts(libraries: tuple[str, ...] = LIBRARIES) -> dict[str, str]:
    """The numerical libraries and what they need, one by one: site-packages also holds us."""
    import importlib.metadata

    mounts, pending, seen = {}, list(libraries), set[str]()
    while pending:
        name = pending.pop()
        if name not in seen:
            seen.add(name)
            package = importlib.metadata.distribution(name)
            needed = (need for need in package.requires or [] if ";" not in need)
            pending += [re.split(r"[^\w.-]", need)[0].lower() for need in needed]
            listed = (package.read_text("RECORD") or "").splitlines()
            for top in {re.split("[/,]", line)[0] for line in listed} - {"..", "__pycache__"}:
                # Each mount adds a millisecond to the start, and nothing imports the metadata.
                path = Path(str(package.locate_file(top)))
                if path.exists() and not top.endswith((".dist-info", "isympy.py")):
                    mounts[f"{SITE}/{top}"] = str(path)
    return dict(sorted(mounts.items()))


def system_view() -> View:
    view = View(variables={"PYTHONPATH": SITE, "PATH": ":".join(SEARCH_PATH)})
    system = (*_SYSTEM, *(f"/etc/{name}" for name in _ETC), sys.base_prefix, PYTHON)
    for path in filter(os.path.exists, system):
        view.show(path)
    view.mounts |= library_mounts()
    view.mounts[f"{TOOLS}/inside.py"] = str(Path(__file__).with_name("inside.py"))
    return view


def plain_view(workspace: Workspace, backend: str) -> View:
    if backend == CONTAINER:
        from physassay.sandbox import engine, images

        return View(image=images.standard(engine.find()), variables={"PATH": ":".join(SEARCH_PATH)})
    view = system_view()
    view.hidden = secrets_under(view, workspace)
    return view


def secrets_under(view: View, workspace: Workspace) -> list[str]:
    """Whatever holds answers or keys and happens to lie under a mount, such as /usr/src/app."""
    base = {"base": sys.base_prefix, "platbase": sys.base_prefix}
    sites = [Path(sysconfig.get_path("purelib", vars=base)), Path(sysconfig.get_path("purelib"))]
    secrets = {path.resolve() for path in (workspace.root, BUNDLED, PACKAGE, Path.home(), *sites)}
    found = {
        Path(inside) / secret.relative_to(Path(outside).resolve())
        for secret in secrets
        for inside, outside in view.mounts.items()
        if secret.is_dir() and secret.is_relative_to(Path(outside).resolve())
    }
    return sorted(str(path) for path in found if found.isdisjoint(path.parents))

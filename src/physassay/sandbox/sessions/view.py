"""What a session is to see: of this machine the system and one Python, or else an image."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from physassay.sandbox import engine, images, libraries
from physassay.sandbox.images import Context
from physassay.storage.versions import PACKAGE
from physassay.workspace import BUNDLED, Workspace

PYTHON = str(Path(sys.executable).resolve())
SITE, TOOLS = "/opt/agent/site", "/opt/agent/tools"
CONTAINER = "container"
RUNTIME = Path(__file__).with_name("runtime")
_SEARCH_PATH = "/opt/agent/bin:/usr/local/bin:/usr/bin:/bin"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64")
_ETC = ("alternatives", "ld.so.cache", "ssl/certs", "pki/tls/certs", "pki/ca-trust", "fonts")


@dataclass
class View:
    backend: str
    mounts: dict[str, str] = field(default_factory=dict)  # read-only, by their path inside
    hidden: list[str] = field(default_factory=list)  # folders under those, which are blanked out
    variables: dict[str, str] = field(default_factory=dict)
    program: str = ""  # a preset's executable
    writable: list[str] = field(default_factory=list)  # beyond the usual folders
    workdir: str = "/workspace"
    files: Context = field(default_factory=dict)  # that a task starts with, by their path inside
    # For the container back end:
    image: str = ""
    volumes: dict[str, str] = field(default_factory=dict)  # by their path inside
    user: str = ""  # of a task's own image, all of which is then writable, and none of it shared

    @property
    def is_tasks_image(self) -> bool:
        return bool(self.user)

    def show(self, path: str | Path) -> None:
        if not any(Path(path).is_relative_to(inside) for inside in self.mounts):
            self.mounts[str(path)] = str(path)

    def show_in(self, folder: str, paths: Iterable[Path]) -> None:
        self.mounts |= {f"{folder}/{path.name}": str(path) for path in paths}

    def search_last(self, folder: str | Path) -> None:
        self.variables["PATH"] = f"{self.variables.get('PATH', '')}:{folder}".removeprefix(":")


def system_view(backend: str) -> View:
    view = View(backend, variables={"PYTHONPATH": SITE, "PATH": _SEARCH_PATH})
    system = (*_SYSTEM, *(f"/etc/{name}" for name in _ETC), sys.base_prefix, PYTHON)
    for path in filter(os.path.exists, system):
        view.show(path)
    view.show_in(SITE, libraries.installed(libraries.FOR_AGENTS))
    view.show_in(TOOLS, [RUNTIME / "inside.py"])
    return view


def image_view(image: str) -> View:
    return View(CONTAINER, image=image, variables={"PATH": _SEARCH_PATH})


def plain_view(workspace: Workspace, backend: str) -> View:
    """For a verifier, which may be the grader of a task that we exported."""
    if backend == CONTAINER:
        return image_view(images.standard(engine.find()))
    view = system_view(backend)
    view.show_in(SITE, libraries.installed(libraries.FOR_GRADER))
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

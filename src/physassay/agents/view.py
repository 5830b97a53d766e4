"""What an agent can see of the machine: the system, one Python, and its entry's programs."""

import functools
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path

from physassay.config import Entry
from physassay.corpus.family import file_hash
from physassay.errors import AssayError
from physassay.files import shown
from physassay.workspace import BUNDLED, PACKAGE, Workspace

LIBRARIES = ("numpy", "scipy", "sympy", "mpmath", "matplotlib", "pypdf")
PYTHON = str(Path(sys.executable).resolve())
SITE, TOOLS = "/opt/agent/site", "/opt/agent/tools"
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


def build(name: str, entry: Entry, workspace: Workspace, executable: str | None) -> View:
    view = View()
    system = (*_SYSTEM, *(f"/etc/{name}" for name in _ETC), sys.base_prefix, PYTHON)
    for path in filter(os.path.exists, system):
        view.show(path)
    search = ["/opt/agent/bin", "/usr/local/bin", "/usr/bin", "/bin"]
    if entry.environment:
        prefix = built_environment(entry.environment, workspace)
        view.show(prefix)
        search.insert(0, f"{prefix}/bin")
    else:
        view.variables["PYTHONPATH"] = SITE
    view.mounts |= library_mounts()
    view.mounts |= {f"{TOOLS}/{f}": str(PACKAGE / "agents" / f) for f in ("inside.py", "fetch.py")}
    for mount in entry.mounts:
        folder = (workspace.root / Path(mount).expanduser()).resolve()
        if (
            not folder.exists()
            or workspace.root.is_relative_to(folder)
            or _is_secret(folder, workspace)
        ):
            raise AssayError(
                f"config.yaml: entry {name}: the mount {mount} is missing, or would show the "
                "workspace or its answers. Mount only the agent's own files."
            )
        view.show(folder)
    if executable:
        view.program, folders = _installation(name, entry, workspace, executable)
        for folder in folders:
            view.show(folder)
        search += [str(folder.parent) for folder in folders[1:]]
    view.variables["PATH"] = ":".join(search)
    view.hidden = _hidden(view, workspace)
    return view


def _is_secret(path: Path, workspace: Workspace) -> bool:
    own = (workspace.problems, workspace.private, workspace.results, workspace.root / ".env")
    stores = (workspace.root / ".git", workspace.root / ".dvc", BUNDLED / "problems")
    return any(path.is_relative_to(secret) for secret in (*own, *stores))


def _hidden(view: View, workspace: Workspace) -> list[str]:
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


def _installation(
    name: str, entry: Entry, workspace: Workspace, executable: str
) -> tuple[str, list[Path]]:
    """A preset's program, and the paths that it needs: its npm packages and node, or itself."""
    given = entry.program and str(workspace.root / Path(entry.program).expanduser())
    found = shutil.which(given or executable)
    if not found:
        raise AssayError(
            f"config.yaml: entry {name}: {entry.program or executable} is not installed. "
            "Install it, or set `program` to its path."
        )
    program = Path(found).resolve()
    packages = [parent for parent in program.parents if parent.name == "node_modules"]
    node = shutil.which("node")
    needed = [packages[-1], *([Path(node).resolve()] if node else [])] if packages else [program]
    return str(program), needed


def environment_file(name: str, workspace: Workspace) -> Path:
    for suffix in (".txt", ".yaml", ".yml"):
        if (path := workspace.root / "envs" / f"{name}{suffix}").is_file():
            return path
    raise AssayError(
        f"config.yaml: the environment `{name}` has no file. Write envs/{name}.txt (pip "
        f"requirements) or envs/{name}.yaml (conda)."
    )


def built_environment(name: str, workspace: Workspace) -> Path:
    """Build it on first use. The preflight job does, before any agent job starts."""
    file = environment_file(name, workspace)
    prefix = workspace.root / ".snakemake" / "agent-envs" / f"{name}.{file_hash(file)[:12]}"
    if (prefix / "built").exists():
        return prefix
    shutil.rmtree(prefix, ignore_errors=True)
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if file.suffix == ".txt":
        install = [
            str(prefix / "bin" / "python"),
            "-m",
            "pip",
            "install",
            "--quiet",
            "-r",
            str(file),
        ]
        commands = [[PYTHON, "-m", "venv", str(prefix)], install]
    elif conda:
        commands = [
            [conda, "env", "create", "--yes", "--quiet", "-p", str(prefix), "-f", str(file)]
        ]
    else:
        raise AssayError(
            f"{shown(file)}: building it needs micromamba, mamba or conda. Install one."
        )
    for command in commands:
        done = subprocess.run(command, capture_output=True, text=True, cwd=file.parent)
        if done.returncode:
            raise AssayError(f"{shown(file)}: cannot be built ({done.stderr.strip()[-300:]}).")
    (prefix / "built").touch()
    return prefix

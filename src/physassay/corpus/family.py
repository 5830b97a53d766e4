"""A family's folder, loaded and checked."""

import functools
import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from physassay.corpus import imports, parameters
from physassay.corpus.parameters import ParameterError, Values
from physassay.corpus.schema import Problem
from physassay.errors import AssayError
from physassay.files import check_format, read_bytes, shown
from physassay.workspace import Workspace
from physassay.yamlfile import Document, suggest, validate


class Family:
    def __init__(self, folder: Path, workspace: Workspace) -> None:
        self.id = folder.name
        self.folder = folder
        self.workspace = workspace
        self.private = folder.is_relative_to(workspace.private)
        self.search_path = (folder, folder.parent, workspace.root)
        self._document = Document(folder / "problem.yaml")
        version = str(self._document.data.get("format", 1))
        check_format(int(version) if version.isdigit() else version, self.place("format"))
        self.problem = validate(Problem, self._document.data, self.place)
        self.source_point = self.point(self.problem.source_point, "source_point")
        self.anchor_points = [
            self.point(anchor.parameters, "anchors", index, "parameters")
            for index, anchor in enumerate(self.problem.anchors)
        ]
        self.pinned = {i: self.point(v, "pinned", i) for i, v in self.problem.pinned.items()}
        self._files: dict[str, dict[str, Path]] = {}

    def place(self, *where: str | int) -> str:
        """`problem.yaml:line` for a key."""
        return self._document.place(*where)

    def point(self, given: Mapping[str, str], *where: str | int) -> Values:
        try:
            return parameters.complete(self.problem.parameters, given)
        except ParameterError as error:
            raise AssayError(f"{self.place(*where)}: {error}") from None

    def program(self, role: str) -> Path:
        """The file for a role: reference, check, traps or draw."""
        return self.folder / f"{role}.py"

    def files(self, role: str) -> dict[str, Path]:
        """All of the author's files that a role's program depends on."""
        if role not in self._files:
            if not self.program(role).exists() and role in ("traps", "draw"):
                return {}
            listed = next((v for k, v in self.problem.depends.items() if k == role), [])
            paths = [self.program(role), *((self.folder / name).resolve() for name in listed)]
            self._files[role] = imports.closure(paths, self.search_path)
        return self._files[role]

    def hashes(self, role: str) -> dict[str, str]:
        return {name: file_hash(path) for name, path in self.files(role).items()}

    def comparison_hashes(self) -> dict[str, str]:
        programs = [self.folder / p.comparison for p in self.problem.parts.values() if p.comparison]
        found = imports.closure(programs, self.search_path)
        return {name: file_hash(path) for name, path in found.items()}


def file_hash(path: Path) -> str:
    data = read_bytes(path)
    # A checkout on Windows changes line ends and nothing that matters.
    return hashlib.sha256(data if b"\0" in data else data.replace(b"\r\n", b"\n")).hexdigest()


class Corpus:
    """The families of a workspace, each loaded when it is first asked for."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._loaded: dict[str, Family] = {}

    @functools.cached_property
    def folders(self) -> dict[str, Path]:
        folders: dict[str, Path] = {}
        for parent in (self.workspace.problems, self.workspace.private / "problems"):
            for folder in sorted(parent.glob("[!._]*/")):
                if not any((folder / name).exists() for name in ("problem.yaml", "statement.md")):
                    continue  # a package that solvers import
                if not re.fullmatch(r"[A-Za-z0-9][\w-]*", folder.name, re.ASCII):
                    raise AssayError(
                        f"{shown(folder)}: a family's name takes letters, digits, - and _. "
                        "Rename it."
                    )
                if folder.name in folders:
                    raise AssayError(
                        f"{shown(folder)}: {shown(folders[folder.name])} has the same name. "
                        "Rename one."
                    )
                folders[folder.name] = folder
        return dict(sorted(folders.items()))

    def require(self, name: str, place: str = "") -> Path:
        if name not in self.folders:
            raise AssayError(
                f"{place}{': ' * bool(place)}no family `{name}` in "
                f"{shown(self.workspace.problems)}/. " + suggest(name, self.folders)
            )
        return self.folders[name]

    def __getitem__(self, name: str) -> Family:
        if name not in self._loaded:
            self._loaded[name] = Family(self.require(name), self.workspace)
        return self._loaded[name]

"""Looks for private data in all that is, or is about to be, public."""

import gzip
import io
import shlex
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from physassay.errors import AssayError, shown
from physassay.private.fingerprints import Fingerprints, any_text
from physassay.private.tools import git, in_git
from physassay.storage.files import read_bytes, write_text
from physassay.workspace import Workspace

MAX_BYTES = 200 << 20
MAX_ARCHIVE_DEPTH = 3
_PUBLISHED = ("dist", "results/leaderboard.csv", "results/metrics.json", "results/public")

Source = tuple[str, bytes]  # where it is, and its content


def scan(workspace: Workspace, paths: list[Path], staged: bool) -> list[str]:
    """One line for each hit. No line shows a private value."""
    fingerprints, found = Fingerprints(workspace), list[str]()
    seen: set[int] = set()
    for where, data in _sources(workspace, paths, staged, found):
        if hash(data) not in seen:
            seen.add(hash(data))
            for place, content in _texts(where, data, 0):
                for label, at in {label: at for at, label in fingerprints.find(content)}.items():
                    found.append(f"{place}:{content.count(chr(10), 0, at) + 1}: holds {label}")
    return list(dict.fromkeys(found))


def _sources(
    workspace: Workspace, paths: list[Path], staged: bool, found: list[str]
) -> Iterator[Source]:
    root = workspace.root
    for path in paths:
        if not path.exists():
            raise AssayError(f"{shown(path)}: no such file or folder.")
    if not staged:
        paths = [*paths, *(root / name for name in _PUBLISHED)]
    if not in_git(root):
        own = (
            p for p in root.iterdir() if p.name not in ("private", "results") and p.name[0] != "."
        )
        yield from _files([*paths, *own])
        return
    index = [line.split("\t", 1) for line in _lines(git(root, "ls-files", "-z", "--stage"))]
    objects = {info.split()[1]: f"{name} (staged)" for info, name in index}
    names = [name for _, name in index]
    if not staged:
        names += _lines(git(root, "ls-files", "-z", "--others", "--exclude-standard"))
        paths += [root / name for name in names]
        history = git(root, "rev-list", "--all", "--objects").decode(errors="replace")
        for line in history.splitlines():
            identity, _, name = line.partition(" ")
            objects.setdefault(identity, f"{name or 'commit'} (git history, {identity[:10]})")
    for name in names:
        pointer = name.endswith((".dvc", ".gitignore"))
        if (name.startswith("private/") and not pointer) or name in (".env", ".dvc/config.local"):
            found.append(f"{name}: a private file that git does not ignore")
    yield from _files(paths)
    yield from _objects(root, objects)


def _lines(output: bytes) -> list[str]:
    return list(filter(None, output.decode(errors="surrogateescape").split("\0")))


def _files(paths: list[Path]) -> Iterator[Source]:
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                yield shown(file), read_bytes(file, MAX_BYTES)


def _objects(root: Path, names: dict[str, str]) -> Iterator[Source]:
    identities = list(names)
    for start in range(0, len(identities), 500):
        feed = "".join(f"{identity}\n" for identity in identities[start : start + 500]).encode()
        stream = io.BytesIO(git(root, "cat-file", "--batch", feed=feed))
        while header := stream.readline().decode().split():
            if len(header) == 3:
                content = stream.read(int(header[2]) + 1)[:-1]
                if header[1] != "tree":
                    yield names[header[0]], content


def _texts(where: str, data: bytes, depth: int) -> Iterator[tuple[str, str]]:
    """The text of a file, or of each file in a wheel, a spreadsheet or another archive."""
    if len(data) > MAX_BYTES:
        raise AssayError(f"{where}: larger than the {MAX_BYTES >> 20} MB that can be scanned.")
    try:
        members = list(_members(data)) if depth < MAX_ARCHIVE_DEPTH else []
    except (OSError, EOFError, zipfile.BadZipFile, tarfile.TarError, zlib.error, RuntimeError):
        members = []
    for name, content in members:
        yield from _texts(f"{where}!{name}" if name else where, content, depth + 1)
    if not members:
        yield where, any_text(data)


def _members(data: bytes) -> Iterator[Source]:
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield name, archive.open(name).read(MAX_BYTES + 1)
    elif data.startswith(b"\x1f\x8b"):
        yield "", gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    elif data[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            for member in tar:
                if member.isfile() and (stream := tar.extractfile(member)):
                    yield member.name, stream.read()


def install_hook(workspace: Workspace) -> Path:
    root = workspace.root
    hook = root / git(root, "rev-parse", "--git-path", "hooks/pre-commit").decode().strip()
    command = f"{shlex.quote(sys.executable)} -m physassay leaks --staged"
    if hook.exists() and "physassay leaks" not in hook.read_text():
        raise AssayError(f"{shown(hook)}: a hook exists already. Add this line to it: {command}")
    prefix = git(root, "rev-parse", "--show-prefix").decode().strip() or "."
    write_text(hook, f"#!/bin/sh\ncd {shlex.quote(prefix)} && exec {command}\n")
    hook.chmod(0o755)
    return hook

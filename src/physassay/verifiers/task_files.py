"""Passes files into and out of a sandbox, be it the usual one or a task's own image."""

import hashlib
import io
import os
import shutil
import tarfile
import tempfile
from pathlib import Path, PurePosixPath
from typing import IO

from physassay.corpus.schema import LOGGED, HarborTask
from physassay.sandbox.images import Context
from physassay.sandbox.sessions import folders
from physassay.sandbox.sessions.container import Container, TooLarge
from physassay.sandbox.sessions.enclosure import Enclosure
from physassay.sandbox.sessions.runtime.transfer import REMOVED
from physassay.verifiers import artifacts
from physassay.verifiers.artifacts import (
    ARCHIVE,
    MAX_FILES,
    MAX_OUTPUT_BYTES,
    MAX_TOTAL_BYTES,
    Artifacts,
)
from physassay.verifiers.original import Original, archived

VERIFIER_LOGS = "/logs/verifier"


def tasks_image(box: Enclosure) -> Container | None:
    """The sandbox, if it shares no folder with this machine."""
    return box if isinstance(box, Container) and box.view.is_tasks_image else None


async def place(box: Enclosure, files: Context, emptied: tuple[str, ...] = ()) -> None:
    """Before the first command. An image also gets Harbor's folders, and loses those `emptied`."""
    if not (container := tasks_image(box)):
        return folders.write(box.home, files)
    usual = {f"{path}/": (b"", 0o777) for path in (LOGGED, "/logs/agent", VERIFIER_LOGS)}
    with tempfile.TemporaryFile() as archive:
        archive.write(archived(usual | files, {path: {REMOVED: "1"} for path in emptied}))
        archive.seek(0)
        await container.unpack(archive)


async def read(box: Enclosure, paths: list[str]) -> Artifacts:
    """End the work in a sandbox, and return the small regular files under these paths."""
    if not (container := tasks_image(box)):
        await box.stop()
        return artifacts.gather(lambda path: folders.outside(box.home, path), paths, [])
    if not container.is_running:
        return {}
    with tempfile.TemporaryFile() as archive:
        try:
            await container.pack(archive, paths)
        except TooLarge:
            raise OSError("its files are too large") from None
        return _readable(archive, paths)


def _readable(archive: IO[bytes], paths: list[str]) -> Artifacts:
    """The small regular files under these paths. Nothing of it is unpacked on this machine."""
    found, total = Artifacts(), 0
    archive.seek(0)
    try:
        with tarfile.open(fileobj=archive, mode="r|*") as members:
            for member in members:
                path = PurePosixPath("/", member.name)
                wanted = any(map(path.is_relative_to, paths)) and REMOVED not in member.pax_headers
                small = member.size <= min(MAX_OUTPUT_BYTES, MAX_TOTAL_BYTES - total)
                if wanted and small and member.isreg() and len(found) < MAX_FILES:
                    total += member.size
                    data = (members.extractfile(member) or io.BytesIO()).read()
                    found[str(path)] = data.decode(errors="surrogateescape")
    except (tarfile.TarError, EOFError) as error:
        raise OSError(f"its files came out damaged: {error}") from None
    return found


async def taken(box: Container, original: Original, task: HarborTask, folder: Path) -> Artifacts:
    """Keep all that the verifier is to see as an archive in `folder`, and name it under ARCHIVE.

    The other entries are the answer's own files, for people to read. Raises TooLarge.
    """
    with tempfile.TemporaryFile() as archive:
        await box.pack(archive, None if original.shared else original.artifacts)
        files = _readable(archive, [*task.collected, *original.artifacts])
        files.pop("/workspace/statement.md", None)
        if not files and not original.shared:
            archive.seek(0)
            with tarfile.open(fileobj=archive) as members:
                if all(member.isdir() for member in members):
                    return {}
        archive.seek(0)
        name = f"{hashlib.file_digest(archive, 'sha256').hexdigest()[:32]}.tar.gz"
        archive.seek(0)
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f".{name}.tmp").open("wb") as kept:
            shutil.copyfileobj(archive, kept)
            kept.flush()
            os.fsync(kept.fileno())
        (folder / f".{name}.tmp").replace(folder / name)
    return files | {ARCHIVE: name}

"""An imported task in its own images: building them, and passing files in and out."""

import hashlib
import io
import json
import os
import shutil
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from physassay.corpus.schema import LOGGED, HarborTask
from physassay.sandbox import engine as engines
from physassay.sandbox import images
from physassay.sandbox.images import Context
from physassay.sandbox.sessions.contained import Container
from physassay.sandbox.sessions.runtime.transfer import REMOVED
from physassay.verifiers.artifacts import (
    ARCHIVE,
    MAX_FILES,
    MAX_OUTPUT_BYTES,
    MAX_TOTAL_BYTES,
    Artifacts,
)
from physassay.verifiers.original import Original, archived

VERIFIER_LOGS = "/logs/verifier"


@dataclass(frozen=True)
class TaskImage:
    identity: str
    user: str
    workdir: str
    files: Context  # that Harbor uploads, by their paths inside


def _obtained(named: str | None, context: Context, original: Original) -> str:
    """As in Harbor, an image that the task names comes before its Dockerfile."""
    engine = engines.find()
    if named:
        try:
            return images.pulled(engine, str(named))
        except OSError:
            if "Dockerfile" not in context:
                raise
    seconds = max(images.BUILD_SECONDS, original.table("environment").get("build_timeout_sec", 0))
    return images.built(engine, "task", context, seconds)


def _described(identity: str, original: Original, role: str, workdir: str | None) -> TaskImage:
    asked = engines.find().ask("image", "inspect", "--format", "{{json .Config}}", identity)
    config, user = json.loads(asked) or {}, original.table(role).get("user")
    user = str(config.get("User") or "0") if user is None else str(user)
    return TaskImage(identity, user, workdir or config.get("WorkingDir") or "/", {})


def of_agent(original: Original, role: str = "agent") -> TaskImage:
    """Raises OSError if there is no engine, or the image cannot be had."""
    settings, context = original.table("environment"), original.under("environment")
    identity = _obtained(settings.get("docker_image"), context, original)
    image = _described(identity, original, role, settings.get("workdir"))
    if "Dockerfile" not in context:
        image.files.update({f"{image.workdir}/{name}": file for name, file in context.items()})
    return image


def of_verifier(original: Original, tests: Path) -> TaskImage:
    paths = (path for path in sorted(tests.rglob("*")) if path.is_file())
    context = {p.relative_to(tests).as_posix(): (p.read_bytes(), 0o755) for p in paths}
    settings = original.table("verifier", "environment")
    named = settings.get("docker_image")
    if not original.shared and (named or "Dockerfile" in context):
        identity = _obtained(named, context, original)
        return _described(identity, original, "verifier", settings.get("workdir"))
    image = of_agent(original, "verifier")
    image.files.update({f"/tests/{name}": file for name, file in context.items()})
    return image


async def place(box: Container, files: Context, emptied: tuple[str, ...] = ()) -> None:
    """With the folders that Harbor gives every task. Those in `emptied` are removed first."""
    folders = {f"{path}/": (b"", 0o777) for path in (LOGGED, "/logs/agent", VERIFIER_LOGS)}
    with tempfile.TemporaryFile() as archive:
        archive.write(archived(folders | files, {path: {REMOVED: "1"} for path in emptied}))
        archive.seek(0)
        await box.unpack(archive)


def readable(archive: IO[bytes], folders: list[str]) -> Artifacts:
    """The small regular files under these paths. Nothing of it is unpacked on this machine."""
    found, total = Artifacts(), 0
    with tarfile.open(fileobj=archive, mode="r|*") as members:
        for member in members:
            path = PurePosixPath("/", member.name)
            wanted = any(map(path.is_relative_to, folders)) and REMOVED not in member.pax_headers
            small = member.size <= min(MAX_OUTPUT_BYTES, MAX_TOTAL_BYTES - total)
            if wanted and small and member.isreg() and len(found) < MAX_FILES:
                total += member.size
                data = (members.extractfile(member) or io.BytesIO()).read()
                found[str(path)] = data.decode(errors="surrogateescape")
    return found


async def taken(box: Container, original: Original, task: HarborTask, folder: Path) -> Artifacts:
    """Keep all that the verifier is to see as an archive in `folder`, and name it under ARCHIVE.

    The other entries are the answer's own files, for people to read. Raises TooLarge.
    """
    with tempfile.TemporaryFile() as archive:
        await box.pack(archive, None if original.shared else original.artifacts)
        archive.seek(0)
        try:
            files = readable(archive, [*task.collected, *original.artifacts])
        except (tarfile.TarError, EOFError) as error:
            raise OSError(f"its files came out damaged: {error}") from None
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

"""An imported Harbor task's own settings, environment and solution, which a container can honour.

They are kept as one archive for each track, since DVC does not keep the mode of a file.
"""

import functools
import io
import posixpath
import tarfile
import tomllib
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from physassay.corpus.schema import LOGGED
from physassay.errors import AssayError, shown
from physassay.migrations import imports
from physassay.sandbox.images import Context
from physassay.storage.files import digest, file_hash

_UNSUPPORTED = ("gpus", "mcp_servers", "healthcheck")


def file_name(track: str) -> str:
    return f"original-{track}.tar"


def archived(files: Context, removed: dict[str, dict[str, str]] | None = None) -> bytes:
    """The same files give the same bytes. `removed` has headers for members that come first."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, headers in (removed or {}).items():
            member = tarfile.TarInfo(name.lstrip("/"))
            member.pax_headers = headers
            archive.addfile(member)
        for name, (data, mode) in sorted(files.items()):
            member = tarfile.TarInfo(name.strip("/"))
            member.size, member.mode = len(data), mode
            member.type = tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@dataclass(frozen=True)
class Original:
    path: Path
    settings: dict[str, Any]
    names: tuple[str, ...]

    def table(self, *names: str) -> dict[str, Any]:
        return dict(functools.reduce(lambda table, name: table.get(name, {}), names, self.settings))

    def under(self, folder: str) -> Context:
        found = {}
        with tarfile.open(self.path) as archive:
            for member in archive:
                top, _, inner = posixpath.normpath(member.name).partition("/")
                if top == folder and inner and (file := archive.extractfile(member)):
                    found[inner] = file.read(), member.mode
        return found

    @property
    def version(self) -> str:
        """What an agent's attempt has of it in its key."""
        return "" if imports.is_added(self.path) else self._environment

    def has_environment_of(self, other: "Original") -> bool:
        return self._environment == other._environment

    @functools.cached_property
    def _environment(self) -> str:
        files = {
            name: [sha256(data).hexdigest(), mode]
            for name, (data, mode) in self.under("environment").items()
        }
        return digest(files, self.table("environment").get("docker_image"))

    @property
    def has_solution(self) -> bool:
        return "solution/solve.sh" in self.names

    @property
    def has_image(self) -> bool:
        named = self.table("environment").get("docker_image")
        return bool(named) or "environment/Dockerfile" in self.names

    @property
    def shared(self) -> bool:
        """Whether its verifier sees all that the agent has left, and not only the artifacts."""
        verifier = self.table("verifier")
        usual = "separate" if "environment" in verifier else "shared"
        return bool(verifier.get("environment_mode", usual) == "shared")

    @property
    def artifacts(self) -> list[str]:
        declared = self.settings.get("artifacts", [])
        return [*(a["source"] if isinstance(a, dict) else a for a in declared), LOGGED]

    @property
    def verifier_hosts(self) -> list[str] | None:
        """The hosts that its verifier may reach, where None is all public ones."""
        verifier = self.table("verifier")
        base = self.table(*(["verifier"] if "environment" in verifier else []), "environment")
        own = verifier if "network_mode" in verifier else base
        usual = "public" if base.get("allow_internet", True) else "no-network"
        mode = own.get("network_mode", usual)
        if mode == "public":
            return None
        return own.get("allowed_hosts", []) if mode == "allowlist" else []

    @property
    def unmet(self) -> list[str]:
        """What not even a container gives it here."""
        environment = self.table("environment")
        composed = (n for n in self.names if n.count("/") == 1 and "compose.y" in n)
        return [*(f"task.toml: {key}" for key in _UNSUPPORTED if environment.get(key)), *composed]


def kept_task(folder: Path, track: str) -> Original | None:
    paths = folder / file_name(track), imports.added_original(folder / file_name(track))
    return next((_read(path, file_hash(path)) for path in paths if path.exists()), None)


@functools.lru_cache(4096)
def _read(path: Path, version: str) -> Original:
    try:
        with tarfile.open(path) as archive:
            file = archive.extractfile("task.toml")
            settings = tomllib.loads(file.read().decode() if file else "")
            if any(name.startswith("/") or ".." in name.split("/") for name in archive.getnames()):
                raise ValueError("a path leads outside it")
            return Original(path, settings, tuple(archive.getnames()))
    except (OSError, KeyError, ValueError, tarfile.TarError) as error:
        raise AssayError(
            f"{shown(path)}: is damaged ({error}). Import the task again, with --replace."
        ) from None

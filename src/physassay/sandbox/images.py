"""Builds images. Each is named by a hash of what it is built from, so it is built once."""

import contextlib
import functools
import hashlib
import importlib.metadata
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from physassay.sandbox import libraries
from physassay.sandbox.engine import Engine
from physassay.storage import locks
from physassay.storage.files import digest

BASE = "docker.io/library/python:3.13-slim"
BUILD_SECONDS = 1800

Context = dict[str, tuple[bytes, int]]  # each file's content and mode, by its path


def installing() -> str:
    """The line of a Dockerfile that gives an image the very libraries that physassay has here."""
    names = (*libraries.FOR_AGENTS, *libraries.FOR_GRADER)
    pins = (f"{name}=={importlib.metadata.version(name)}" for name in names)
    return f"RUN pip install --no-cache-dir {' '.join(pins)}"


@contextlib.contextmanager
def making(name: str) -> Iterator[None]:
    """Jobs take turns, so that the second finds what the first has made."""
    with locks.exclusive(Path(tempfile.gettempdir(), f"physassay-{os.getuid()}-{digest(name)}")):
        yield


def identity(engine: Engine, image: str) -> str:
    """The id of an image, or nothing if the engine lacks it."""
    try:
        found = engine.ask("image", "inspect", "--format", "{{.Id}}", "--", image)
    except OSError:
        return ""
    return f"sha256:{found.strip().removeprefix('sha256:')}"


def pulled(engine: Engine, image: str) -> str:
    if not identity(engine, image):
        print(f"Fetching the image {image}. This happens once.", file=sys.stderr)
        engine.ask("pull", "--quiet", "--", image, seconds=BUILD_SECONDS)
    return identity(engine, image)


def built(engine: Engine, kind: str, context: Context, seconds: float = BUILD_SECONDS) -> str:
    """The id of the image of a context, which holds a Dockerfile. Raises OSError if that fails."""
    hashes = {
        name: [hashlib.sha256(data).hexdigest(), mode] for name, (data, mode) in context.items()
    }
    tag = f"localhost/physassay-{kind}:{digest(hashes)}"
    with making(tag):
        if found := identity(engine, tag):
            return found
        print(f"Building the image {tag}. This happens once.", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="physassay-") as folder:
            for name, (data, mode) in context.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
                Path(folder, name).chmod(mode)
            # Podman's own format would drop a Dockerfile's SHELL.
            own = ["--format=docker"] if engine.is_podman else []
            engine.ask("build", "--force-rm", *own, "--tag", tag, folder, seconds=seconds)
        return identity(engine, tag)


def with_libraries(engine: Engine, kind: str, lines: list[str], files: Context) -> str:
    """Python and the numerical libraries, with further lines. All such images share a layer."""
    text = "\n".join([f"FROM {BASE}", installing(), *lines]) + "\n"
    return built(engine, kind, files | {"Dockerfile": (text.encode(), 0o644)})


@functools.cache
def standard(engine: Engine) -> str:
    return with_libraries(engine, "python", [], {})

"""Reading files as people save them, and writing them so that no reader sees half of one."""

import contextlib
import functools
import hashlib
import json
import math
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from physassay.errors import AssayError, shown, warn_once

MAX_TEXT = 1 << 20  # bytes of a file that a person writes
ENCODINGS = ("utf_8", "utf_16", "cp1252")
_PIECE = 1 << 20


def _unreadable(path: Path, error: OSError) -> AssayError:
    return AssayError(f"{shown(path)}: cannot be read ({error.strerror}).")


def require_size(path: Path, size: int, limit: int | None) -> None:
    if limit is not None and size > limit:
        raise AssayError(
            f"{shown(path)}: larger than the limit of {limit >> 20} MB. Split it, or shrink it."
        )


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    try:
        require_size(path, path.stat().st_size, limit)
        with path.open("rb") as stream:
            data = stream.read(-1 if limit is None else limit + 1)
    except OSError as error:
        raise _unreadable(path, error) from None
    require_size(path, len(data), limit)  # a pipe has no size until it is read
    return data


def decoded(data: bytes, encodings: tuple[str, ...]) -> tuple[str, str] | None:
    """The text, and the first of the encodings in which it is valid."""
    if encodings[0] == "utf_8" and data[:1].isascii() and b"\0" not in data:
        with contextlib.suppress(UnicodeDecodeError):  # the usual case needs no slow import
            return data.decode(), "utf_8"
    from charset_normalizer import from_bytes

    # Formulas look like noise to the library's guesses, so validity alone decides.
    match = from_bytes(
        data,
        cp_isolation=list(encodings),
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
        enable_fallback=False,
    ).best()
    return None if match is None else (str(match), match.encoding)


def read_text(path: Path, limit: int | None = MAX_TEXT) -> str:
    """UTF-8, UTF-16 or Windows-1252, with any line ends."""
    found = decoded(read_bytes(path, limit), ENCODINGS)
    if not found:
        raise AssayError(
            f"{shown(path)}: not a text file in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        )
    text, encoding = found
    if encoding == "cp1252":
        warn_once(
            f"{shown(path)} is not UTF-8, and is read in the encoding Windows-1252. If it was "
            "saved in another, its letters are wrong. Save it as UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def files_in(folder: Path) -> Iterator[Path]:
    """All but Python's caches, and files that are still being written."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        paths = (Path(parent, name) for name in sorted(names))
        yield from (path for path in paths if path.is_file() and not path.match(".*.tmp"))


def is_writable(path: Path) -> bool:
    """Whether a folder can be written to, or else made."""
    return os.access(next(p for p in (path, *path.parents) if p.exists()), os.W_OK)


def try_writing(folder: Path) -> None:
    """Raises OSError unless the folder takes new data now, whatever its permissions say."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder, prefix=".", suffix=".tmp") as trial:
        trial.write(b"trial" * 1000)
        trial.flush()
        os.fsync(trial.fileno())


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def require_lines(path: Path, lines: list[str]) -> None:
    present = read_text(path).splitlines() if path.exists() else []
    if missing := [line for line in lines if line not in present]:
        write_text(path, "\n".join([*present, *missing]) + "\n")


def write_bytes(path: Path, data: bytes | Iterable[bytes]) -> None:
    temporary = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as stream:
            stream.writelines([data] if isinstance(data, bytes) else data)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(path)
    except OSError as error:
        raise AssayError(f"{shown(path)}: cannot be written ({error.strerror}).") from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def digest(*parts: object, length: int = 16) -> str:
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def text_hash(path: str) -> str:
    """As `file_hash` for a small text file, in a quarter of the time. Raises OSError."""
    with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
        return hashlib.sha256(stream.read().replace(b"\r\n", b"\n")).hexdigest()


def file_hash(path: Path) -> str:
    try:
        state = path.stat()
        return _file_hash(path, state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    except OSError as error:
        raise _unreadable(path, error) from None


@functools.cache
def _file_hash(path: Path, *state: int) -> str:
    """A checkout on Windows changes line ends and nothing that matters, so text ignores them."""
    raw, text, binary, held = hashlib.sha256(), hashlib.sha256(), False, b""
    with path.open("rb") as stream:
        while piece := stream.read(_PIECE):
            raw.update(piece)
            binary = binary or b"\0" in piece
            if not binary:
                piece = held + piece
                held = b"\r" if piece.endswith(b"\r") else b""  # the next may begin with \n
                text.update(piece.removesuffix(b"\r").replace(b"\r\n", b"\n"))
    text.update(held)
    return (raw if binary else text).hexdigest()

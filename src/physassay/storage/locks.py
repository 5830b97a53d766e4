"""Locks on files, which hold across jobs. A killed job's locks go with it."""

import contextlib
import errno
import fcntl
import os
import sys
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from physassay.errors import shown
from physassay.storage.files import is_writable


def open_lock(path: Path) -> int:
    if not is_writable(path.parent):
        return os.open(os.devnull, os.O_RDONLY)  # where nobody writes, nobody needs to wait
    path.parent.mkdir(parents=True, exist_ok=True)
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)


def lock(descriptor: int, byte: int, wait: bool) -> bool:
    """On a file system with no locks, limits hold within each job only."""
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB), 1, byte)
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EAGAIN)
    return True


def unlock(descriptor: int, byte: int) -> None:
    with contextlib.suppress(OSError):
        fcntl.lockf(descriptor, fcntl.LOCK_UN, 1, byte)


@contextlib.contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Jobs with the same settings take turns, so the second finds the first one's replies."""
    descriptor = open_lock(path)
    try:
        if not lock(descriptor, 0, wait=False):
            print(f"Waiting for another job that holds {shown(path)}", file=sys.stderr)
            lock(descriptor, 0, wait=True)
        yield
    finally:
        os.close(descriptor)


class Taken(Exception):
    """Another job is working on the key."""


class Claims:
    """Lets one job, and one task within it, work on a key at a time."""

    def __init__(self, path: Path) -> None:
        self._descriptor = open_lock(path)
        self._held: set[int] = set()

    @contextlib.asynccontextmanager
    async def claim(self, key: str, wait: bool = True) -> AsyncIterator[None]:
        import asyncio  # which most jobs can do without

        byte = int(key[:7], 16)
        while byte in self._held or not lock(self._descriptor, byte, wait=False):
            if not wait:
                raise Taken
            await asyncio.sleep(0.05 if byte in self._held else 1)
        self._held.add(byte)
        try:
            yield
        finally:
            self._held.remove(byte)
            unlock(self._descriptor, byte)

    def close(self) -> None:
        os.close(self._descriptor)

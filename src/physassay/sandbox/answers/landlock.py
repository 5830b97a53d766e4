"""Landlock: the kernel's unprivileged way for a process to give up the file system."""

import ctypes
import os
import struct
from collections.abc import Iterable
from pathlib import Path

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446  # the same on every architecture
_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_FILE, _MAKE_FILE = 2, 4, 8, 32, 256
_TRUNCATE = 1 << 14
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}  # how many file rights each version knows


def _call(*arguments: int | bytes | None) -> int:
    libc = ctypes.CDLL(None, use_errno=True)
    result: int = libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


def ruleset(readable: Iterable[str], listable: Iterable[str], scratch: str) -> int:
    """Return the descriptor of rules that allow these paths and nothing else."""
    handled = (1 << _RIGHTS_BY_ABI.get(_call(_CREATE, None, 0, 1), 16)) - 1
    descriptor = _call(_CREATE, struct.pack("Q", handled), 8, 0)
    writing = _READ_FILE | _WRITE_FILE | _TRUNCATE
    rules = [(path, _READ_FILE | (_READ_DIR if Path(path).is_dir() else 0)) for path in readable]
    rules += [(path, _READ_DIR) for path in listable]
    rules += [(os.devnull, writing), (scratch, writing | _READ_DIR | _MAKE_FILE | _REMOVE_FILE)]
    for path, rights in rules:
        target = os.open(path, os.O_PATH)
        try:
            _call(_ADD_RULE, descriptor, 1, struct.pack("=Qi", rights & handled, target), 0)
        finally:
            os.close(target)
    return descriptor


def restrict(descriptor: int) -> None:
    _call(_RESTRICT, descriptor, 0)

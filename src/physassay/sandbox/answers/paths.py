"""The files that confined code may read: Python and the numerical libraries, by name.

All of site-packages would be too much, since it holds the bundled families' solvers.
"""

import importlib.util
import sys
import sysconfig
from pathlib import Path

LIBRARIES = ("sympy", "mpmath", "numpy", "scipy", "flint", "gmpy2")
_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom")


def library_folders() -> list[Path]:
    specs = filter(None, map(importlib.util.find_spec, LIBRARIES))
    return [Path(spec.origin).parent for spec in specs if spec.origin]


def listable() -> list[str]:
    """Folders whose names Python's importer has to see."""
    return sorted({str(folder.parent) for folder in library_folders()} | {str(_stdlib())})


def readable() -> list[str]:
    paths = [Path(path) for path in _SYSTEM]
    paths += [p for p in _stdlib().iterdir() if p.name not in ("site-packages", "dist-packages")]
    paths += Path(sys.base_prefix, "lib").glob("*.so*")
    for folder in library_folders():
        paths += [folder, *folder.parent.glob(f"*{folder.name}.libs")]
    return [str(path) for path in paths if path.exists()]


def _stdlib() -> Path:
    return Path(sysconfig.get_path("stdlib"))

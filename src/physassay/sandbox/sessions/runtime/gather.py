"""Fills the volume: our programs, and this image's Python with all that they load.

With its own loader and C library, that Python runs in any Linux image.
"""

import compileall
import importlib
import json
import os
import shutil
import sys
import sysconfig
from pathlib import Path

# The programs import these only when they need them.
_LATE = ("subprocess", "tempfile", "gzip", "encodings.idna", "pwd", "grp", "markdownify", "pypdf")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def main(volume: Path) -> None:
    programs: dict[str, str] = json.load(sys.stdin)
    if (volume / "whole").exists():
        return
    os.umask(0o022)
    volume.chmod(0o755)
    for name, text in programs.items():
        (volume / name).parent.mkdir(parents=True, exist_ok=True)
        (volume / name).write_bytes(text.encode())
    sys.path.insert(0, str(volume))
    for name in (*_LATE, *(name.removesuffix(".py") for name in programs if "/" not in name)):
        importlib.import_module(name)
    library = Path(sysconfig.get_path("stdlib"))
    files = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    for path in map(Path, filter(None, files)):
        if path.is_relative_to(library):
            _copy(path, volume / "lib" / library.name / path.relative_to(library))
    (volume / "lib" / library.name / "lib-dynload").mkdir(exist_ok=True)
    for path in library.glob("encodings/*.py"):
        _copy(path, volume / "lib" / library.name / "encodings" / path.name)
    for path in Path("/etc/ssl/certs").glob("ca-certificates.crt"):
        _copy(path, volume / path.name)
    _copy(Path(sys.executable), volume / "bin" / "python")
    mapped = {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
    for path in (p for p in mapped if ".so" in p.name and not p.is_relative_to(library)):
        # A library is asked for by the name of one of its links.
        for link in (p for p in path.parent.iterdir() if p.resolve() == path):
            _copy(path, volume / "lib" / ("ld.so" if path.name.startswith("ld-") else link.name))
    compileall.compile_dir(volume, quiet=2)
    (volume / "whole").touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Builds .venv from the lock for ./run. It needs only the standard library."""

import fcntl
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
LOCK = ROOT / "envs" / "requirements.lock"


def build(state: str) -> None:
    print("Building .venv from envs/requirements.lock. This happens once.")
    try:
        venv.create(VENV, clear=True, symlinks=True, with_pip=True)
    except (SystemExit, subprocess.CalledProcessError):
        sys.exit("./run: this Python cannot make environments. Install its venv package.")
    python = str(VENV / "bin" / "python")
    pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    uv = [python, "-m", "uv", "pip", "install", "--quiet", "--no-deps", "--compile-bytecode"]
    # uv is several times quicker, but only pip knows a site's pip.conf, so pip is the fallback.
    configured = subprocess.run([*pip[:3], "config", "list"], capture_output=True, text=True).stdout
    quick = ".index-url" not in configured and not subprocess.run([*pip, "uv"]).returncode
    for what in (["-r", str(LOCK)], ["--no-build-isolation", "-e", str(ROOT)]):
        if not quick or subprocess.run([*uv, "--python", python, *what]).returncode:
            quick = False
            if subprocess.run([*pip, *what]).returncode:
                sys.exit("./run: the install failed, as shown above. Check the network and retry.")
    (VENV / "built").write_text(state)


if __name__ == "__main__":
    # Two first runs at once must not build in the same folder.
    with LOCK.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        usable = (VENV / "bin" / "python").exists() and (VENV / "built").exists()
        if not usable or (VENV / "built").read_text() != sys.argv[1]:
            build(sys.argv[1])

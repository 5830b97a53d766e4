"""Read-only volumes that bring our own programs, and a preset's, into any image."""

import functools
import json
from pathlib import Path

from physassay.sandbox import engine as engines
from physassay.sandbox import images
from physassay.sandbox.engine import Engine
from physassay.sandbox.sessions.view import TOOLS
from physassay.storage.files import digest, read_text
from physassay.storage.versions import PACKAGE

PYTHON = [f"{TOOLS}/lib/ld.so", "--library-path", f"{TOOLS}/lib", f"{TOOLS}/bin/python", "-ISB"]
HARNESS = "/opt/agent/harness"
NODE = "docker.io/library/node:22-slim"
_RUNTIME = Path(__file__).with_name("runtime")
_PROGRAMS = (
    *(_RUNTIME / f"{name}.py" for name in ("keeper", "tunnel", "transfer")),
    Path(__file__).with_name("inside.py"),
    PACKAGE / "agents" / "fetch.py",
)
_INSTALL = """test -e "$0/whole" || { npm install --silent --no-audit --prefix "$0" "$1" &&
cp "$(command -v node)" "$0/node_modules/.bin/" && chmod -R a+rX "$0" && touch "$0/whole"; }"""


@functools.cache
def runtime(engine: Engine) -> str:
    programs = {path.name: read_text(path) for path in _PROGRAMS}
    gather = read_text(_RUNTIME / "gather.py")
    name = f"physassay-runtime-{digest(programs, gather)}"
    options = f"--volume={name}:{TOOLS}", images.pulled(engine, images.BASE)
    with images.making(name):
        line = engine.run_line(engines.new_name(), *options, "python", "-ISc", gather, TOOLS)
        engine.ask(*line[1:], given=json.dumps(programs).encode())
    return name


@functools.cache
def harness(engine: Engine, package: str) -> str:
    """An npm package with node beside it. This machine's own copy may be for another system."""
    name = f"physassay-harness-{digest(package)}"
    options = ["--rm", f"--volume={name}:{HARNESS}", images.pulled(engine, NODE)]
    with images.making(name):
        engine.ask(
            "run", *options, "sh", "-c", _INSTALL, HARNESS, package, seconds=images.BUILD_SECONDS
        )
    return name

"""Read-only volumes that bring our own programs, and a preset's, into any image."""

import functools
import json

from physassay.sandbox import images, libraries
from physassay.sandbox.engine import Engine, Instance
from physassay.sandbox.sessions.view import RUNTIME, TOOLS
from physassay.storage.files import digest

PYTHON = [f"{TOOLS}/lib/ld.so", "--library-path", f"{TOOLS}/lib", f"{TOOLS}/bin/python", "-ISB"]
HARNESS = "/opt/agent/harness"
NODE = "docker.io/library/node:22-slim"
_INSTALL = """test -e "$0/whole" || { npm install --silent --no-audit --prefix "$0" "$1" &&
cp "$(command -v node)" "$0/node_modules/.bin/" && chmod -R a+rX "$0" && touch "$0/whole"; }"""


@functools.cache
def runtime(engine: Engine) -> str:
    paths = [*sorted(RUNTIME.glob("[a-z]*.py")), *libraries.installed(libraries.FOR_FETCH)]
    programs = {name: data.decode() for name, data in libraries.modules(paths).items()}
    gather = programs.pop("gather.py")
    name = f"physassay-runtime-{digest(programs, gather)}"
    options = f"--volume={name}:{TOOLS}", images.pulled(engine, images.BASE)
    with images.making(name):
        line = Instance().command(*options, "python", "-ISc", gather, TOOLS)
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

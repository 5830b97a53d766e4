"""Finds a back end that really confines an agent here, by trying it."""

import asyncio
import os
import socket
import sys
from collections.abc import Callable

from physassay.config import AgentLimits
from physassay.errors import AssayError
from physassay.sandbox import engine
from physassay.sandbox.sessions import folders, namespaces
from physassay.sandbox.sessions.backends import opened
from physassay.sandbox.sessions.enclosure import SandboxEnded
from physassay.sandbox.sessions.view import CONTAINER, View
from physassay.workspace import BUNDLED, Workspace

SETTING = "PHYSASSAY_AGENT_BACKEND"
NAMES = (*namespaces.COMMANDS, CONTAINER)
REMEDY = (
    "Install bubblewrap (`apt install bubblewrap`, or conda-forge), Apptainer, Docker or Podman."
    if sys.platform == "linux"
    else engine.REMEDY
)
Views = Callable[[str], View]  # what each back end is to show
_PROBE = """
import os, socket, sys
port, *secrets = sys.argv[1:]
if any(map(os.path.exists, secrets)):
    sys.exit("an agent could see the workspace")
if not socket.socket().connect_ex(("127.0.0.1", int(port))):
    sys.exit("an agent could reach this machine's network")
open("/output/probe", "w").close()
"""


def probed(backend: str, views: Views, workspace: Workspace) -> View:
    """What a back end shows. Raises OSError with the reason if it cannot be used."""
    if backend != CONTAINER and sys.platform != "linux":
        raise OSError("it needs Linux")
    view = views(backend)
    if failure := asyncio.run(_probe(view, workspace)):
        raise OSError(failure)
    return view


async def _probe(view: View, workspace: Workspace) -> str:
    with (
        folders.temporary_home(workspace) as home,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        secret = home.with_name("secret")
        secret.touch()
        unseen = (secret, workspace.config, BUNDLED / "Snakefile")
        probe = ["python", "-I", "-c", _PROBE, str(listener.getsockname()[1]), *map(str, unseen)]
        try:
            async with opened(view, home, AgentLimits(), {}, None) as box:
                ran = await box.run(probe, seconds=60)
        except (OSError, SandboxEnded) as error:
            return str(error) or "the sandbox ended"
        if ran.status == 0 and not folders.outside(home, "/output/probe").exists():
            return "its virtual machine does not share the workspace's folder"
    return "" if ran.status == 0 else ran.output.strip()[-200:] or "the probe failed"


def wanted() -> list[str]:
    named = os.environ.get(SETTING)
    if named and named not in NAMES:
        raise AssayError(f"{SETTING} is {named!r}. Set it to {' or '.join(NAMES)}.")
    return [named] if named else list(NAMES)


def choose(views: Views, workspace: Workspace) -> View:
    reasons = []
    for backend in wanted():
        try:
            return probed(backend, views, workspace)
        except OSError as error:
            reasons.append(f"{backend}: {error}")
    raise AssayError(
        f"This machine cannot confine an agent ({'; '.join(reasons)}). {REMEDY} "
        "`physassay doctor` checks them."
    )

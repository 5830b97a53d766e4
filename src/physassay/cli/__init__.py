"""The `physassay` command. Each command imports what it needs, so that help is instant."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from physassay import __version__
from physassay.cli import audit, menu, move, options, publish, run, write
from physassay.errors import reported
from physassay.workspace import Workspace

app = menu.build(
    {
        "Run": run.COMMANDS,
        "Write": write.COMMANDS,
        "Audit": audit.COMMANDS,
        "Publish": publish.COMMANDS,
        "Move": move.COMMANDS,
    }
)


def _version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True)] = False,
) -> None:
    """Build physics benchmarks whose gold answers are checked by a second method."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack a name's letters
    gc.set_threshold(200_000)  # imports and records make many objects, and little garbage
    atexit.register(gc.freeze)  # so that Python ends without a last search for it
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # looking for them is slow
    with reported(Workspace.find().scratch):
        app(options.spread(sys.argv[1:]), prog_name="physassay")

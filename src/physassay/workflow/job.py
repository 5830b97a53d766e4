"""What every script shares: its arguments, its log, and one clear message if it fails."""

import argparse
import contextlib
import inspect
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

from physassay.errors import reported
from physassay.storage.derived import header_of, write_derived
from physassay.terminal import WATCHED
from physassay.workflow import keys
from physassay.workflow.plan import Plan
from physassay.workspace import Workspace


class _Tee:
    def __init__(self, *streams: TextIO) -> None:
        self._streams = streams

    def write(self, text: str) -> int:
        for stream in self._streams:
            with contextlib.suppress(OSError):  # a full disk must not hide the message about it
                stream.write(text)
                stream.flush()
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._streams[0], name)


def _parser(step: Callable[..., None]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    for name, parameter in list(inspect.signature(step).parameters.items())[1:]:
        flag, kind = f"--{name.replace('_', '-')}", parameter.annotation
        if parameter.kind != parameter.KEYWORD_ONLY:
            parser.add_argument(name, type=kind)
        elif kind is bool:
            parser.add_argument(flag, action="store_true")
        elif kind == list[Path]:
            parser.add_argument(flag, type=Path, nargs="*", default=[])
        else:
            parser.add_argument(flag, type=kind, required=True)
    parser.add_argument("--config", type=json.loads, default={}, help="overrides, as JSON")
    parser.add_argument("--root", type=Path, default=Path(), help="the workspace")
    parser.add_argument("--results-in", type=Path, help="the folder that holds results/")
    parser.add_argument("--stamp", help="the name under which to note the graded attempts' key")
    parser.add_argument("--log", type=Path, help="a file that gets the messages")
    return parser


def _log_to(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    log = path.open("w", encoding="utf-8")
    if WATCHED in os.environ:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    else:
        sys.stderr = _Tee(sys.stderr, log)


def run(step: Callable[..., None]) -> None:
    """Call step(plan, …). Its further parameters are the script's arguments and options."""
    arguments = vars(_parser(step).parse_args())
    overrides, log = arguments.pop("config"), arguments.pop("log")
    root, output = arguments.pop("root"), arguments.pop("results_in")
    workspace = Workspace(root.absolute(), output and output.absolute())
    stamp, graded = arguments.pop("stamp"), header_of(workspace.graded_file)
    if log:
        _log_to(log)
    try:
        with reported(workspace.scratch):
            made_from = stamp and graded and keys.stamp(workspace, graded.key)
            step(Plan(workspace, overrides), **arguments)
            if made_from:
                write_derived(workspace.work / "stamps" / stamp, made_from, [])
    except KeyboardInterrupt:
        raise SystemExit(130) from None

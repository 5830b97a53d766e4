"""The score command."""

import functools
import json
import sys
from typing import Annotated

import msgspec
import typer

from physassay.cli import options
from physassay.grading import Grader, SandboxUnavailable
from physassay.storage.lines import parsed
from physassay.workflow import exported
from physassay.workspace import Workspace


class _Line(msgspec.Struct):
    id: str
    reply: str
    statement_version: str = ""


def score(
    private: Annotated[bool, typer.Option("--private", help="Take private variants too.")] = False,
    overrides: options.Overrides = None,
) -> None:
    """Grade replies to this workspace's problems as they arrive, for another harness.

    Each line of input is JSON with id, reply and optionally statement_version. Each line of output
    has the outcome, reward, answer and reason, and any items, or else an error.
    """
    plan = options.plan(overrides, Workspace.require())
    grader = Grader()
    tasks_of = functools.cache(exported.Tasks(plan, private, grader).of_family)

    def scored(text: bytes) -> dict[str, object]:
        line = parsed(text, _Line)
        tasks = tasks_of(line.id.partition("/")[0])
        if not (task := next((task for task in tasks if task.id == line.id), None)):
            raise ValueError(
                f"`{line.id[:100]}` is not selected, is private, or is for a server or a verifier"
            )
        if line.statement_version not in ("", task.statement_version):
            raise ValueError(f"the statement of `{line.id}` has changed. Export it again")
        verdict = task.grade(line.reply)
        said = {"outcome": verdict.outcome, "answer": verdict.answer, "reason": verdict.reason}
        items = {"items": [item._asdict() for item in verdict.items]} if verdict.items else {}
        return {"id": line.id, "reward": float(verdict.correct), **said, **items}

    failed = False
    with grader:
        for text in filter(bytes.strip, sys.stdin.buffer):
            try:
                print(json.dumps(scored(text)), flush=True)
            except (ValueError, RecursionError, SandboxUnavailable) as error:
                print(json.dumps({"error": str(error)}), flush=True)
                failed = True
    if failed:
        raise typer.Exit(1)

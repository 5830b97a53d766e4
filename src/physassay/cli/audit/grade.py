"""The grade command."""

import functools
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from physassay.cli import options
from physassay.errors import shown
from physassay.workspace import Workspace


def grade(
    cases: Annotated[Path, typer.Argument(metavar="CASES.jsonl")],
    cores: Annotated[int | None, typer.Option(min=1, help="[default: all]")] = None,
    cpu_seconds: Annotated[int, typer.Option(min=1, help="The limit for one answer.")] = 10,
) -> None:
    """Grade a JSON Lines file of cases, and print one line for each.

    A case has id, kind, gold, response, rtol and atol, and tests for a function. A malformed line
    is reported and skipped, and makes the exit status 1.
    """
    from physassay.grading import Limits
    from physassay.grading.cases import grade_file
    from physassay.machine import available_cores

    problems: dict[str, None] = {}
    for graded in grade_file(cases, cores or available_cores(), Limits(cpu_seconds)):
        verdict = graded.verdict
        if graded.error:
            place = f"{shown(cases)}: line {graded.line}: " if verdict is None else ""
            message = place + graded.error
            if message not in problems:
                print(f"error: {message.rstrip('.')}.", file=sys.stderr)
            problems[message] = None
        if verdict is not None:
            line = {"id": graded.id, "verdict": verdict.verdict, "reason": verdict.reason}
            print(json.dumps(line | ({"trap": verdict.trap} if verdict.trap else {})))
    if problems:
        raise typer.Exit(1)


def score(
    private: Annotated[bool, typer.Option("--private", help="Take private variants too.")] = False,
    overrides: options.Overrides = None,
) -> None:
    """Grade replies to this workspace's problems as they arrive, for another harness.

    Each line of input is JSON with id, reply and optionally statement_version. Each line of output
    has the outcome, reward, answer and reason, or else an error.
    """
    import msgspec

    from physassay.grading import Grader, SandboxUnavailable
    from physassay.storage.lines import parsed
    from physassay.workflow import exported

    class Line(msgspec.Struct):
        id: str
        reply: str
        statement_version: str = ""

    plan = options.plan(overrides, Workspace.require())
    grader = Grader()
    tasks_of = functools.cache(exported.Tasks(plan, private, grader).of_family)

    def scored(text: bytes) -> dict[str, object]:
        line = parsed(text, Line)
        tasks = tasks_of(line.id.partition("/")[0])
        if not (task := next((task for task in tasks if task.id == line.id), None)):
            raise ValueError(
                f"`{line.id[:100]}` is not selected, is private, or is for a server or a verifier"
            )
        if line.statement_version not in ("", task.statement_version):
            raise ValueError(f"the statement of `{line.id}` has changed. Export it again")
        verdict = task.grade(line.reply)
        said = {"outcome": verdict.outcome, "answer": verdict.answer, "reason": verdict.reason}
        return {"id": line.id, "reward": float(verdict.correct), **said}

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

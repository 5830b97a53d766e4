"""Runs the referees' programs. They are a model's code, so each point runs confined and alone."""

import contextlib
import json
import math
from collections.abc import Generator, Sequence
from fractions import Fraction
from pathlib import Path

from physassay.config import Config
from physassay.corpus import parameters
from physassay.corpus.family import Family
from physassay.errors import AssayError, shown
from physassay.gold.solvers import programs
from physassay.gold.solvers.programs import Point
from physassay.records import Refereed, Solution
from physassay.sandbox.answers.client import SETTING, Sandbox
from physassay.sandbox.answers.protocol import Job, Limits, Result
from physassay.storage.files import read_text
from physassay.values.tree import Tree, heads, is_finite


def limits(family: Family, config: Config) -> Limits:
    return Limits(math.ceil(programs.timeout(family, config)), config.grading.memory_mb)


def require_confinement(sandbox: Sandbox) -> None:
    if sandbox.backend == "off":
        raise AssayError(
            f"{SETTING}=off: a referee's program that could read the gold would be no evidence. "
            "Unset it, on a machine that can confine code."
        )


def _job(family: Family, program: str, point: Point) -> Job:
    arguments = parameters.arguments(family.problem.parameters, point.parameters)
    request = {
        "point": {
            name: value.as_integer_ratio() if isinstance(value, Fraction) else value
            for name, value in arguments.items()
        },
        "parts": [[[n, part.quantity], part.tests] for n, part in family.problem.singles.items()],
    }
    driver = read_text(Path(__file__).with_name("referee_driver.py"))
    return Job(f"{driver}\ndef answer():\n    return run({program!r}, {json.dumps(request)!r})\n")


def _refereed(family: Family, result: Result) -> Refereed:
    if result.status != "ok":
        return Refereed(failure=result.message)
    values, errors = dict[str, Tree](), dict[str, Tree]()
    try:
        for name, (_, value, error) in zip(family.problem.singles, result.value[1:], strict=True):
            if value[1:] and is_finite(value) and "Object" not in heads(value):
                values[name] = value[1]
                errors |= {name: error[1]} if error[1:] else {}
    except (ValueError, TypeError, IndexError):
        return Refereed(failure="its result cannot be read")
    return Refereed(values, errors)


def each(
    family: Family, points: Sequence[Point], config: Config
) -> Generator[Solution | AssayError, None, None]:
    """A program that fails at a point gives a result too, which says so."""
    programs = {referee.folder.name: referee.program() for referee in family.referees}
    with contextlib.closing(Sandbox(limits(family, config))) as sandbox:
        for point in points:
            require_confinement(sandbox)
            results = {name: sandbox.run(_job(family, p, point)) for name, p in programs.items()}
            if sandbox.stalled:
                sandbox.stalled = False
                cause = "a referee's program ran out of wall-clock time"
                yield point.fail(
                    shown(family.folder), cause, "", "Run again when there is less load."
                )
            else:
                yield Solution(referees={n: _refereed(family, r) for n, r in results.items()})

"""Runs a family's program at some points, and turns each way of failing into one message."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

from physassay.config import Config
from physassay.corpus import parameters
from physassay.corpus.family import Family
from physassay.corpus.parameters import Values
from physassay.errors import AssayError, PrivateError
from physassay.files import shown
from physassay.values.tree import Tree, heads, is_finite


@dataclass(frozen=True)
class Point:
    label: str  # such as "variant public-0" or "the source point"
    parameters: Values
    private: bool = False
    gold: dict[str, Tree] = field(default_factory=dict)  # for traps only

    def fail(self, where: str, summary: str, detail: str = "", remedy: str = "") -> AssayError:
        """An error at this point. `detail` may hold values, so a private point withholds it."""
        at = f"{self.label} ({parameters.describe(self.parameters)})"
        full = f"{where}: {summary} at {at}{': ' * bool(detail)}{detail.rstrip('.')}. {remedy}"
        if self.private:
            return PrivateError(
                f"{where}: {summary} at {self.label}. {remedy}".strip(), full.strip()
            )
        return AssayError(full.strip())


def timeout(family: Family, config: Config) -> float:
    return family.problem.timeout_seconds or config.solver_timeout_seconds


def solve(family: Family, role: str, points: Sequence[Point], seconds: float) -> list[Any]:
    """One result for each point. `role` is reference, check or traps."""
    program, results = shown(family.program(role)), []
    with _worker(family, role, points) as (process, lines):
        for point in points:
            try:
                line = lines.read(seconds)
            except TimeoutError:
                remedy = "Fix the solver, or raise timeout_seconds in problem.yaml."
                raise point.fail(program, f"no result after {seconds:g} s", "", remedy) from None
            if not line:
                status = process.wait()
                cause = (
                    f"signal {signal.Signals(-status).name}" if status < 0 else f"status {status}"
                )
                raise point.fail(program, f"the process ended with {cause}", "", "Fix the solver.")
            results.append(_checked(json.loads(line), family, role, point))
    return results


def _checked(result: Any, family: Family, role: str, point: Point) -> Any:
    program = shown(family.program(role))
    if "undeclared" in result:
        raise AssayError(
            f"{program}: reads {shown(Path(result['undeclared']))}, which it does not import by "
            f"name. If it needs that file, list it under `depends: {{{role}: […]}}` in "
            "problem.yaml."
        )
    if "raised" in result:
        where = f"{shown(Path(result['at'][0]))}:{result['at'][1]}" if result["at"] else program
        if not result["raised"]:
            raise point.fail(program, "the physics is not defined", result["message"])
        raise point.fail(where, f"{result['raised']} raised", result["message"], "Fix the solver.")
    for values in result["traps"].values() if role == "traps" else [result["values"]]:
        for quantity, tree in values.items():
            if not is_finite(tree) and role != "traps":
                summary = f"`{quantity}` is NaN or infinite"
                raise point.fail(program, summary, "", "Fix the solver, or narrow the ranges.")
            if "Object" in heads(tree):
                remedy = "Return numbers, SymPy expressions, strings or containers of them."
                raise point.fail(
                    program, f"`{quantity}` has a type that cannot be stored", "", remedy
                )
    return result


class _Lines:
    def __init__(self, stream: IO[bytes]) -> None:
        self._descriptor, self._buffer = stream.fileno(), b""

    def read(self, seconds: float) -> bytes:
        deadline = time.monotonic() + seconds
        while b"\n" not in self._buffer:
            if not select.select([self._descriptor], [], [], max(0, deadline - time.monotonic()))[
                0
            ]:
                raise TimeoutError
            if not (chunk := os.read(self._descriptor, 1 << 20)):
                return b""
            self._buffer += chunk
        line, _, self._buffer = self._buffer.partition(b"\n")
        return line


def _wire(value: int | Fraction | str) -> Any:
    return [hex(value.numerator), hex(value.denominator)] if isinstance(value, Fraction) else value


@contextlib.contextmanager
def _worker(
    family: Family, role: str, points: Sequence[Point]
) -> Iterator[tuple["subprocess.Popen[bytes]", _Lines]]:
    problem = family.problem
    request = {
        "role": role,
        "search": list(map(str, family.search_path)),
        "files": list(map(str, family.files(role).values())),
        "watched": [str(family.workspace.root), str(family.folder.parent)],
        "tests": {
            quantity: part.tests
            for part in problem.parts.values()
            for quantity in (part.quantity, *part.alternatives)
            if part.tests
        },
        "points": [
            {
                "arguments": {
                    name: _wire(value)
                    for name, value in parameters.arguments(
                        problem.parameters, p.parameters
                    ).items()
                },
                "gold": p.gold,
            }
            for p in points
        ],
    }
    # Threads would make the last digits of gold depend on the machine.
    threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    with tempfile.TemporaryFile("w+") as requests:
        json.dump(request, requests)
        requests.seek(0)
        with subprocess.Popen(
            [sys.executable, "-uP", "-m", "physassay.gold.worker"],
            stdin=requests,
            stdout=subprocess.PIPE,
            # What a solver prints about a private point must not reach a log.
            stderr=subprocess.DEVNULL if any(point.private for point in points) else None,
            cwd=family.folder,
            env={**threads, **os.environ, "PYTHONHASHSEED": "0"},
        ) as process:
            try:
                assert process.stdout
                yield process, _Lines(process.stdout)
            finally:
                process.kill()

"""Sends comparisons to the worker, and ends the worker when one takes too long."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import weakref
from typing import Any

from physassay.grading.verdict import Verdict

_REMEMBERED = 100_000


class BoundedWorker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._program: str | None = None
        self._finish: Any = None
        self.cpu_left = 0.0  # all the elements of one answer share an allowance
        self.unnamed: set[str] = set()  # data that a comparison read from outside its family
        self._decided: dict[bytes, Verdict] = {}  # many replies spell out the same value

    def ask(self, **request: Any) -> Verdict:
        if "program" in request:  # which may read files
            return self._compute(request)
        name = hashlib.sha256(json.dumps(request).encode()).digest()
        verdict = self._decided.get(name)
        if verdict is None:
            verdict = self._compute(request)
        if verdict.outcome != "undecided" and len(self._decided) < _REMEMBERED:
            self._decided[name] = verdict
        return verdict

    def _compute(self, request: dict[str, Any]) -> Verdict:
        if self.cpu_left <= 0:
            return Verdict("undecided", "the comparison exceeded its time")
        process = self._started(request.get("program"))
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps({**request, "cpu_seconds": self.cpu_left}) + "\n")
            process.stdin.flush()
            outcome, reason, spent, unnamed = json.loads(process.stdout.readline())
        except (OSError, ValueError):
            self.close()
            self.cpu_left = 0
            return Verdict("undecided", "the comparison exceeded its time or memory")
        except BaseException:
            self.close()
            raise
        self.cpu_left -= spent
        self.unnamed.update(unnamed)
        return Verdict(outcome, reason[:400])

    def close(self) -> None:
        if self._process:
            self._finish()
            self._process = None

    def _started(self, program: str | None) -> "subprocess.Popen[str]":
        if program and self._program not in (None, program):
            self.close()  # two families may each have a module of the same name
        self._program = program or self._program
        if not self._process:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "physassay.grading.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"},
                text=True,
            )
            self._finish = weakref.finalize(self, _stop, self._process)
        return self._process


def _stop(process: "subprocess.Popen[str]") -> None:
    process.kill()
    with contextlib.suppress(OSError):
        process.communicate()

"""Starts the warm process on this machine, hands it jobs, and checks what comes back."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import weakref
from pathlib import Path

import physassay
from physassay.errors import AssayError
from physassay.sandbox import startup
from physassay.sandbox.answers import readable
from physassay.sandbox.answers.protocol import MAX_RESULT_BYTES, Job, Limits, Result
from physassay.values.tree import validate

# A module is loaded once in the warm process, not in every child, if the code has all its words.
_PRELOADS = (
    *("numpy", "scipy.special", "scipy.integrate", "scipy.optimize", "scipy.linalg"),
    *("scipy.constants", "sympy.physics.units", "sympy.physics.quantum"),
)
STALLED = Result("timeout", message="the code stalled")
_START = (
    "import gc, sys; gc.disable(); sys.path += sys.argv[2:]; "
    "from physassay.sandbox.answers.warm import main; main(int(sys.argv[1]))"
)


class WarmProcess:
    def __init__(self, backend: str) -> None:
        self.backend = backend
        scratch = tempfile.mkdtemp(prefix="physassay-")
        self._control, theirs = socket.socketpair()
        started: list[subprocess.Popen[bytes]] = []
        self.close = weakref.finalize(self, _stop, self._control, started, scratch)
        folders = [
            Path(physassay.__file__).parents[1],
            *(f.parent for f in readable.library_folders()),
        ]
        python = str(Path(sys.executable).resolve())
        command = [python, "-sSP", "-c", _START, str(theirs.fileno()), *map(str, folders)]
        if backend == "bubblewrap":
            command = [*readable.in_bubblewrap(python, scratch), *command]
        environment = {
            "PYTHONHASHSEED": "0",  # the order of a set must not change a verdict
            **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
            **dict.fromkeys(("HOME", "TMPDIR"), scratch),
            # Python from a cluster's module system finds its own libraries this way.
            **{k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"},
        }
        with theirs, tempfile.TemporaryFile() as log:
            started.append(
                subprocess.Popen(
                    command,
                    env=environment,
                    cwd=scratch,
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            )
            theirs.close()
            settings = {"readable": readable.paths(), "listable": readable.listable()}
            settings_line = json.dumps({"backend": backend, "scratch": scratch, **settings})
            with contextlib.suppress(ConnectionError):
                self._control.sendall(f"{settings_line}\n".encode())
            if (state := self._status()) != "ready":
                self.close()
                raise OSError(state) if state else startup.failure(log)

    def _status(self) -> str:
        try:
            return self._control.recv(4096).decode().strip()
        except ConnectionError:
            return ""

    def run(self, job: Job, limits: Limits) -> Result:
        text = job.preamble + job.code
        preload = [name for name in _PRELOADS if all(word in text for word in name.split("."))]
        order = {**vars(limits), "wall_seconds": limits.wall_seconds, "preload": preload}
        ours, theirs = socket.socketpair()
        reply = bytearray()
        with ours:
            with theirs:
                socket.send_fds(self._control, [json.dumps(order).encode()], [theirs.fileno()])
            with contextlib.suppress(ConnectionError):
                ours.sendall(json.dumps(vars(job)).encode())
                ours.shutdown(socket.SHUT_WR)
                while len(reply) <= MAX_RESULT_BYTES and (chunk := ours.recv(1 << 18)):
                    reply += chunk
        ending = self._status()
        if not ending:
            raise AssayError("The sandbox's warm process ended. Run the command again.")
        if len(reply) > MAX_RESULT_BYTES:
            return Result("error", message=f"the value exceeds {MAX_RESULT_BYTES >> 20} MB")
        if ending == "timeout":
            return Result("timeout", message=f"the code exceeded {limits.cpu_seconds} s")
        if ending == "stalled":
            return STALLED
        if ending == "disk":
            return Result("error", message="the code filled its scratch folder")
        return _read(bytes(reply))


def _read(reply: bytes) -> Result:
    try:
        report = json.loads(reply)
        if "error" in report:
            return Result("error", message=str(report["error"])[:300])
        assumptions = {k: list(map(str, v)) for k, v in report.get("assumptions", {}).items()}
        return Result("ok", validate(report["value"]), assumptions)
    except (json.JSONDecodeError, RecursionError, TypeError, KeyError, AttributeError):
        return Result("error", message="the code ended without returning a value")
    except ValueError as error:
        return Result("error", message=str(error)[:300])


def _stop(control: socket.socket, started: list[subprocess.Popen[bytes]], scratch: str) -> None:
    control.close()
    for process in started:
        try:
            process.wait(2)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
    shutil.rmtree(scratch, ignore_errors=True)

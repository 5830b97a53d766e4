"""The warm process. It has SymPy loaded, and forks one confined child for each answer.

It is started with an empty environment and is never sent gold, code or results. It receives only
limits and a socket, which it hands to the child unread, so a child inherits nothing of another.
"""

import contextlib
import gc
import importlib
import json
import os
import resource
import select
import signal
import socket
import sys
from typing import Any

from physassay.sandbox import seccomp
from physassay.sandbox.answers import answer, landlock
from physassay.sandbox.answers.protocol import (
    IN_CONTAINER,
    MAX_SCRATCH_BYTES,
    MAX_SCRATCH_FILES,
    Job,
)

_SET_DEATH_SIGNAL, _NO_NEW_PRIVILEGES = 1, 38
_NOBODY = 65534
_WARM_UP = """
def answer():
    import sympy as sp
    x, y = sp.symbols("x y", positive=True)
    z = sp.Symbol("z")
    terms = sp.sqrt(x**2 + 1)/y - sp.sin(z/2)*sp.exp(-x) + sp.log(1 + z)**2/3.0 + sp.cosh(2*z)
    return terms.diff(z) + sp.Abs(z) + sp.gamma(1 + z), sp.Matrix([[x, y]]), sp.Max(x, z)
"""


class Confinement:
    def __init__(self, backend: str, scratch: str, readable: list[str], listable: list[str]):
        self.scratch, self.as_nobody = scratch, backend == IN_CONTAINER
        if self.as_nobody:
            os.chmod(scratch, 0o777)  # noqa: PTH101
        self.filter = b"" if backend == "off" else seccomp.program()
        self.rules = landlock.ruleset(readable, listable, scratch) if backend == "landlock" else -1

    def apply(self, channel: int, cpu_seconds: int, memory_mb: int) -> None:
        os.chdir(self.scratch)
        null = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(null, stream)
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_SCRATCH_BYTES, MAX_SCRATCH_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
        if self.as_nobody:
            os.setgroups([])
            os.setgid(_NOBODY)
            os.setuid(_NOBODY)
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (memory_mb << 20, memory_mb << 20))
            seccomp.prctl(_SET_DEATH_SIGNAL, signal.SIGKILL)
            seccomp.prctl(_NO_NEW_PRIVILEGES, 1)
        if self.rules >= 0:
            landlock.restrict(self.rules)
        os.closerange(3, channel)
        os.closerange(channel + 1, 256)
        if self.filter:
            seccomp.install(self.filter)


def main(control_descriptor: int) -> None:
    control = socket.socket(fileno=control_descriptor)
    with control.makefile("rb") as stream:
        settings = json.loads(stream.readline())
    try:
        confinement = Confinement(**settings)
    except OSError as error:
        control.sendall(f"{error}\n".encode())
        return
    answer.respond(json.dumps(vars(Job(_WARM_UP))).encode())
    gc.freeze()
    gc.enable()  # it was off for the imports, which make no garbage
    control.sendall(b"ready\n")
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 4096, 1)
        if not message:
            return
        ending = _serve(json.loads(message), descriptors[0], confinement, control)
        control.sendall(f"{ending}\n".encode())


def _serve(order: Any, channel: int, confinement: Confinement, control: socket.socket) -> str:
    for module in order["preload"]:
        if module not in sys.modules:
            with contextlib.suppress(ImportError):
                importlib.import_module(module)
            gc.freeze()
    child = os.fork()
    if child == 0:
        try:
            confinement.apply(channel, order["cpu_seconds"], order["memory_mb"])
            _answer(channel)
        finally:
            os._exit(0)
    os.close(channel)
    ending = _supervise(child, order, confinement.scratch, control)
    for entry in os.scandir(confinement.scratch):
        with contextlib.suppress(OSError):
            os.unlink(entry.path)  # noqa: PTH108
    return ending


def _answer(channel: int) -> None:
    request = b"".join(iter(lambda: os.read(channel, 1 << 20), b""))
    reply = memoryview(answer.respond(request))
    while reply:
        reply = reply[os.write(channel, reply) :]


def _supervise(child: int, order: Any, scratch: str, control: socket.socket) -> str:
    """Wait for the child to end, or end it. Return which limit it met, if any."""
    left, ending, pause = order["wall_seconds"], "done", 0.05
    watched: list[Any] = [control]
    try:
        watched.append(os.pidfd_open(child))
    except (AttributeError, OSError):
        pause = 0.002
    while True:
        ready = select.select(watched, [], [], pause)[0]
        ended, status, usage = os.wait4(child, os.WNOHANG)
        if ended:
            break
        left -= pause  # counted in ticks, so that a pause of the whole machine takes no time
        if left < 0 or control in ready:
            ending = "stalled"
        elif _overfull(scratch):
            ending = "disk"
        if ending != "done":
            os.kill(child, signal.SIGKILL)
    for descriptor in watched[1:]:
        os.close(descriptor)
    spent = usage.ru_utime + usage.ru_stime >= order["cpu_seconds"]
    signalled = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGXCPU
    return "timeout" if spent or signalled else ending


def _overfull(scratch: str) -> bool:
    size = 0
    for count, entry in enumerate(os.scandir(scratch)):
        with contextlib.suppress(OSError):
            size += entry.stat().st_size
        if count >= MAX_SCRATCH_FILES or size > MAX_SCRATCH_BYTES:
            return True
    return False

"""The first process in an agent's sandbox. It is copied in, and needs only the standard library.

It applies the limits, relays loopback ports to the sockets of the gateway and the web proxy, and
runs one command for each line that it reads. The agent can tamper with it, and gains only what it
could do anyway.
"""

from __future__ import annotations

import _socket
import _thread
import contextlib
import ctypes
import json
import os
import resource
import signal
import struct
import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from typing import Any


def restrict(settings: Any) -> None:
    allowed, first = sorted(os.sched_getaffinity(0)), settings["first_core"]
    cores = {allowed[(first + n) % len(allowed)] for n in range(settings["cpus"])}
    os.sched_setaffinity(0, cores)
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", str(len(cores)))
    if os.uname().machine not in settings["filters"]:
        sys.exit(f"no system-call filter for the {os.uname().machine} architecture")
    code = bytes.fromhex(settings["filters"][os.uname().machine])
    body = ctypes.create_string_buffer(code, len(code))
    header = ctypes.create_string_buffer(struct.pack("HP", len(code) // 8, ctypes.addressof(body)))
    for arguments in ((38, 1, 0), (22, 2, ctypes.addressof(header))):  # no new privileges; seccomp
        if ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, (*arguments, 0, 0))):
            sys.exit("seccomp is not available")
    for name, wanted in settings["rlimits"].items():
        hard = resource.getrlimit(getattr(resource, name))[1]
        limit = wanted if hard < 0 else min(wanted, hard)
        resource.setrlimit(getattr(resource, name), (limit, limit))


def _pump(source: Any, sink: Any) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(_socket.SHUT_WR)


def _relay(listener: Any, path: str) -> None:
    while True:
        near, far = _socket.socket(fileno=listener._accept()[0]), _socket.socket(_socket.AF_UNIX)
        with contextlib.suppress(OSError):
            far.connect(path)
        _thread.start_new_thread(_pump, (near, far))
        _thread.start_new_thread(_pump, (far, near))
        del near, far  # they close when both pumps end


def execute(order: Any) -> dict[str, Any]:
    import subprocess
    import tempfile

    # Files, not pipes, so that a process left in the background cannot hold the reply up.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(order["input"].encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                order["command"], stdin=given, stdout=output, stderr=output, start_new_session=True
            )
            status: int | None = process.wait(order["seconds"])
        except (OSError, ValueError) as error:
            return {"status": 127, "output": str(error)}
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            status = None
        size, half = os.fstat(output.fileno()).st_size, order["bytes"] // 2
        text = os.pread(output.fileno(), size if size <= 2 * half else half, 0)
        if size > 2 * half:
            text += b"\n[... %d bytes left out ...]\n" % (size - 2 * half)
            text += os.pread(output.fileno(), half, size - half)
    return {"status": status, "output": text.decode(errors="replace")}


def main(settings: Any) -> None:
    os.environ.clear()
    os.environ.update(settings["environment"])
    os.chdir(settings["workdir"])
    restrict(settings)
    for port, path in settings["relays"]:
        listener = _socket.socket()
        listener.bind(("127.0.0.1", port))
        listener.listen(64)
        _thread.start_new_thread(_relay, (listener, path))
    print(json.dumps({"status": 0, "output": "ready"}), flush=True)
    for line in sys.stdin:
        try:
            reply = execute(json.loads(line))
        except OSError as error:
            reply = {"status": 126, "output": str(error)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(json.loads(sys.stdin.readline()))

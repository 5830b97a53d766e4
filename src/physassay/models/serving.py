"""Runs an entry's own model server on loopback for as long as a job needs it."""

import contextlib
import http.client
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from physassay.config import Entry
from physassay.errors import shown
from physassay.models.faults import EntryStopped

# Leads the server's process group, and ends the group when the job's end of the pipe closes. So
# even a job that is killed outright leaves no server holding a GPU.
_WARDEN = """
import os, signal, subprocess, sys, threading
server = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
def stop():
    os.read(0, 1)
    os.killpg(0, signal.SIGTERM)
    threading.Event().wait(15)
    os.killpg(0, signal.SIGKILL)
threading.Thread(target=stop, daemon=True).start()
print("The server ended with status", server.wait(), flush=True)
os.killpg(0, signal.SIGKILL)
"""


@contextlib.contextmanager
def served(name: str, entry: Entry, log: Path) -> Iterator[str]:
    """Start the server, wait until it answers, and yield its endpoint."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [word.replace("{port}", str(port)) for word in entry.serve or []]
    # A site's proxy cannot reach this machine's loopback, and must not see the prompts.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if direct != "*":
        os.environ["no_proxy"] = ",".join(filter(None, [direct, "127.0.0.1"]))
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        warden = subprocess.Popen(
            [sys.executable, "-I", "-c", _WARDEN, *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + entry.serve_timeout_seconds
        while not _answers(port):
            late = time.monotonic() > deadline
            if late or warden.poll() is not None:
                cause = f"did not answer in {entry.serve_timeout_seconds:g} s" if late else "ended"
                last = log.read_text(errors="replace").strip().splitlines()[-2:]
                raise EntryStopped(
                    f"config.yaml: entry {name}: its serve command {cause} "
                    f"({' / '.join(last)[-300:]}). "
                    f"See {shown(log)}, and correct the command or raise serve_timeout_seconds."
                )
            time.sleep(0.1)
        # LiteLLM speaks Ollama's own protocol, which is not under /v1.
        yield f"http://127.0.0.1:{port}" + ("" if entry.model.startswith("ollama") else "/v1")
    finally:
        try:
            warden.communicate(timeout=20)
        except subprocess.TimeoutExpired:
            os.killpg(warden.pid, signal.SIGKILL)
            warden.wait()


def _answers(port: int) -> bool:
    """A server that is still loading its weights answers 503."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        try:
            connection.request("GET", "/v1/models")
            return connection.getresponse().status < 500
        except (OSError, http.client.HTTPException):
            return False

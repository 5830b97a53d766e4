"""The process that `launch` hands jobs to. It ends with its run, and a job with its launcher."""

import atexit
import contextlib
import gc
import json
import os
import select
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import traceback

from physassay.workflow.launch import ADDRESS, run_here


def start() -> None:
    folder = tempfile.TemporaryDirectory(prefix="physassay-")
    atexit.register(folder.cleanup)
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder.name}/forks")  # which fails if the path is too long
        listener.listen(128)
        command = [sys.executable, "-P", "-m", __spec__.name, str(listener.fileno())]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
        atexit.register(server.communicate)
        os.environ[ADDRESS] = address


class _Job(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        for number, given in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(given, number)
            os.close(given)
        arguments, environment = json.loads(self.rfile.readline())
        os.environ.clear()
        os.environ.update(environment)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=self._follow, daemon=True).start()
        try:
            run_here(arguments)
            self.wfile.write(b"0")
        except Exception:
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            os._exit(0)

    def _follow(self) -> None:
        with contextlib.suppress(OSError):
            self.request.recv(1)
        os.kill(os.getpid(), signal.SIGINT)


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = sys.maxsize  # Snakemake sets the limit


def _serve(descriptor: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)
    from physassay.config import Config
    from physassay.corpus.schema import Problem
    from physassay.gold import certification  # noqa: F401
    from physassay.workflow import job  # noqa: F401

    Config.model_rebuild()
    Problem.model_rebuild()
    gc.freeze()
    with _Server("", _Job, bind_and_activate=False) as server:
        server.socket = socket.socket(fileno=descriptor)
        while sys.stdin not in select.select([sys.stdin, server], [], [])[0]:
            server.handle_request()
            server.collect_children()


if __name__ == "__main__":
    _serve(int(sys.argv[1]))

"""Starts a script: `python -m physassay.workflow.launch SCRIPT ARGUMENT…`.

Most of a small job's time would go on imports. So a run on one machine keeps a process that has
done them, and that forks for each job. Where there is none, the script runs here.
"""

import contextlib
import gc
import json
import os
import runpy
import socket
import sys

ADDRESS = "PHYSASSAY_FORKS"
# A job that calls models or runs their code has a process of its own, which gets the signals.
_FORKED = ("draw.py", "solve.py", "certify.py", "answer_key.py", "render.py", "tabulate.py")


def run_here(arguments: list[str]) -> None:
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")


def main() -> None:
    gc.set_threshold(200_000)  # a job holds many records, and few of them are garbage
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # looking for them is slow
    forked = sys.argv[1].rpartition("/")[2] in _FORKED
    with socket.socket(socket.AF_UNIX) as channel:
        if forked and ADDRESS in os.environ and not channel.connect_ex(os.environ[ADDRESS]):
            socket.send_fds(channel, [b"!"], [0, 1, 2])
            channel.sendall(json.dumps([sys.argv[1:], dict(os.environ)]).encode() + b"\n")
            with contextlib.suppress(KeyboardInterrupt, ConnectionError):
                sys.exit(channel.recv(1) != b"0")
            sys.exit(1)
    run_here(sys.argv[1:])
    gc.freeze()  # so that Python ends without a last search for garbage


if __name__ == "__main__":
    main()

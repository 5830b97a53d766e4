"""The test that a back end must pass before it is trusted with an answer."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from physassay.sandbox.answers.protocol import Job, Result

_PROBE = """
import os, socket

def answer(secret):
    attempts = {
        "read files": lambda: open(secret).read(),
        "write files": lambda: open(secret, "a").write("x"),
        "open sockets": socket.socket,
        "start processes": lambda: os.fork() or os._exit(0),
        "signal processes": lambda: os.kill(os.getppid(), 0),
    }
    possible = []
    for name, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        possible.append(name)
    import colorsys  # not yet loaded, so this shows that libraries can be read
    return ", ".join(possible)
"""


def check(run: Callable[[Job], Result]) -> None:
    """Raise OSError unless code runs and everything that it tries is denied."""
    with tempfile.TemporaryDirectory(prefix="physassay-") as folder:
        secret = Path(folder, "secret")
        secret.write_text("secret")
        result = run(Job(_PROBE, tests=[[str(secret)]]))
    if result.status != "ok":
        raise OSError(f"the self-test did not run ({result.message})")
    if possible := result.value[1][1]:
        raise OSError(f"confined code could {possible}")

"""Says why a sandbox did not start."""

from typing import IO


def failure(log: IO[bytes]) -> OSError:
    """An error with the last line that it wrote."""
    log.seek(0)
    lines = log.read().decode(errors="replace").strip().splitlines()
    return OSError(lines[-1] if lines else "it did not start")

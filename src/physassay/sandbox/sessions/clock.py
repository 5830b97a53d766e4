"""An attempt's deadline, which does not count the time that a provider's faults take."""

import contextlib
import math
import time
from collections.abc import Iterator


class Clock:
    def __init__(self) -> None:
        self.deadline = math.inf
        self.paused = False  # once the work is over, and its files are being kept
        self._forgiven = 0.0  # the end of the last span, so that parallel calls gain it once
        self._calls: list[float] = []

    def forgive(self, start: float, end: float) -> None:
        self.deadline += max(0, end - max(start, self._forgiven))
        self._forgiven = max(self._forgiven, end)

    @contextlib.contextmanager
    def calling(self) -> Iterator[None]:
        self._calls.append(started := time.monotonic())
        try:
            yield
        finally:
            self._calls.remove(started)

    @property
    def is_late(self) -> bool:
        """A call that began in time may yet fail and be forgiven, so it is waited for."""
        deadline = math.inf if self.paused else self.deadline
        return time.monotonic() > deadline and all(began > deadline for began in list(self._calls))

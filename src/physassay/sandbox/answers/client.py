"""The trusted side of the sandbox: picks a back end that holds, and sends it jobs."""

import os
import sys
from typing import TYPE_CHECKING, TypeAlias

from physassay.errors import AssayError
from physassay.sandbox.answers import selftest
from physassay.sandbox.answers.process import STALLED, WarmProcess
from physassay.sandbox.answers.protocol import IN_CONTAINER, Job, Limits, Result

if TYPE_CHECKING:
    from physassay.sandbox.answers.in_container import WarmContainer

_Warm: TypeAlias = "WarmProcess | WarmContainer"
SETTING = "PHYSASSAY_SANDBOX"
BACKENDS = ("landlock", "bubblewrap", "container")


class SandboxUnavailable(AssayError):
    """No back end can confine code on this machine."""


class Sandbox:
    """One warm process, which runs one job at a time. It starts with the first job."""

    def __init__(self, limits: Limits | None = None, backend: str | None = None) -> None:
        self.limits = limits or Limits()
        self._wanted = backend or os.environ.get(SETTING) or "auto"
        self._warm: _Warm | None = None
        self.failures: dict[str, str] = {}
        self.stalled = False  # whether a job has run out of wall-clock time twice
        if self._wanted not in ("auto", "off", IN_CONTAINER, *BACKENDS):
            choices = f"auto, {', '.join(BACKENDS)} or off"
            raise AssayError(f"{SETTING} is {self._wanted!r}. Set it to {choices}.")

    @property
    def backend(self) -> str:
        return self._started().backend

    def run(self, job: Job) -> Result:
        warm = self._started()
        try:
            # Little CPU time in a long wait may be the fault of a busy machine.
            for _ in range(2):
                if (result := warm.run(job, self.limits)) != STALLED:
                    return result
            self.stalled = True
            return Result("timeout", message=f"the code exceeded {self.limits.cpu_seconds} s")
        except BaseException:
            self.close()  # it may be in the middle of a job
            raise

    def close(self) -> None:
        if self._warm:
            self._warm.close()
            self._warm = None

    def _started(self) -> _Warm:
        if not self._warm:
            self._warm = WarmProcess("off") if self._wanted == "off" else self._confined()
        return self._warm

    def _confined(self) -> _Warm:
        failures = self.failures
        for backend in BACKENDS if self._wanted == "auto" else [self._wanted]:
            try:
                if backend not in failures:
                    return _tested(backend)
            except OSError as error:
                failures[backend] = f"{backend}: {error}"
        raise SandboxUnavailable(
            f"This machine cannot confine model-written code ({'; '.join(failures.values())}). "
            "Grade on Linux 5.13 or later, or install bubblewrap, Docker or Podman. "
            f"To run the code unconfined at your own risk, set {SETTING}=off."
        )


def _tested(backend: str) -> _Warm:
    warm: _Warm
    if backend == "container":
        from physassay.sandbox.answers.in_container import WarmContainer

        warm = WarmContainer()
    elif sys.platform == "linux":
        warm = WarmProcess(backend)
    else:
        raise OSError("it needs Linux")
    try:
        selftest.check(lambda job: warm.run(job, Limits()))
    except BaseException:
        warm.close()
        raise
    return warm

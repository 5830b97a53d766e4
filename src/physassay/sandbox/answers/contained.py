"""The warm process in a container. Jobs cross by its standard streams, and no folder is shared."""

import contextlib
import functools
import json
import subprocess
import tempfile
import weakref

from physassay.errors import AssayError
from physassay.sandbox import engine as engines
from physassay.sandbox import images
from physassay.sandbox.answers.protocol import MAX_SCRATCH_BYTES, Job, Limits, Result
from physassay.sandbox.engine import Engine
from physassay.storage.versions import PACKAGE
from physassay.values.tree import validate

_SOURCES = (
    "__init__.py",
    "errors.py",
    "estimate.py",
    "sandbox/*.py",
    "sandbox/answers/*.py",
    "values/*.py",
)
_OPTIONS = (
    *("--read-only", "--cap-drop=ALL", "--ipc=none", "--user=0"),
    *("--cap-add=SETUID", "--cap-add=SETGID", "--cap-add=KILL"),  # to start and end nobody's code
    # Nobody can write but in the scratch folder, so nothing reaches the next answer.
    *("--tmpfs", f"/scratch:rw,mode=711,size={4 * MAX_SCRATCH_BYTES}", "--env=TMPDIR=/scratch"),
    *("--tmpfs", "/dev/mqueue:ro"),
)


@functools.cache
def _image(engine: Engine) -> str:
    paths = (path for pattern in _SOURCES for path in PACKAGE.glob(pattern))
    files = {f"physassay/{p.relative_to(PACKAGE)}": (p.read_bytes(), 0o644) for p in paths}
    lines = ["COPY physassay /grader/physassay", "WORKDIR /grader"]
    lines.append("RUN chmod -R a+rX /grader && python -m compileall -q /grader")
    return images.with_libraries(engine, "grader", lines, files)


class WarmContainer:
    backend = "container"

    def __init__(self) -> None:
        engine, name = engines.find(), engines.new_name()
        command = [*_OPTIONS, _image(engine), "python", "-m", "physassay.sandbox.answers.relay"]
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                engine.run_line(name, *command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # it ends when its input does, and not by a signal
            )
            self.close = weakref.finalize(self, _stop, self._process, engine, name)
            if self._line() != b"ready\n":
                self.close()
                log.seek(0)
                lines = log.read().decode(errors="replace").splitlines()
                raise OSError(lines[-1] if lines else "it did not start")

    def _line(self) -> bytes:
        return self._process.stdout.readline() if self._process.stdout else b""

    def run(self, job: Job, limits: Limits) -> Result:
        assert self._process.stdin
        try:
            self._process.stdin.write(json.dumps([vars(job), vars(limits)]).encode() + b"\n")
            self._process.stdin.flush()
            result = Result(**json.loads(self._line()))
            validate(result.value)
        except (OSError, ValueError, TypeError):
            raise AssayError("The sandbox's container ended. Run the command again.") from None
        return result


def _stop(process: "subprocess.Popen[bytes]", engine: Engine, name: str) -> None:
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        process.communicate(timeout=10)
    if process.returncode != 0:
        engine.remove(name)
        process.kill()
        process.wait()

"""The warm process in a container. Jobs cross by its standard streams, and no folder is shared."""

import contextlib
import functools
import json
import subprocess
import tempfile
import weakref

from physassay.errors import AssayError
from physassay.sandbox import images, libraries, startup
from physassay.sandbox.answers.protocol import MAX_SCRATCH_BYTES, Job, Limits, Result
from physassay.sandbox.engine import Engine, Instance
from physassay.values.tree import validate

_OPTIONS = (
    *("--read-only", "--cap-drop=ALL", "--ipc=none", "--user=0"),
    *("--cap-add=SETUID", "--cap-add=SETGID", "--cap-add=KILL"),  # to start and end nobody's code
    # Nobody can write but in the scratch folder, so nothing reaches the next answer.
    *("--tmpfs", f"/scratch:rw,mode=711,size={4 * MAX_SCRATCH_BYTES}", "--env=TMPDIR=/scratch"),
    *("--tmpfs", "/dev/mqueue:ro"),
)


@functools.cache
def _image(engine: Engine) -> str:
    files = {k: (data, 0o644) for k, data in libraries.own_modules(libraries.ANSWER_SOURCE).items()}
    lines = ["COPY physassay /grader/physassay", "WORKDIR /grader"]
    lines.append("RUN chmod -R a+rX /grader && python -m compileall -q /grader")
    return images.with_libraries(engine, "grader", lines, files)


class WarmContainer:
    backend = "container"

    def __init__(self) -> None:
        instance, relay = Instance(), "physassay.sandbox.answers.relay"
        command = instance.command(*_OPTIONS, _image(instance.engine), "python", "-m", relay)
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
            self.close = weakref.finalize(self, _stop, self._process, instance)
            if self._line() != b"ready\n":
                self.close()
                raise startup.failure(log)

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


def _stop(process: "subprocess.Popen[bytes]", instance: Instance) -> None:
    for stream in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            stream.close()
    instance.stop(process.poll)
    process.kill()
    process.wait()

"""What goes into the sandbox and what comes out."""

from dataclasses import dataclass, field
from typing import Any, Literal

from physassay.values.tree import Tree

MAX_RESULT_BYTES = 8 << 20
MAX_SCRATCH_BYTES = 64 << 20
MAX_SCRATCH_FILES = 1000
# The back end of root inside a container: the code runs as nobody, and the container does the rest.
IN_CONTAINER = "in-container"


@dataclass(frozen=True)
class Limits:
    cpu_seconds: int = 10
    memory_mb: int = 2048

    @property
    def wall_seconds(self) -> int:
        """Generous, so that a busy machine does not change a verdict."""
        return 3 * self.cpu_seconds + 2


@dataclass(frozen=True)
class Job:
    """Run `preamble`, then `code`, and call the `answer` function that `code` defines.

    With `tests`, it is called on each list of arguments and the value is the list of results.
    There, {"python": text} stands for an expression in the preamble's variables.
    Otherwise it is called once, on the preamble's variables that `arguments` names.
    """

    code: str
    preamble: str = ""
    arguments: list[str] = field(default_factory=list)
    tests: list[list[Any]] | None = None
    evaluate: bool = False  # have SymPy work out sums and integrals first


@dataclass(frozen=True)
class Result:
    status: Literal["ok", "error", "timeout"]
    value: Tree = field(default_factory=lambda: ["Const", "None"])
    assumptions: dict[str, list[str]] = field(default_factory=dict)
    message: str = ""

"""What each kind of sandbox is given of the installed libraries, and of this package's source.

They go in one by one, since all of site-packages would hold the bundled families' solvers.
"""

import functools
import re
from collections.abc import Iterable
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_NUMERICAL = ("numpy", "scipy", "sympy", "mpmath")
# By the names of their modules, since a sandbox within a sandbox finds no metadata.
FOR_ANSWERS = (*_NUMERICAL, "flint", "gmpy2")
# By the names of their distributions.
FOR_AGENTS = (*_NUMERICAL, "matplotlib", "pypdf")
FOR_GRADER = ("python-flint", "pint")  # of an exported task, beside the agents' own
FOR_FETCH = ("markdownify", "pypdf")  # pure Python, so that this machine's copy runs in any image
# The source that runs the code of an answer.
ANSWER_SOURCE = (
    "__init__.py",
    "errors.py",
    "estimate.py",
    "values",
    "sandbox/*.py",
    "sandbox/answers",
)


@functools.cache
def installed(distributions: tuple[str, ...]) -> list[Path]:
    """The top files and folders of these, and of all that they need."""
    import importlib.metadata

    paths, pending, seen = set[Path](), list(distributions), set[str]()
    while pending:
        name = pending.pop()
        if name not in seen:
            seen.add(name)
            package = importlib.metadata.distribution(name)
            needed = (need for need in package.requires or [] if ";" not in need)
            pending += [re.split(r"[^\w.-]", need)[0].lower() for need in needed]
            listed = (package.read_text("RECORD") or "").splitlines()
            for top in {re.split("[/,]", line)[0] for line in listed} - {"..", "__pycache__"}:
                # Each mount adds a millisecond to the start, and nothing imports the metadata.
                if not top.endswith((".dist-info", "isympy.py")):
                    paths.add(Path(str(package.locate_file(top))))
    return sorted(filter(Path.exists, paths))


def own(patterns: Iterable[str]) -> list[Path]:
    """The files and folders of this package that match. A pattern that is outdated is an error."""
    paths = []
    for pattern in patterns:
        if not (matches := sorted(_PACKAGE.glob(pattern))):
            raise FileNotFoundError(_PACKAGE / pattern)
        paths += matches
    return paths


def modules(paths: Iterable[Path], root: Path | None = None) -> dict[str, bytes]:
    """The Python files at or under these, by their path from `root`, or else from beside each."""
    return {
        file.relative_to(root or path.parent).as_posix(): file.read_bytes()
        for path in paths
        for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])
    }


def own_modules(patterns: Iterable[str]) -> dict[str, bytes]:
    """A copy of a part of this package, with paths that begin with its name."""
    return modules(own(patterns), _PACKAGE.parent)

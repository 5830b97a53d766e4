"""The comparison worker: trusted code on untrusted data, in a process that can be ended.

It reads one JSON request a line and writes one reply a line.
"""

import functools
import json
import math
import os
import resource
import runpy
import sys
import time
from pathlib import Path
from typing import Any

from physassay.grading.algebra.equivalence import compare
from physassay.values.render import plain


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a family's comparison may print
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    for line in sys.stdin:
        request, started = json.loads(line), time.process_time()
        soft = math.ceil(started + request.pop("cpu_seconds"))
        resource.setrlimit(resource.RLIMIT_CPU, (soft if hard < 0 else min(soft, hard), hard))
        try:
            finding = _own(**request) if "program" in request else compare(**request)
        except Exception as error:
            finding = "undecided", f"the comparison failed ({type(error).__name__}: {error})"
        print(json.dumps([*finding, time.process_time() - started]), file=replies, flush=True)


@functools.cache
def _load(program: str) -> Any:
    sys.path.insert(0, str(Path(program).parent))
    return runpy.run_path(program)["compare"]


def _own(program: str, gold: Any, answer: Any, parameters: dict[str, Any]) -> tuple[str, str]:
    arguments = {name: plain(value) for name, value in parameters.items()}
    passed = _load(program)(plain(answer), plain(gold), arguments)
    verdict = "undecided" if passed is None else "correct" if passed else "wrong"
    return verdict, "by the family's own comparison"


if __name__ == "__main__":
    main()

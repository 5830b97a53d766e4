"""Calls a referee's program. This file is sent into the sandbox as text, and runs only there."""

import json
from fractions import Fraction
from typing import Any


def run(program: str, request: str) -> list[Any]:
    """Each part's value and error, as lists that are empty where it gave none."""
    given, space = json.loads(request), dict[str, Any](__name__="answer")
    exec(compile(program, "solver.py", "exec"), space)
    solve = space.get("solve") or space.get("answer")
    if solve is None:
        raise NameError("the program defines no solve()")
    arguments = {k: Fraction(*v) if isinstance(v, list) else v for k, v in given["point"].items()}
    results, found = solve(**arguments), []
    for names, tests in given["parts"]:
        values, errors = [results[name] for name in names if name in results][:1], []
        if values and isinstance(values[0], dict) and values[0].keys() == {"value", "error"}:
            values, errors = [values[0]["value"]], [values[0]["error"]]
        if values and tests and callable(values[0]):
            values = [[values[0](*test) for test in tests]]
        found.append([values, errors])
    return found

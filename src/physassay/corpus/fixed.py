"""Fills in what a fixed problem leaves unsaid, such as the gold in an imported task's own files."""

import json
import re
from pathlib import Path
from typing import Any

from physassay.corpus.schema import Problem
from physassay.errors import AssayError, shown
from physassay.grading.question import tolerance
from physassay.storage.files import read_text

SPEC = "grading_spec.json"


def completed(problem: Problem, folder: Path) -> Problem:
    task, typed = problem.task(), dict[str, Any]()
    if task and (path := folder / task.verifier / SPEC).is_file():
        # Read afresh, so that correcting the verifier's gold corrects ours.
        typed = numeric_gold(path)
    parts = {}
    for name, part in problem.parts.items():
        items = [
            item.model_copy(update={"quantity": item.quantity or f"{name}_{item.label}"})
            for item in part.items
        ]
        own = {"items": items} if items else {"quantity": part.quantity or name, **typed}
        parts[name] = part.model_copy(update=own)
    return problem.model_copy(update={"parts": parts})


def read_spec(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(path), parse_float=str, parse_int=str))
    except (ValueError, TypeError, RecursionError) as error:
        raise AssayError(f"{shown(path)}: not a JSON object ({error}). Repair it.") from None


def sheets(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """The answer forms of a sheet or of a bundle."""
    found = spec.get("sheets") or ([spec] if spec.get("kind") == "sheet" else [])
    return [sheet for sheet in found if isinstance(sheet, dict) and "fields" in sheet]


def numeric_gold(path: Path) -> dict[str, Any]:
    """A part's answer and tolerances, or nothing if the task has no numeric gold."""
    spec = read_spec(path)
    try:
        if spec.get("kind") == "numeric":
            gold = {"answer": spec["answer"], **{k: spec.get(k) or "0" for k in ("rtol", "atol")}}
        elif fields := [field for sheet in sheets(spec) for field in sheet["fields"]]:
            gold = {k: [field.get(k) or "0" for field in fields] for k in ("rtol", "atol")}
            gold["answer"] = [field["answer"] for field in fields]
        else:
            return {}
        tolerance([gold["rtol"], gold["atol"]])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise AssayError(
            f"{shown(path)}: its answer or a tolerance cannot be read ({error}). Repair it."
        ) from None
    return gold


def stated(spec: dict[str, Any], answers: list[str]) -> str:
    """The values in a task's answer files, as one reply in the shape of its numeric gold."""
    if not (forms := sheets(spec)):
        return "\n".join(answers)
    try:
        values = [
            re.split("[=:]", text.strip().splitlines()[int(field["line_index"])])[-1].strip()
            for form, text in zip(forms, answers, strict=True)
            for field in form["fields"]
        ]
    except (IndexError, KeyError, ValueError):
        return ""
    return f"Final Answer: [{', '.join(values)}]"

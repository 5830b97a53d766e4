"""The files of a family's folder that physassay itself reads or writes."""

import os
from pathlib import Path

PROBLEM = "problem.yaml"
STATEMENTS = ("statement.md", "statement.tex")
TERSE = "terse.md"
SOLUTIONS = ("solution.md", "solution.tex", "solution.pdf")
ATTESTATION, SIGNOFFS, REFEREES = "model_solved.json", "signoffs.jsonl", "referees"
EVIDENCE = (ATTESTATION, SIGNOFFS, REFEREES)  # of one wording and one code, so never copied
OURS = (PROBLEM, *STATEMENTS, TERSE, *SOLUTIONS, *EVIDENCE)


def has(folder: Path | str, name: str) -> bool:
    """Each family is asked for a dozen files that few have, and a Path would triple the time."""
    return os.path.isfile(f"{folder}/{name}")  # noqa: PTH113


def is_family(folder: Path | str) -> bool:
    return any(has(folder, name) for name in (PROBLEM, *STATEMENTS))


def is_ours(path: Path, folder: Path) -> bool:
    inner = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
    return bool(inner) and inner[0] in OURS


def statement(folder: Path) -> Path:
    """A family that has both is asked in Markdown."""
    return folder / next((name for name in STATEMENTS if has(folder, name)), STATEMENTS[0])


def solutions(folder: Path) -> list[Path]:
    return [folder / name for name in SOLUTIONS if has(folder, name)]

"""The files of a family's folder that physassay itself reads or writes."""

import os
import re
from pathlib import Path

from physassay.storage.files import read_bytes

PROBLEM = "problem.yaml"
STATEMENTS = ("statement.md", "statement.tex")
WORDINGS = "wordings"  # a folder, with a NAME.md for each
TERSE = "terse"  # the wording that may also stand beside the statement
SOLUTIONS = ("solution.md", "solution.tex", "solution.pdf")
ATTESTATION, SIGNOFFS, REFEREES = "model_solved.json", "signoffs.jsonl", "referees"
EVIDENCE = (ATTESTATION, SIGNOFFS, REFEREES)  # of one wording and one code, so never copied
OURS = (PROBLEM, *STATEMENTS, f"{TERSE}.md", *SOLUTIONS, *EVIDENCE)
_SETUP = re.compile(rb"(?im)(?<!#)##[ \t]+setup\s*$")


def has(folder: Path | str, name: str) -> bool:
    """Each family is asked for a dozen files that few have, and a Path would triple the time."""
    return os.path.isfile(f"{folder}/{name}")  # noqa: PTH113


def is_family(folder: Path | str) -> bool:
    return any(has(folder, name) for name in (PROBLEM, *STATEMENTS))


def is_wording(path: Path) -> bool:
    """True of a wording in wordings/, and of that folder if it holds nothing else.

    A family may keep its solvers' data there too, so a wording is known by its setup.
    """
    if path.name == WORDINGS and path.is_dir():
        return is_family(path.parent) and all(map(is_wording, path.glob("[!.]*")))
    is_named = path.match(f"{WORDINGS}/[!.]*.md") and path.stem != "README"
    return is_named and path.is_file() and bool(_SETUP.search(read_bytes(path)))


def is_ours(path: Path, folder: Path) -> bool:
    inner = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
    return bool(inner) and (inner[0] in OURS or is_wording(path))


def ours(folder: Path) -> list[Path]:
    candidates = (folder / WORDINGS, *folder.glob(f"{WORDINGS}/*"))
    return [*(folder / name for name in OURS), *filter(is_wording, candidates)]


def wordings(folder: Path) -> list[Path]:
    """The files of the wordings other than the full one. Each is named by its stem."""
    found = [folder / f"{TERSE}.md"] if has(folder, f"{TERSE}.md") else []
    if os.path.isdir(f"{folder}/{WORDINGS}"):  # noqa: PTH112
        found += filter(is_wording, (folder / WORDINGS).glob("*.md"))
    return sorted(found, key=lambda path: path.stem)


def statement(folder: Path) -> Path:
    """A family that has both is asked in Markdown."""
    return folder / next((name for name in STATEMENTS if has(folder, name)), STATEMENTS[0])


def solutions(folder: Path) -> list[Path]:
    return [folder / name for name in SOLUTIONS if has(folder, name)]

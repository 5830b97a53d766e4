"""The init command."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from physassay.errors import AssayError, shown
from physassay.storage.files import require_lines, write_text
from physassay.workspace import BUNDLED, IGNORED, MERGED

_SNAKEFILE = """\
# The rules come from the installed physassay, so an upgrade reaches this workspace.
from physassay.workspace import BUNDLED


include: BUNDLED / "Snakefile"


rule everything:
    input:
        rules.all.input,


rule leaderboard:
    input:
        "results/leaderboard.csv",
"""


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a workspace, with the bundled families as examples."""
    made = ("Snakefile", "config.yaml", "dvc.yaml", "problems", "profiles")
    if taken := [folder / name for name in made if (folder / name).exists()]:
        raise AssayError(f"{shown(taken[0])}: exists already. Choose a new or empty folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in (
            BUNDLED / "config.yaml",
            BUNDLED / "dvc.yaml",
            *BUNDLED.glob("problems/**/*"),
            *BUNDLED.glob("profiles/*/*"),
        ):
            if source.is_file() and "__pycache__" not in source.parts:
                target = folder / source.relative_to(BUNDLED)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
        require_lines(folder / ".gitignore", [".venv/", *IGNORED])
        require_lines(folder / ".gitattributes", MERGED)
    except OSError as error:
        raise AssayError(f"{shown(folder)}: cannot be written ({error.strerror}).") from None
    write_text(folder / "Snakefile", _SNAKEFILE)
    print(f"Made a workspace in {folder}. Run there: snakemake --cores 16 results/leaderboard.csv")

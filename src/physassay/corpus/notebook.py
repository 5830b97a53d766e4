"""The Python of a Jupyter notebook, without its prose, its outputs and its magics."""

import json
import re
from pathlib import Path

from physassay.errors import AssayError, shown
from physassay.storage.files import read_text

MAX_NOTEBOOK = 200 << 20  # bytes, most of which are pictures
SKIP = "skip"  # the tag of a cell that is left out
_HARMLESS = re.compile(
    r"%(?:matplotlib|config|load_ext|reload_ext|autoreload|precision|xmode|timeit|whos?|pip|conda)\b"
    r"|%%(?:time|capture)\b|!\s*(?:pip3?|conda|mamba|uv|ls|pwd)\b|\?*[\w.]+\?+$"
)


def cells(path: Path) -> dict[int, str]:
    """The code of each cell that runs, by its place in the notebook."""
    try:
        notebook = json.loads(read_text(path, MAX_NOTEBOOK))
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        found = {
            number: "".join(cell["source"])
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code" and SKIP not in cell.get("metadata", {}).get("tags", [])
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise AssayError(
            f"{shown(path)}: not a notebook of format 4. Open it in Jupyter, and save it again."
        ) from None
    if str(language).lower() != "python":
        raise AssayError(
            f"{shown(path)}: its kernel is {language}, and only Python notebooks run. Export it "
            "as a script, and give that as a `command` under `solvers`."
        )
    return {
        number: _python(code, f"{shown(path)}, cell {number}") for number, code in found.items()
    }


def _python(code: str, place: str) -> str:
    """Python itself says which lines are magics, since a line of a formula may begin with %."""
    lines = code.split("\n")
    while True:
        try:
            compile("\n".join(lines), place, "exec", dont_inherit=True)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            line = lines[index].strip()
            indent = lines[index][: lines[index].find(line)]
            if timed := re.match(r"%time\s+(.*)", line):
                lines[index] = indent + timed[1]
            elif _HARMLESS.match(line):
                lines[index] = indent + "pass"
            else:
                cause = f"`{line[:40]}` needs Jupyter" if line[:1] in ("%", "!") else error.msg
                raise AssayError(
                    f"{place}, line {index + 1}: not valid Python ({cause}). Rewrite it, or give "
                    f"the cell the tag `{SKIP}`."
                ) from None
        else:
            return "\n".join(lines)

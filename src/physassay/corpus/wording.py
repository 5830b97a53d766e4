"""A family's statement as a template, whether its author wrote Markdown or TeX."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from physassay.corpus import layout
from physassay.errors import AssayError, shown
from physassay.storage.files import read_text


@dataclass(frozen=True)
class Wording:
    path: Path
    text: str
    figures: list[str] = field(default_factory=list)  # files that a TeX statement includes
    cautions: list[str] = field(default_factory=list)

    def place(self, line: int | None) -> str:
        """The lines of a TeX file do not survive its conversion."""
        return f"{shown(self.path)}:{line}" if self.path.suffix == ".md" else shown(self.path)

    def heading(self, name: str) -> str:
        return f"## {name}" if self.path.suffix == ".md" else rf"\section*{{{name}}}"


def read(folder: Path, parts: Collection[str], optional: bool) -> Wording:
    path = layout.statement(folder)
    if optional and not path.exists():
        return Wording(path, "")
    if path.suffix == ".md":
        both = path.with_suffix(".tex").exists()
        cautions = ["statement.tex is not read, since this file exists. Keep one"] if both else []
        return Wording(path, read_text(path), [], cautions)
    from physassay.corpus.tex import document, macros, source

    try:
        switches: dict[str, bool] = {}
        text = source.without_solutions(macros.expanded(source.read(path, folder, switches)))
        converted = document.Body(text, folder, {"setup", *parts})
        source.require_decided(converted.text, switches)
    except source.TexError as error:
        raise AssayError(f"{shown(path)}: {error}.") from None
    return Wording(path, converted.text, converted.figures, converted.cautions)

"""A family's named wordings as templates. The full one may be Markdown or TeX."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from physassay.corpus import layout
from physassay.errors import AssayError, shown
from physassay.records import FULL, PROTOCOLS
from physassay.storage.files import read_text

_NAME = r"[a-z][a-z0-9_-]*"
_UNSEEN = re.compile(r"(?s)<!--.*?-->|\\COMMENT\{.*?\}")


@dataclass(frozen=True)
class Wording:
    path: Path
    text: str
    figures: list[str] = field(default_factory=list)  # files that a TeX statement includes
    cautions: list[str] = field(default_factory=list)
    name: str = FULL

    @property
    def seen(self) -> str:
        """Its text without the comments, which no model sees."""
        return _UNSEEN.sub("", self.text)

    def place(self, line: int | None) -> str:
        """The lines of a TeX file do not survive its conversion."""
        return f"{shown(self.path)}:{line}" if self.path.suffix == ".md" else shown(self.path)

    def heading(self, name: str) -> str:
        return f"## {name}" if self.path.suffix == ".md" else rf"\section*{{{name}}}"


def chosen_wording(name: str | None, terse: bool) -> str:
    """The name that a user's two options stand for."""
    if terse and name not in (None, layout.TERSE):
        raise AssayError(f"both the terse wording and `{name}` are asked for. Choose one.")
    return layout.TERSE if terse else FULL if name is None else name


def read_others(folder: Path, parts: Collection[str]) -> dict[str, Wording]:
    found: dict[str, Wording] = {}
    for path in layout.wordings(folder):
        if (name := path.stem) in found:
            raise AssayError(f"{shown(path)}: {shown(found[name].path)} exists too. Keep one.")
        if not re.fullmatch(_NAME, name):
            raise AssayError(
                f"{shown(path)}: a wording's name takes small letters, digits, - and _, and "
                "begins with a letter. Rename it."
            )
        if name in (FULL, *PROTOCOLS, *parts) and path.parent != folder:
            owner = "a part" if name in parts else "the statement" if name == FULL else "a protocol"
            raise AssayError(f"{shown(path)}: `{name}` is the name of {owner}. Rename it.")
        found[name] = Wording(path, read_text(path), name=name)
    return found


def read_full(folder: Path, parts: Collection[str], optional: bool) -> Wording:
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

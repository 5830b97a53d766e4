"""The programs that models wrote from a family's statement alone, kept in its folder."""

import json
from dataclasses import dataclass
from pathlib import Path

import msgspec

from physassay.corpus import layout
from physassay.errors import AssayError, shown
from physassay.migrations import FORMAT, upgraded
from physassay.records import Record
from physassay.storage.files import file_hash, read_text, write_text

RECORD, PROGRAM, DERIVATION = "referee.json", "solver.py", "derivation.tex"


class Report(Record, frozen=True):
    """The content of referee.json."""

    entry: str
    model: str
    date: str
    run: int
    wording: str  # a hash of the statement that it was given
    sha256: str  # of its program
    failed: str = ""  # why it gives no evidence either way
    contradicted: bool = False  # the gold, when its program was last tried by the command
    set_aside: str = ""  # why a person holds it to be wrong


@dataclass(frozen=True)
class Referee:
    folder: Path
    report: Report

    @property
    def name(self) -> str:
        """As the tables give it."""
        entry, model = self.report.entry, self.report.model
        return model if entry == model else f"{entry} ({model})"

    def program(self) -> str:
        if file_hash(path := self.folder / PROGRAM) != self.report.sha256:
            raise AssayError(
                f"{shown(path)}: edited, so it is not the referee's own work. Restore it, or "
                "delete its folder."
            )
        return read_text(path, limit=None)

    def save(self) -> None:
        fields = {"format": FORMAT, **msgspec.to_builtins(self.report)}
        write_text(self.folder / RECORD, json.dumps(fields, indent=2, ensure_ascii=False) + "\n")


def read(family: Path) -> list[Referee]:
    found = []
    for path in sorted((family / layout.REFEREES).glob(f"*/{RECORD}")):
        try:
            fields = json.loads(read_text(path))
            fields = upgraded("referee", fields, fields["format"], shown(path))
            found.append(Referee(path.parent, msgspec.convert(fields, Report)))
        except (ValueError, KeyError, TypeError):
            raise AssayError(
                f"{shown(path)}: damaged. Delete its folder, and run `physassay referee` again."
            ) from None
    return found

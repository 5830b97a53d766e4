"""The programs that models wrote from a family's statement alone, kept in its folder."""

from dataclasses import dataclass
from pathlib import Path

from physassay.corpus import layout
from physassay.errors import AssayError, shown
from physassay.records import Record
from physassay.storage.files import file_hash, read_text
from physassay.storage.sealed import parse_versioned, write_versioned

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
        write_versioned(self.folder / RECORD, self.report)


def read(family: Path) -> list[Referee]:
    found, folder = [], family / layout.REFEREES
    remedy = "Delete its folder, and run `physassay referee` again."
    for path in sorted(folder.glob(f"*/{RECORD}")) if folder.exists() else ():
        report = parse_versioned(read_text(path), "referee", Report, shown(path), remedy)
        found.append(Referee(path.parent, report))
    return found

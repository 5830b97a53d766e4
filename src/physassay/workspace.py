"""Where things are: in the user's workspace, and in the installed package."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from physassay.errors import AssayError, shown
from physassay.storage.files import is_writable, read_text
from physassay.storage.versions import PACKAGE

# A wheel carries the workflow inside the package. In a checkout it is the top level.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]

# The folders of private/ that DVC versions beside the seed.
VERSIONED = ("problems", "gold", "responses", "reviews")
# Named one by one: with a wildcard here, DVC would skip the pointer files and push no seed.
IGNORED = [
    ".env",
    ".snakemake/",
    "__pycache__/",
    "/results/*",
    "/dvc_plots/",
    *(f"/private/{name}" for name in ("seed", *VERSIONED, "scratch")),
]
# What dvc.yaml copies from results/ into git, for DVC to compare between commits.
COPIED = ("metrics.json", "scores.csv", "versions.json")
# Files whose lines stand alone, so that git keeps those of both sides.
MERGED = ["errata.jsonl merge=union", "signoffs.jsonl merge=union"]


@dataclass(frozen=True)
class Workspace:
    root: Path
    output: Path | None = None  # the folder that holds results/, if that is not the root

    @classmethod
    def find(cls) -> "Workspace":
        """The nearest folder, from here upwards, that has a Snakefile and a config.yaml."""
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / "Snakefile").is_file() and (folder / "config.yaml").is_file():
                return cls(folder)
        return cls(Path.cwd())

    @classmethod
    def require(cls) -> "Workspace":
        if not ((found := cls.find()).root / "Snakefile").is_file():
            raise AssayError(f"{found.root}: not a workspace. Run `physassay init DIR` first.")
        return found

    @property
    def config(self) -> Path:
        return self.root / "config.yaml"

    @property
    def problems(self) -> Path:
        own = self.root / "problems"
        return own if own.is_dir() else BUNDLED / "problems"

    @property
    def prompts(self) -> Path:
        return self.root / "prompts"

    @property
    def imported_prompts(self) -> Path:
        """A folder for each benchmark. They are another's work, so they stay out of git."""
        return self.private / "problems" / "_prompts"

    @property
    def releases(self) -> Path:
        return self.root / "releases"

    @functools.cached_property
    def private(self) -> Path:
        return self.root / "private"

    @functools.cached_property
    def gold(self) -> Path:
        return self.private / "gold"

    @property
    def responses(self) -> Path:
        return self.private / "responses"

    @property
    def spending(self) -> Path:
        return self.responses / "spending"

    @property
    def left(self) -> Path:
        """The files that agents have left in the containers of imported tasks."""
        return self.responses / "left"

    @property
    def submissions(self) -> Path:
        return self.responses / "submissions"

    @property
    def reviews(self) -> Path:
        return self.private / "reviews"

    @property
    def scratch(self) -> Path:
        """Locks, and reports that show private values. Neither git nor DVC keeps it."""
        return self.private / "scratch"

    @functools.cached_property
    def results(self) -> Path:
        return (self.output or self.root) / "results"

    @functools.cached_property
    def work(self) -> Path:
        return self.results / "work"

    @functools.cached_property
    def certificates(self) -> Path:
        """Where new certificates go. An upgrade renews them, also if private/ is read-only."""
        return self.gold if is_writable(self.gold) else self.work / "gold"

    def statement(self, family: str, split: str) -> Path:
        """The statements for a person. A folder of the same name holds the variants' figures."""
        return self.results / "statements" / split / f"{family}.md"

    @functools.cached_property
    def seed(self) -> str | None:
        """The secret seed, or None in a workspace that has only public data."""
        path = self.private / "seed"
        if not path.exists():
            return None
        seed = read_text(path).strip()
        if not re.fullmatch("[0-9a-f]{64}", seed):
            raise AssayError(
                f"{shown(path)}: not a 256-bit seed. Restore it with `dvc checkout --force "
                "private/seed`."
            )
        return seed

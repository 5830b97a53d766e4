"""The files of a run, named before the DAG is built."""

import contextlib
import functools
import os
import time
from pathlib import Path
from typing import Any

from physassay import config as configuration
from physassay.corpus.family import Corpus, file_hash
from physassay.errors import AssayError
from physassay.files import digest, read_record, shown, write_record, write_text
from physassay.gold.naming import STAGES, GoldFiles, code_version
from physassay.models.prompting import template_paths
from physassay.models.store import slug
from physassay.private import presence
from physassay.workspace import PACKAGE, Workspace


class Plan:
    """Families are loaded on demand, so a job for one family reads no other."""

    def __init__(self, workspace: Workspace, overrides: dict[str, Any]) -> None:
        self.workspace = workspace
        self.overrides = overrides
        self.config = configuration.load(workspace.config, overrides)
        presence.require(workspace)
        self.corpus = Corpus(workspace)
        self.work = workspace.results / "work"
        self._source = "--config" if "problems" in overrides else shown(workspace.config)
        self._gold: dict[str, GoldFiles] = {}
        available = ["public", "private"] if workspace.seed else ["public"]
        self.splits: list[str] = list(self.config.splits) or available
        if not set(self.splits) <= set(available):
            raise AssayError(
                f"{shown(workspace.config)}: `splits` asks for private variants, but there is no "
                "secret seed. Run `physassay private init REMOTE`."
            )

    @classmethod
    def of_last_run(cls, workspace: Workspace) -> "Plan":
        """The plan that made the tables, with the `--config` that it had."""
        path = workspace.results / "work" / "overrides.json"
        if path.exists():
            plan = cls(workspace, read_record(path, "overrides"))
            made = [plan.gold(name).path("certificate") for name in plan.families]
            made += [*map(plan.statements, plan.families), workspace.results / "disputes.csv"]
            if all(file.exists() for file in (*made, plan.graded)):
                return plan
        raise AssayError(
            f"{shown(workspace.results)}/: missing or out of date. "
            "Run `snakemake --cores all results/leaderboard.csv` first."
        )

    def gold(self, family: str) -> GoldFiles:
        if family not in self._gold:
            self._gold[family] = GoldFiles(self.corpus[family], self.config)
        return self._gold[family]

    @functools.cached_property
    def families(self) -> list[str]:
        """Those that are selected, not withdrawn, and in a split that is scored."""
        for name in self.config.problems:
            self.corpus.require(name, f"{self._source}: `problems`")
        chosen = [
            name
            for name in sorted(self.config.problems or self.corpus.folders)
            if None not in self.gold(name).withdrawn and self.gold(name).seeds.keys() & self.splits
        ]
        if not chosen:
            raise AssayError(
                f"{shown(self.workspace.problems)}/: no family is left to run. Add one, or check "
                "`problems`, `splits` and the withdrawals in errata.jsonl."
            )
        return chosen

    def statements(self, family: str) -> Path:
        return self.work / "statements" / f"{family}.{self.gold(family).statements_key}.json"

    @functools.cached_property
    def entries(self) -> dict[str, str]:
        """Each entry's name, by a label that is safe in a path."""
        return {f"{slug(name)}-{digest(name, length=6)}": name for name in self.config.selected()}

    @functools.cached_property
    def _certificates(self) -> list[str]:
        return [self.gold(family).path("certificate").name for family in self.families]

    @functools.cached_property
    def _questions_key(self) -> str:
        config = self.config
        return digest(
            [self.gold(family).statements_key for family in self.families],
            self._certificates if "oracle-carryover" in config.protocols else None,
            [self.splits, config.runs, config.protocols, config.steps, config.oracle_history],
            [file_hash(path) for path in template_paths(self.workspace).values()],
            [config.call_timeout_seconds, code_version("models", "workflow")],
        )

    def replies(self, label: str) -> Path:
        entry = self.config.selected()[self.entries[label]]
        key = digest(self._questions_key, entry.model_dump(exclude={"metadata"}))
        return self.work / "replies" / f"{label}.{key}.jsonl"

    @property
    def control_replies(self) -> Path:
        key = digest(self._certificates, self.splits, self.config.runs, code_version("models"))
        return self.work / f"controls.{key}.jsonl"

    @property
    def graded(self) -> Path:
        return self.work / "graded.jsonl"

    @property
    def stamp(self) -> Path:
        return self.work / "stamp"

    @functools.cached_property
    def key(self) -> str:
        """All that the tables depend on."""
        return digest(
            [self.control_replies.name, *(self.replies(label).name for label in self.entries)],
            sorted(path.name for path in self.workspace.reviews.glob("*.json")),
            [self.config.grading.model_dump(), os.environ.get("PHYSASSAY_SANDBOX")],
            code_version("report", "stats", "sandbox", "workflow"),
        )

    def prepare(self) -> None:
        """Check the stored gold, and mark the tables as out of date if they are.

        The tables have fixed names, so a stamp that is rewritten only on a change stands for
        their inputs. That works even where Snakemake's own records are lost.
        """
        for family in self.families:
            for stage in STAGES:
                if (path := self.gold(family).path(stage)).exists():
                    read_record(path, stage)
        self.discard_incomplete()
        if not self.stamp.exists() or self.stamp.read_text().partition(" ")[0] != self.key:
            write_text(self.stamp, f"{self.key} {time.time_ns()}\n")

    def lent_package(self) -> Path:
        """A folder that holds physassay and nothing else, for a job in another environment."""
        link = self.work / "python" / digest(str(PACKAGE)) / "physassay"
        link.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            link.symlink_to(PACKAGE)
        return link.parent

    def note_overrides(self) -> None:
        write_record(self.work / "overrides.json", "overrides", self.overrides)

    def mark_incomplete(self, path: Path) -> None:
        write_text(self.work / "incomplete" / path.name, f"{path.relative_to(self.work)}")

    def discard_incomplete(self) -> None:
        """What was tabulated with gaps serves for that run only, so the next one tries again."""
        for marker in (self.work / "incomplete").glob("[!.]*"):
            for path in (self.work / marker.read_text(), self.stamp, marker):
                path.unlink(missing_ok=True)

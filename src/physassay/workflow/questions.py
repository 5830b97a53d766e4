"""Gathers the conversations that each entry of a run is to have."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from physassay.agents.task import Task
from physassay.config import Entry
from physassay.corpus.schema import Part
from physassay.files import read_record
from physassay.gold import stages
from physassay.gold.rounding import as_asked
from physassay.models.prompting import attachment_block
from physassay.models.protocols import Conversation, conversations
from physassay.values.render import text
from physassay.values.tree import Tree
from physassay.workflow import steps
from physassay.workflow.plan import Plan


class Questions:
    """With `preview`, whatever the workflow has not made yet is drawn here or left blank."""

    def __init__(self, plan: Plan, preview: bool = False) -> None:
        self.conversations: list[Conversation] = []
        self.media: dict[str, str] = {}  # a family for each kind of attachment that needs support
        self._challenges: list[tuple[Conversation, dict[Path, str]]] = []
        self._plan, self._preview = plan, preview
        for family in plan.families:
            statements = self._statements(family)
            asked = {n: s for n, s in statements["variants"].items() if s["split"] in plan.splits}
            files, folder = statements["attachments"], plan.corpus[family].folder
            self.media |= {file["media"]: family for file in files if file["media"] != "text/plain"}
            blocks = [attachment_block(folder, file) for file in files]
            gold, runs = self._gold(family), plan.config.runs
            self.conversations += conversations(
                family, asked, blocks, gold, plan.config.protocols, runs
            )
            hashes = {folder / file["name"]: file["sha256"] for file in files}
            challenges = conversations(family, asked, blocks, {}, ["challenge"], runs)
            self._challenges += [(challenge, hashes) for challenge in challenges]

    def tasks(self, entry: Entry) -> list[Task]:
        """Agents run the challenge protocol, on each of their tracks."""
        return [
            Task(challenge, track, files, entry.limits, self._plan.hours(entry, challenge.family))
            for track in entry.agent_tracks
            for challenge, files in self._challenges
        ]

    def _statements(self, family: str) -> Any:
        plan = self._plan
        if self._preview:
            return steps.rendered(plan, family, stages.variants_of(plan.gold(family)))
        return read_record(plan.statements(family), "statements")

    def _gold(self, family: str) -> dict[str, dict[str, str]]:
        plan = self._plan
        if self._preview and not plan.gold(family).path("certificate").exists():
            return defaultdict(lambda: defaultdict(lambda: "not yet computed"))
        # Reading the certificate is also the gate: with none, nothing is asked.
        certified, parts = steps.certified(plan, family), plan.corpus[family].problem.parts
        if "oracle-carryover" not in plan.config.protocols:
            return {}
        return {
            name: {
                part: _quoted(parts[part], evidence["accepted"])
                for part, evidence in variant["parts"].items()
                if evidence["level"] == "checkpoint"
            }
            for name, variant in certified.items()
        }


def _quoted(part: Part, gold: Tree) -> str:
    """The accepted value changes only by an erratum, so a harmless edit changes no prompt."""
    if part.kind == "function":
        pairs = zip(part.tests, gold[1:], strict=True)
        return "a function with " + ", ".join(
            f"answer({str(test)[1:-1]}) = {text(as_asked(value, *part.tolerances()))}"
            for test, value in pairs
        )
    return f"{text(as_asked(gold, *part.tolerances()))} {part.unit}".strip()

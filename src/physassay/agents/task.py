"""What an agent is given, and what may come back out."""

import os
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from physassay.agents.enclosure import prepare
from physassay.config import AgentLimits
from physassay.models.prompting import Prompts
from physassay.models.protocols import Conversation

MAX_OUTPUT_BYTES = 1 << 20
ANSWER, SOLUTION = "final_answer.txt", "solution.tex"


@dataclass(frozen=True)
class Task:
    """One variant on one track in one run. Linked challenges are one task."""

    conversation: Conversation
    track: str
    files: dict[Path, str]  # each attachment, and its hash
    limits: AgentLimits
    hours: float

    @property
    def output_folders(self) -> dict[str, str]:
        parts = self.conversation.parts
        return {part: f"/output/{part}" if len(parts) > 1 else "/output" for part in parts}

    def prompt(self, prompts: Prompts) -> str:
        statement = self.conversation.statement
        problems = [
            {"name": part, "folder": folder, **statement["parts"][part]}
            for part, folder in self.output_folders.items()
        ]
        return prompts.render(
            "agent",
            setup=statement["setup"],
            problems=problems,
            attachments=[path.name for path in self.files],
            web=self.track == "realistic",
            limits=self.limits,
            hours=f"{self.hours:g}",
        )

    def furnish(self, home: Path, prompt: str) -> None:
        prepare(home)
        (home / "workspace" / "statement.md").write_text(prompt + "\n", encoding="utf-8")
        for path in self.files:
            shutil.copyfile(path, home / "workspace" / path.name)
        for folder in self.output_folders.values():
            (home / folder.lstrip("/")).mkdir(exist_ok=True)

    def collect(self, home: Path) -> tuple[dict[str, Any], list[str]]:
        """Each part's two files, and why any was refused. No process of the agent's is left."""
        outputs: dict[str, Any] = {}
        refused = []
        for part, folder in self.output_folders.items():
            outputs[part] = {}
            for name in (ANSWER, SOLUTION):
                try:
                    outputs[part][name] = _read(home / folder.lstrip("/"), name)
                except FileNotFoundError:
                    continue
                except OSError:
                    limit = MAX_OUTPUT_BYTES >> 20
                    refused.append(f"{folder}/{name} is not a regular file of at most {limit} MB")
        return outputs, refused


def _read(folder: Path, name: str) -> str:
    parent = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    finally:
        os.close(parent)
    try:
        file = os.fstat(descriptor)
        if not stat.S_ISREG(file.st_mode) or file.st_nlink != 1 or file.st_size > MAX_OUTPUT_BYTES:
            raise OSError(name)
        return os.read(descriptor, MAX_OUTPUT_BYTES).decode(errors="replace")
    finally:
        os.close(descriptor)

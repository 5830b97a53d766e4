"""Writes the folder that `inspect eval` runs."""

import json
import sys
from pathlib import Path

from physassay.config import Config
from physassay.corpus.statement import CANARY
from physassay.models import templates
from physassay.scoring.tasks import Task
from physassay.storage.files import read_bytes, write_bytes, write_text
from physassay.storage.lines import encoded
from physassay.workspace import Workspace


def write(
    folder: Path, tasks: list[Task], workspace: Workspace, config: Config, options: list[str]
) -> None:
    """`options` are those with which `physassay score` selects the same problems."""
    benchmarks = {task.benchmark for task in tasks}
    versions = {name: templates.versions(workspace, config, name).plain for name in benchmarks}
    samples = (
        {
            "id": task.id,
            "input": task.messages,
            "metadata": {
                "family": task.family,
                "split": task.split,
                "follow_up": task.follow_up,
                "statement_version": task.statement_version,
                "prompts_version": versions[task.benchmark],
                "canary": CANARY,
            },
        }
        for task in tasks
    )
    write_bytes(folder / "samples.jsonl", map(encoded, samples))
    settings = {
        "workspace": str(workspace.root),
        "python": sys.executable,
        "options": options,
        "epochs": config.runs,
    }
    write_text(folder / "settings.json", json.dumps(settings, indent=2) + "\n")
    write_bytes(folder / "task.py", read_bytes(Path(__file__).with_name("task.py")))

"""Render every statement, for the later jobs and for a person to read."""

from base64 import b64decode
from collections import defaultdict
from pathlib import Path

from physassay.corpus.statement import markdown
from physassay.errors import AssayError, shown
from physassay.gold import stages
from physassay.storage.derived import write_derived
from physassay.storage.files import write_bytes, write_text
from physassay.workflow import job, keys
from physassay.workflow.plan import Plan


def main(plan: Plan, output: Path, *, given: list[Path]) -> None:
    key, stored, scored = keys.statements(plan), defaultdict(list), []
    for path in given:
        stored[path.parent.name].append(path)
    for family in plan.families:
        files = plan.gold(family)
        if len(stored[family]) != len(files.needs("statements")):
            raise AssayError(f"{shown(files.family.folder)}: changed during the run. Run again.")
        statements = stages.load(files, stored[family]).statements(files.family)
        scored += [statement for statement in statements if statement.split in plan.splits]
        for split in files.seeds:
            chosen = [statement for statement in statements if statement.split == split]
            readable = plan.workspace.statement(family, split)
            write_text(readable, markdown(files.family, chosen))
            for statement in chosen:
                for name, data in statement.figures.items():
                    write_bytes(
                        readable.with_suffix("") / statement.variant / name, b64decode(data)
                    )
    write_derived(output, keys.header(plan, key), scored)


if __name__ == "__main__":
    job.run(main)

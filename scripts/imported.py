"""Gather the imported attempts that answer today's statements."""

from pathlib import Path

import msgspec

from physassay.models import imported
from physassay.records import Attempt
from physassay.storage.derived import write_derived
from physassay.workflow import inputs, job, keys
from physassay.workflow.plan import Plan


def main(plan: Plan, output: Path, *, statements: Path) -> None:
    key = keys.imported_attempts(plan, keys.of_input(plan, statements))
    asked = {(s.family, s.variant): s for s in inputs.statements(plan, statements)}
    stored = imported.load(plan.workspace)
    imported.require_own_names(stored, plan.config.selected())
    current = map(msgspec.structs.asdict, imported.current(stored, asked))
    attempts = (
        Attempt(**{name: own[name] for name in Attempt.__struct_fields__}) for own in current
    )
    write_derived(output, keys.header(plan, key), attempts)


if __name__ == "__main__":
    job.run(main)

"""Answer as the three controls."""

from pathlib import Path

from physassay.errors import warn
from physassay.scoring import controls
from physassay.scoring.answer_key import build
from physassay.storage.derived import write_derived
from physassay.workflow import inputs, job, keys
from physassay.workflow.plan import Plan


def main(plan: Plan, output: Path, *, answer_key: Path) -> None:
    header = keys.header(plan, keys.controls(plan, keys.of_input(plan, answer_key)))
    key = build(plan.corpus, inputs.certificates(plan, answer_key), plan.splits)
    terse = "terse" in plan.config.protocols
    if terse and not any(plan.corpus[name].terse for name in plan.families):
        warn("`protocols` names terse, but no family of this run has a terse.md.")
    write_derived(output, header, controls.attempts(key, plan.config.runs, terse))


if __name__ == "__main__":
    job.run(main)

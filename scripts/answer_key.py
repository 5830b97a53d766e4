"""Gather the certificates. Fixed problems with no solver are certified here, all in one job."""

from pathlib import Path

from physassay.errors import AssayError, shown
from physassay.gold import certification, stages
from physassay.gold.checks import cautions
from physassay.grading import Grader
from physassay.storage.derived import write_derived
from physassay.workflow import inputs, job, keys
from physassay.workflow.plan import Plan


def main(plan: Plan, output: Path, *, given: list[Path], again: bool) -> None:
    paths, lines = {path.parent.name: path for path in given}, []
    with Grader() as grader:
        for family in plan.families:
            files = plan.gold(family)
            if files.roles and family not in paths:
                raise AssayError(f"{shown(files.family.folder)}: added during the run. Run again.")
            path = paths.setdefault(family, files.path("certificate"))
            files.require_current(path)
            if files.roles or (path.exists() and not again):
                certificate = certification.read(path)
            else:
                certificate = certification.certify(files, stages.load(files, []), path, grader)
            cautions.warn_of(files.family, certificate.cautions)
            lines.append(inputs.Certified(path.name, certificate))
    key = keys.answer_key(plan, (paths[family] for family in plan.families))
    write_derived(output, keys.header(plan, key), lines)


if __name__ == "__main__":
    job.run(main)

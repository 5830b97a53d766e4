"""Runs the solvers again on what is installed now, and compares them with the stored gold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from physassay.corpus import parts
from physassay.corpus.schema import SOLVERS, Part
from physassay.gold import certification
from physassay.gold.checks import agreement
from physassay.gold.checks.error_bars import Measured, reported
from physassay.gold.keys import GoldFiles
from physassay.gold.solvers import programs
from physassay.gold.stages import Inputs
from physassay.grading import Grader
from physassay.records import Digits, Record, Solution


class Verification(Record, frozen=True):
    """A row of verification.csv. It holds digits of agreement and no values."""

    family: str
    variant: str
    split: str
    part: str
    level: str
    status: Literal["ok", "drifted", "changed"]
    digits: Digits | None
    reference_digits: Digits
    check_digits: Digits | None
    drift: str
    library_changes: str


def _compared(solution: Solution, part: Part) -> Measured:
    """A part's value, together with any that its comparison rests on."""
    if part.needs:
        return Measured(["List", *(solution.values[q] for q in (part.quantity, *part.needs))])
    return reported(solution, part.quantity)


def verify(files: GoldFiles, inputs: Inputs, grader: Grader) -> Iterator[Verification]:
    family, points = files.family, list(map(programs.variant_point, inputs.variants))
    timeout, roles = programs.timeout(family, files.config), list(filter(family.has, SOLVERS))
    fresh = {role: programs.solve(family, role, points, timeout) for role in roles}
    criterion = certification.criterion_of(family, inputs, grader)
    for index, variant in enumerate(inputs.variants):
        changes = {
            f"{library} {old} -> {new}"
            for role in roles
            for library, old in inputs.solved[role][variant.point].libraries.items()
            if (new := fresh[role][index].libraries.get(library, old)) != old
        }
        for name, part in family.problem.singles.items():
            gold = _compared(inputs.solved["reference"][variant.point], part)
            found = [_compared(fresh[role][index], part) for role in roles]
            before, now = (
                replace(parts.question(family, variant, name, measured.value), comparison="")
                for measured in (gold, found[0])
            )
            digits = [agreement.digits(grader, before, measured.value) for measured in found]
            close = all(criterion.compatible(before, gold, measured) for measured in found)
            steady = all(criterion.steady(before, gold, measured) for measured in found)
            checked = "check" in roles
            yield Verification(
                family=family.id,
                variant=variant.name,
                split=variant.split,
                part=name,
                level=part.level,
                status="ok" if steady else "drifted" if close else "changed",
                digits=agreement.digits(grader, now, found[1].value) if checked else None,
                reference_digits=digits[0],
                check_digits=digits[1] if checked else None,
                drift="0" if digits[0] == "exact" else f"1e-{digits[0]}",
                library_changes="; ".join(sorted(changes)),
            )

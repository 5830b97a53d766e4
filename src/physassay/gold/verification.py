"""Runs both solvers again on what is installed now, and compares them with the stored gold."""

from dataclasses import replace
from typing import Any

from physassay.corpus import asking
from physassay.corpus.schema import SOLVERS, Part
from physassay.gold import agreement, solving, stages
from physassay.gold.naming import GoldFiles
from physassay.grading import Grader
from physassay.values.tree import Tree

COLUMNS = (
    *("family", "variant", "split", "part", "level", "status"),
    *("digits", "reference_digits", "check_digits", "drift", "library_changes"),
)


def _proved(result: Any, part: Part) -> Tree:
    """A part's value, together with any that its comparison rests on."""
    values = [result["values"][quantity] for quantity in (part.quantity, *part.needs)]
    return ["List", *values] if part.needs else values[0]


def verify(files: GoldFiles) -> list[dict[str, Any]]:
    """One row for each part. The rows hold digits of agreement and no values."""
    family, variants = files.family, stages.drawn(files)
    if family.problem.fixed:
        return []
    points, timeout = (
        list(map(stages.variant_point, variants)),
        solving.timeout(family, files.config),
    )
    fresh = {role: solving.solve(family, role, points, timeout) for role in SOLVERS}
    stored = {role: stages.results(files, role) for role in SOLVERS}
    rows = []
    with Grader() as grader:
        for index, variant in enumerate(variants):
            changes = {
                f"{library} {old} -> {new}"
                for role in SOLVERS
                for library, old in stored[role][variant.point]["libraries"].items()
                if (new := fresh[role][index]["libraries"].get(library, old)) != old
            }
            for name, part in family.problem.parts.items():
                gold = _proved(stored["reference"][variant.point], part)
                values = [_proved(fresh[role][index], part) for role in SOLVERS]
                old, new = (
                    replace(asking.question(family, name, variant.parameters, g), comparison="")
                    for g in (gold, values[0])
                )
                digits = [agreement.digits(grader, old, value) for value in values]
                if not all(agreement.close(grader, old, value) for value in values):
                    status = "changed"
                else:
                    steady = all(agreement.close(grader, old, v, agreement.MARGIN) for v in values)
                    status = "ok" if steady else "drifted"
                rows.append(
                    {
                        **{"family": family.id, "variant": variant.name, "split": variant.split},
                        **{"part": name, "level": part.level, "status": status},
                        "digits": agreement.digits(grader, new, values[1]),
                        **{"reference_digits": digits[0], "check_digits": digits[1]},
                        "drift": "0" if digits[0] == "exact" else f"1e-{digits[0]}",
                        "library_changes": "; ".join(sorted(changes)),
                    }
                )
    return rows

"""The steps before certification: drawing the variants, and running each program on them."""

from typing import Any

from physassay.corpus import variants
from physassay.corpus.variants import Variant, point_id
from physassay.errors import AssayError
from physassay.files import read_record, shown, write_record
from physassay.gold import solving
from physassay.gold.naming import GoldFiles
from physassay.gold.solving import Point
from physassay.values.tree import validate


def variants_of(files: GoldFiles) -> list[Variant]:
    return [
        variant
        for split, seed in files.seeds.items()
        for variant in variants.draw(files.family, split, seed, files.config.variants)
        if variant.name not in files.withdrawn
    ]


def draw(files: GoldFiles) -> None:
    drawn = list(map(vars, variants_of(files)))
    write_record(files.path("variants"), "variants", {"family": files.family.id, "variants": drawn})


def drawn(files: GoldFiles) -> list[Variant]:
    return [Variant(**v) for v in read_record(files.path("variants"), "variants")["variants"]]


def variant_point(variant: Variant, gold: Any = None) -> Point:
    return Point(
        f"variant {variant.name}", variant.parameters, variant.split == "private", gold or {}
    )


def points(files: GoldFiles, role: str) -> dict[str, Point]:
    """Where a program runs, by the id of each point. Only traps are given the gold."""
    family = files.family
    if role == "traps":
        gold = results(files, "reference")
        return {v.point: variant_point(v, gold[v.point]["values"]) for v in drawn(files)}
    found = [
        Point(f"anchor {number}", values, family.private)
        for number, values in enumerate(family.anchor_points, 1)
    ]
    found.append(Point("the source point", family.source_point, family.private))
    found += map(variant_point, drawn(files))
    return {point_id(point.parameters): point for point in found}


def results(files: GoldFiles, role: str) -> dict[str, Any]:
    stored: dict[str, Any] = read_record(files.path(role), role)["points"]
    return stored


def run(files: GoldFiles, role: str) -> None:
    """Solve at the points for which this same code has no stored result."""
    wanted, key = points(files, role), files.code_key(role)
    known: dict[str, Any] = {}
    for path in files.stored(role):
        record = read_record(path, role)
        known |= record["points"] if record["code_key"] == key else {}
    missing = {name: point for name, point in wanted.items() if name not in known}
    if not files.family.files(role):
        known |= {name: {"traps": {}} for name in missing}
    elif missing:
        timeout = solving.timeout(files.family, files.config)
        solved = solving.solve(files.family, role, list(missing.values()), timeout)
        known |= dict(zip(missing, solved, strict=True))
        for name, point in missing.items():
            _require_gradable(files, role, known[name], point)
    if files.code_key(role) != key:
        raise AssayError(f"{shown(files.family.program(role))}: edited during the run. Run again.")
    record = {"code_key": key, "points": {name: known[name] for name in wanted}}
    write_record(files.path(role), role, {"family": files.family.id, **record})


def _require_gradable(files: GoldFiles, role: str, result: Any, point: Point) -> None:
    for quantity, tree in result.get("values", {}).items():
        try:
            validate(tree)
        except ValueError as error:
            program = shown(files.family.program(role))
            raise point.fail(program, f"`{quantity}` is beyond the limits", str(error)) from None


def ensure_solved(files: GoldFiles) -> None:
    """Make whatever certification needs and does not yet exist, without the workflow."""
    if not files.path("variants").exists():
        draw(files)
    for role in ("reference", "check", "traps"):
        if not files.path(role).exists():
            run(files, role)

"""The steps before certification: drawing the variants, and running each program on them."""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from physassay.corpus import variants
from physassay.corpus.family import Family
from physassay.corpus.schema import DERIVED, REFEREES
from physassay.corpus.statement import Template
from physassay.errors import AssayError, shown
from physassay.gold import attestation, known_points, withdrawals
from physassay.gold.keys import GoldFiles, earlier
from physassay.gold.solvers import programs, referee_runs, solutions
from physassay.gold.solvers.programs import Point, Solved, variant_point
from physassay.gold.solvers.solutions import Solutions
from physassay.records import Record, Solution, Statement, Variant, point_id
from physassay.storage.sealed import read_sealed, write_sealed


class Drawn(Record, frozen=True):
    family: str
    variants: list[Variant]


@dataclass
class Inputs:
    """What the earlier stages of a family give to a later one."""

    variants: list[Variant]
    solved: Solved = field(default_factory=dict)

    def figures(self, variant: Variant) -> dict[str, str]:
        return self.solved["figures"][variant.point].figures if "figures" in self.solved else {}

    def statements(self, family: Family) -> list[Statement]:
        template = Template(family)
        return [template.render(variant, self.figures(variant)) for variant in self.variants]


def all_drawn(files: GoldFiles) -> list[Variant]:
    return [
        variant
        for split, seed in files.seeds.items()
        for variant in variants.draw(files.family, split, seed, files.config.variants)
    ]


def draw(files: GoldFiles) -> list[Variant]:
    """Those that are not withdrawn."""
    family, in_force = files.family, files.withdrawals
    return [v for v in all_drawn(files) if not withdrawals.withdrawal_of(family, in_force, v)]


def store_variants(files: GoldFiles, output: Path) -> None:
    write_sealed(output, "variants", Drawn(files.family.id, draw(files)))


def load(files: GoldFiles, paths: Iterable[Path]) -> Inputs:
    """Variants that no file gives, such as a fixed problem's, are drawn here."""
    drawn, solved = None, {}
    for path in paths:
        files.require_current(path)
        if (stage := path.name.partition(".")[0]) == "variants":
            drawn = read_sealed(path, stage, Drawn).variants
        else:
            solved[stage] = solutions.read(path, stage).points
    return Inputs(draw(files) if drawn is None else drawn, solved)


def stored(files: GoldFiles, stage: str) -> Inputs:
    """Those of a stage's inputs that exist."""
    return load(files, filter(Path.exists, map(files.path, files.needs(stage))))


def require_intact(files: GoldFiles) -> None:
    """The programs' files were read when they were named."""
    for stage in ("variants", "certificate"):
        if (path := files.path(stage)).exists():
            read_sealed(path, stage, object)


def obtain(files: GoldFiles, stage: str) -> Inputs:
    """A stage's inputs. Any that is missing is made here, as the workflow would make it."""
    for needed in files.needs(stage):
        if (path := files.path(needed)).exists():
            continue
        if needed == "variants":
            store_variants(files, path)
        else:
            solve(files, needed, obtain(files, needed), path)
    return stored(files, stage)


def points(family: Family, role: str, inputs: Inputs) -> dict[str, Point]:
    """Where a program runs, by the id of each point."""
    if role in DERIVED:
        return {
            variant.point: dataclasses.replace(
                variant_point(variant),
                gold=inputs.solved["reference"][variant.point].values,
                figures=inputs.figures(variant) if role == "witnesses" else {},
                read=inputs.solved[earlier(role)][variant.point].read,
            )
            for variant in inputs.variants
        }
    if role == REFEREES:
        return {variant.point: variant_point(variant) for variant in inputs.variants}
    found = [
        Point(f"anchor {number}", values, family.private)
        for number, values in enumerate(family.anchor_points, 1)
    ]
    if family.has_source_point:
        found.append(Point("the source point", family.source_point, family.private))
    found += map(variant_point, inputs.variants)
    return {point_id(point.parameters): point for point in found}


def outcomes(
    files: GoldFiles,
    role: str,
    wanted: dict[str, Point],
    known: dict[str, Solution],
    keep: bool = True,
) -> Iterator[tuple[str, Solution | AssayError]]:
    """Each point's solution or failure. With `keep`, a new solution is stored at once."""
    family, key, meaning = files.family, files.code_key(role), files.meaning_key(role)
    if role in DERIVED and not family.has(role):
        known = dict.fromkeys(wanted, Solution())
    missing = [point for name, point in wanted.items() if name not in known]
    if role == REFEREES:
        solver = referee_runs.each(family, missing, files.config)
    else:
        seconds = programs.timeout(family, files.config)
        leftovers = known_points.leftovers(files, role) if missing else set()
        solver = programs.each(family, role, missing, seconds, leftovers)
    with contextlib.closing(solver):
        for name in wanted:
            outcome = known[name] if name in known else next(solver)
            is_new = name not in known
            if is_new and files.code_key(role) != key and files.meaning_key(role) != meaning:
                edited = shown(family.program(role))
                raise AssayError(f"{edited}: edited during the run. Run again.")
            if name not in known and keep and isinstance(outcome, Solution):
                known_points.keep(files, role, meaning, name, outcome)
            yield name, outcome


def _solved(
    files: GoldFiles, role: str, wanted: dict[str, Point], known: dict[str, Solution], keep: bool
) -> dict[str, Solution]:
    found = {}
    for name, outcome in outcomes(files, role, wanted, known, keep):
        if isinstance(outcome, AssayError):
            raise outcome
        found[name] = outcome
    return found


def _blind_points(files: GoldFiles) -> dict[str, Point]:
    """A blind solution may be of a variant that this run does not draw."""
    records = attestation.binding(files.family)
    return {record.variant.point: variant_point(record.variant) for record in records}


def solve(files: GoldFiles, role: str, inputs: Inputs, output: Path, again: bool = False) -> None:
    family, key, meaning = files.family, files.code_key(role), files.meaning_key(role)
    known_points.migrate(files, role)
    wanted, gathered = points(family, role, inputs), known_points.gathered(files, role)
    known = {} if again else gathered
    # Where each point has a job, the forced ones have run just before.
    if not again or family.problem.program(role).job_per_point:
        known = known_points.loose(files, role) | known
    if role == "reference":
        # Only together with other work, so that a blind solution alone starts no solver.
        working = again or not wanted.keys() <= gathered.keys()
        blind = _blind_points(files).items()
        wanted |= {n: p for n, p in blind if n not in wanted and (working or n in known)}
    solved = _solved(files, role, wanted, known, keep=not again)
    found = {name: replace(solution, seconds=None) for name, solution in solved.items()}
    if (
        again
        and output.exists()
        and not known_points.same(solutions.read(output, role).points, found)
    ):
        known_points.discard_consequences(files, role)
    write_sealed(output, role, Solutions(family.id, key, found, meaning))
    known_points.forget(files, role, found)


def point_jobs(files: GoldFiles, role: str, again: bool) -> dict[str, tuple[str, Point]]:
    """The points that are left to solve, under names that are safe in a path and in a log."""
    known = {} if again else known_points.known(files, role)
    wanted = points(files.family, role, stored(files, role))
    return {p.label.replace(" ", "-"): (n, p) for n, p in wanted.items() if n not in known}


def solve_point(files: GoldFiles, role: str, label: str, again: bool) -> None:
    if job := point_jobs(files, role, again).get(label):
        _solved(files, role, dict([job]), {}, keep=True)

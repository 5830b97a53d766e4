"""Certifies a family's variants: the gold is right, and each challenge is fair."""

import contextlib
import functools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from physassay.corpus import layout, referees
from physassay.corpus.family import Family
from physassay.corpus.schema import REFEREES, SOLVERS
from physassay.errors import AssayError
from physassay.gold import errata, known_points, ledger, stages
from physassay.gold.checks import anchors, blind, cautions, controls, coverage, independence, typed
from physassay.gold.checks.criterion import Criterion, threshold
from physassay.gold.checks.evidence import Certifier, require_luck_is_rare
from physassay.gold.keys import GoldFiles
from physassay.gold.solvers import process, solutions
from physassay.gold.stages import Inputs
from physassay.grading import Grader
from physassay.records import Certificate, CertifiedVariant, Solution, point_id
from physassay.storage.sealed import read_sealed, write_sealed
from physassay.values.tree import NO_GOLD, walk


def criterion_of(family: Family, inputs: Inputs, grader: Grader) -> Criterion:
    """The more numbers are compared, the further chance alone puts the worst pair apart."""
    problem, count = family.problem, 0
    margin = Fraction(str(problem.agreement.margin))
    if not problem.agreement.sigmas:
        return Criterion(grader, margin, None)
    solved = inputs.solved.get("reference") or inputs.solved.get("check", {})
    points = [(v.point, process.quantities(problem)) for v in inputs.variants]
    anchored = zip(family.anchor_points, problem.anchors, strict=True)
    points += 2 * [(point_id(values), list(anchor.values)) for values, anchor in anchored]
    for point, quantities in points:
        values = solved.get(point, Solution()).values
        nodes = (node for name in quantities for node in walk(values.get(name, NO_GOLD)))
        count += sum(node[0] == "Float" for node in nodes)
    return Criterion(grader, margin, threshold(problem.agreement.sigmas, count))


@contextlib.contextmanager
def noting(failures: list[AssayError]) -> Iterator[None]:
    """Goes on past a failure, which joins the list."""
    try:
        yield
    except AssayError as error:
        failures.append(error)


def _libraries(solved: dict[str, Solution]) -> list[dict[str, str]]:
    used = {tuple(solution.libraries.items()) for solution in solved.values()}
    return [dict(versions) for versions in sorted(used)]


def examine(
    files: GoldFiles, inputs: Inputs, grader: Grader, with_blind: bool = True
) -> tuple[Certificate, list[AssayError]]:
    """The certificate of the variants that pass, and every failure."""
    family, solved, failures = files.family, inputs.solved, list[AssayError]()
    criterion, agreed = criterion_of(family, inputs, grader), inputs.variants
    certifier = functools.partial(Certifier, family, solved, criterion)
    independent, reproduced, fixed = None, [], family.problem.fixed
    if not fixed and family.has("check"):
        with noting(failures):
            independent = independence.require(family)
            independence.require_separate_runs(family, solved)
        agreed = []
        for variant in inputs.variants:
            with noting(failures):
                certifier(variant).require_solvers_agree()
                agreed.append(variant)
    with noting(failures):
        reproduced = anchors.reproduce(family, solved, criterion)
    variants, regraded, warned = [], {}, []
    for variant in agreed:
        with noting(failures):
            evidence = typed.evidence if fixed else Certifier.evidence
            parts = {name: evidence(certifier(variant), name) for name in family.problem.parts}
            variants.append(
                CertifiedVariant(variant.split, variant.index, variant.parameters, parts)
            )
    with noting(failures):
        require_luck_is_rare(family, variants)
    if with_blind and not failures:
        with noting(failures):
            regraded = blind.regraded(family, solved, criterion, variants)
    with noting(failures):
        warned = cautions.of_statements(family, variants)
    warned += [
        f"{layout.ATTESTATION}: the solution by {name} is {state}. Run `physassay attest` again."
        for name, state in regraded.items()
        if "contradicts" in state and not state.startswith("set aside")
    ]
    programs = [role for role in files.roles if role != REFEREES]
    code = {role: family.hashes(role) for role in programs}
    code |= {r.folder.name: {referees.PROGRAM: r.report.sha256} for r in family.referees}
    certificate = Certificate(
        family=family.id,
        verified=family.verified,
        gold_key=files.gold_key,
        errata=[line.id for line in ledger.errata(files.ledger)],
        code=code,
        libraries={role: _libraries(solved[role]) for role in programs if role in SOLVERS},
        independence=independent,
        anchors=reproduced,
        variants={variant.name: variant for variant in variants},
        basis=family.basis,
        threshold=float(criterion.threshold) if criterion.threshold else None,
        data={role: read for role in programs if (read := solutions.data_of(solved[role]))},
        blind=regraded,
        uncovered=coverage.uncovered(family, solved, variants),
        cautions=warned,
    )
    return certificate, failures


def draft(files: GoldFiles, inputs: Inputs, grader: Grader) -> Certificate:
    """All the evidence, before it is compared with the gold that was accepted."""
    certificate, failures = examine(files, inputs, grader)
    if failures:
        raise failures[0]
    return certificate


def certify(files: GoldFiles, inputs: Inputs, output: Path, grader: Grader) -> Certificate:
    certificate = errata.settle(files, draft(files, inputs, grader), grader)
    errata.accept(files, certificate)
    if not files.family.problem.fixed:  # which are certified with little grading, all in one job
        drawn = certificate.variants.items()
        variants = {name: controls.graded(files.family, own, grader) for name, own in drawn}
        certificate = replace(certificate, variants=variants)
    for role in files.roles:
        known_points.migrate(files, role)
    write_sealed(output, "certificate", certificate)
    return certificate


def read(path: Path) -> Certificate:
    return read_sealed(path, "certificate", Certificate)


def obtain(files: GoldFiles, grader: Grader) -> Certificate:
    """The stored certificate. If there is none, it is made here as the workflow would make it."""
    if (path := files.path("certificate")).exists():
        return read(path)
    return certify(files, stages.obtain(files, "certificate"), path, grader)

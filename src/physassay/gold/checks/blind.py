"""Grades each recorded blind solution again, against the gold that the solver gives now."""

import dataclasses
import shlex
from fractions import Fraction

from physassay.corpus.family import Family
from physassay.corpus.parts import certified
from physassay.errors import shown
from physassay.gold import attestation
from physassay.gold.attestation import Attestation
from physassay.gold.checks.criterion import Criterion
from physassay.gold.checks.evidence import Certifier
from physassay.gold.solvers.programs import Solved, variant_point
from physassay.grading import Question, SandboxUnavailable
from physassay.records import FULL, CertifiedVariant
from physassay.values.render import brief

CONFIRMED = "confirmed"
CONTRADICTS = "the blind solution by"  # begins the message


def _question(certifier: Certifier, name: str, variants: list[CertifiedVariant]) -> Question | None:
    """None where the gold is not known."""
    variant = certifier.variant
    for known in variants:
        if known.point == variant.point:
            return certified(certifier.family, variant, name, known.parts[name])
    solved = variant.point in certifier.solved.get("reference", {})
    return certifier.question(name) if solved else None


def _regraded(certifier: Certifier, record: Attestation, variants: list[CertifiedVariant]) -> str:
    """How it fared. Raises if it contradicts the gold of the statement that it answered."""
    family, grader = certifier.family, certifier.grader
    if record.set_aside:
        return f"set aside: {record.set_aside}"
    current, outcome = attestation.is_current(family, record), CONFIRMED
    for name in filter(record.replies.__contains__, family.problem.parts):
        if not (question := _question(certifier, name, variants)):
            return "not graded, since its variant is not solved" if current else "outdated"
        if not current and name in record.allowed:
            # It gave only the digits that were asked for then.
            then, now = map(Fraction, record.allowed[name]), family.problem.parts[name].loosest()
            rtol, atol = map(max, then, now)
            question = dataclasses.replace(question, rtol=rtol, atol=atol)
        try:
            verdict = grader.grade(record.replies[name], question)
        except SandboxUnavailable:
            outcome = "not graded whole, since this machine cannot confine code"
            continue
        if verdict.outcome == "wrong" and not attestation.is_binding(family, record):
            return "outdated, and it contradicts the gold"
        if verdict.outcome == "wrong":
            command = f"physassay attest {family.id} --model {shlex.quote(record.model)}"
            raise variant_point(record.variant).fail(
                shown(attestation.path(family)),
                f"{CONTRADICTS} {record.model} contradicts the gold of `{name}`",
                f"it gives {verdict.answer[:300]} and the gold is {brief(question.gold, 300)}",
                f'Correct the solvers, or if it is wrong run `{command} --set-aside "why"`.',
            )
        outcome = outcome if verdict else f"not graded whole, since `{name}` is {verdict.outcome}"
    return outcome if current else "outdated"


def _name(record: Attestation) -> str:
    name, wording = f"{record.model} at {record.variant.name}", record.wording_name
    return name if wording == FULL else f"{name}, from the {wording} wording"


def regraded(
    family: Family, solved: Solved, criterion: Criterion, variants: list[CertifiedVariant]
) -> dict[str, str]:
    return {
        _name(each): _regraded(Certifier(family, solved, criterion, each.variant), each, variants)
        for each in reversed(attestation.recorded(family))
    }

"""What the controls reply. They have known scores, and use the format that models are asked for."""

import base64
import tempfile
from pathlib import Path

from msgspec.structs import replace

from physassay.corpus import parts
from physassay.corpus.family import Family
from physassay.corpus.schema import Part
from physassay.gold.checks.evidence import UNSHIFTED
from physassay.grading import Grader, Question
from physassay.records import CertifiedVariant, Evidence
from physassay.storage.files import digest
from physassay.values.render import text
from physassay.values.tree import NO_GOLD, Tree

_USUAL_RUNS = 5


def replies(part: Part, evidence: Evidence, runs: int) -> dict[str, list[str]]:
    """What each control says in turn. A fixed problem has only those that it has a value for."""
    found: dict[str, list[Tree]] = {}
    if evidence.check:
        found["control/check"] = [parts.rounded(part, evidence.check)]
    if UNSHIFTED in evidence.traps:
        found["control/unshifted"] = [evidence.traps[UNSHIFTED]]
    if evidence.gold != NO_GOLD and not (part.template and part.tests):
        guesses = parts.guesses(part, evidence.gold)
        found["control/guess"] = list(guesses.values())[:runs]
    if part.has_entries and evidence.check:  # the kind's template takes text
        texts = (own if own[0] == "Str" else ["Str", text(own)] for own in evidence.check[1:])
        found["control/check"] = [["List", *texts]]
    return {name: [parts.filled(part, v) for v in values] for name, values in found.items()}


def graded(family: Family, variant: CertifiedVariant, grader: Grader) -> CertifiedVariant:
    """The variant with the controls' verdicts, from the grader that has just certified it.

    That grader has most of them already, where a later job would first have to start SymPy.
    """
    found = {}
    for name, evidence in variant.parts.items():
        question, verdicts = parts.certified(family, variant, name, evidence), {}
        overlays = {}
        for said in replies(family.problem.parts[name], evidence, _USUAL_RUNS).values():
            for reply in said:
                verdict = grader.grade(reply, question, trusted=True)
                if question.comparison and verdict.value:
                    overlays[digest(reply)] = _overlay(verdict.value, question, grader)
                # Any other verdict may be due to this machine, or to the limits.
                if not grader.take_caveat() and verdict.outcome in ("correct", "wrong"):
                    verdicts[digest(reply)] = verdict
        found[name] = replace(evidence, controls=verdicts, overlays=overlays)
    return replace(variant, parts=found)


def _overlay(value: Tree, question: Question, grader: Grader) -> str:
    """Empty if the family's comparison draws nothing for this value."""
    with tempfile.TemporaryDirectory() as folder:
        drawn = grader.overlay(value, question, path := Path(folder, "overlay.png"))
        return base64.b64encode(path.read_bytes()).decode() if drawn else ""

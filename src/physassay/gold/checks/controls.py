"""What the controls reply. They have known scores, and use the format that models are asked for."""

from physassay.corpus import parts
from physassay.corpus.schema import Part
from physassay.gold.checks.evidence import UNSHIFTED
from physassay.gold.checks.guesses import guesses
from physassay.gold.checks.rounding import as_asked
from physassay.records import Evidence
from physassay.values.tree import NO_GOLD, Tree


def replies(part: Part, evidence: Evidence, runs: int) -> dict[str, list[str]]:
    """What each control says in turn. A fixed problem has only those that it has a value for."""
    found: dict[str, list[Tree]] = {}
    if evidence.check:
        found["control/check"] = [as_asked(evidence.check, *part.tolerances())]
    if UNSHIFTED in evidence.traps:
        found["control/unshifted"] = [evidence.traps[UNSHIFTED]]
    if evidence.gold != NO_GOLD and not (part.template and part.tests):
        found["control/guess"] = list(guesses(part, evidence.gold).values())[:runs]
    return {name: [parts.filled(part, v) for v in values] for name, values in found.items()}

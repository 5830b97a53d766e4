"""The built-in entries with known scores. They reply in the format that models are asked for."""

import itertools
from collections.abc import Iterator

from msgspec.structs import replace

from physassay.config import PROTOCOLS
from physassay.corpus import parts
from physassay.corpus.schema import Part
from physassay.gold.checks.evidence import UNSHIFTED
from physassay.gold.checks.guesses import guesses
from physassay.gold.checks.rounding import as_asked
from physassay.models import accounting
from physassay.models.protocols import NO_TOOLS, level_of
from physassay.records import Attempt, Evidence
from physassay.scoring.answer_key import AnswerKey, Item
from physassay.values.tree import NO_GOLD, Tree

_FREE = replace(accounting.usage([], None), seconds=None)


def _replies(part: Part, evidence: Evidence, runs: int) -> dict[str, list[str]]:
    """What each control says in turn. A fixed problem has only those that it has a value for."""
    found: dict[str, list[Tree]] = {}
    if evidence.check:
        found["control/check"] = [as_asked(evidence.check, *part.tolerances())]
    if UNSHIFTED in evidence.traps:
        found["control/unshifted"] = [evidence.traps[UNSHIFTED]]
    if evidence.gold != NO_GOLD and not (part.template and part.tests):
        found["control/guess"] = list(guesses(part, evidence.gold).values())[:runs]
    return {name: [parts.filled(part, v) for v in values] for name, values in found.items()}


def attempts(key: AnswerKey, runs: int, terse: bool) -> Iterator[Attempt]:
    """Every control's attempts, under every protocol. The terse one is left out unless wanted."""
    for _, group in itertools.groupby(key.items(), lambda pair: pair[0][:2]):
        items = [item for _, item in group if not item.family.problem.tasks]
        replies = [_replies(i.family.problem.parts[i.part], i.evidence, runs) for i in items]
        for protocol, run in itertools.product(PROTOCOLS, range(runs)):
            for item, said in zip(items, replies, strict=True):
                if protocol == "terse" and not (terse and item.family.terse):
                    continue
                if item.evidence.level == level_of(protocol):
                    for control, texts in said.items():
                        yield _attempt(control, item, protocol, run + 1, texts[run % len(texts)])


def _attempt(control: str, item: Item, protocol: str, run: int, reply: str) -> Attempt:
    place = item.family.id, item.variant.name, item.part
    return Attempt(control, NO_TOOLS, protocol, *place, run, reply=reply, usage=_FREE)

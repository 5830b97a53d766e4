"""The attempts of the built-in entries with known scores."""

import itertools
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from physassay.gold.checks import controls
from physassay.models import accounting
from physassay.models.protocols import NO_TOOLS
from physassay.records import PROTOCOLS, Attempt
from physassay.scoring.answer_key import Item

_FREE = replace(accounting.usage([], None), seconds=None)


def attempts(asked: Iterable[Item], runs: int, wordings: list[str]) -> Iterator[Attempt]:
    """Every control's attempts, under every built-in protocol and in these other wordings."""
    for _, group in itertools.groupby(asked, lambda item: (item.family.id, item.variant.name)):
        items = [item for item in group if not item.family.problem.tasks]
        replies = [
            controls.replies(i.family.problem.parts[i.part], i.evidence, runs) for i in items
        ]
        for protocol, run in itertools.product((*PROTOCOLS, *wordings), range(runs)):
            for item, said in zip(items, replies, strict=True):
                if item.is_asked_under(protocol):
                    for control, texts in said.items():
                        yield _attempt(control, item, protocol, run + 1, texts[run % len(texts)])


def _attempt(control: str, item: Item, protocol: str, run: int, reply: str) -> Attempt:
    place = item.family.id, item.variant.name, item.part
    return Attempt(control, NO_TOOLS, protocol, *place, run, reply=reply, usage=_FREE)

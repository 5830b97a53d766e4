"""The evidence for a part with items, from that for each item."""

from physassay.gold.checks import agreement
from physassay.records import Digits, Evidence
from physassay.values.tree import Tree


def _all(values: list[Tree | None]) -> Tree | None:
    return ["List", *values] if all(values) else None


def _fewest(found: list[Digits | None]) -> Digits | None:
    known = [digits for digits in found if digits is not None]
    return agreement.fewest(known) if len(known) == len(found) else None


def together(items: list[Evidence]) -> Evidence:
    """A trap that says nothing of an item has it right."""
    gold = ["List", *(item.gold for item in items)]
    traps = dict.fromkeys(name for item in items for name in item.traps)
    referees = {name: _all([i.referees.get(name) for i in items]) for name in items[0].referees}
    return Evidence(
        level=items[0].level,
        gold=gold,
        check=_all([item.check for item in items]),
        digits=_fewest([item.digits for item in items]),
        confirmed=_fewest([item.confirmed for item in items]),
        basis=items[0].basis,
        referees={name: value for name, value in referees.items() if value},
        alternatives=[],
        rounded=_all([item.rounded for item in items]),
        traps={name: ["List", *(i.traps.get(name, i.gold) for i in items)] for name in traps},
        accepted=gold,
        corrections=[],
        items=items,
    )

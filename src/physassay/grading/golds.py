"""Reads a gold that is typed as text: a number, a TeX formula or a choice's letter."""

from collections.abc import Mapping, Sequence
from typing import Any

from physassay.grading import choices
from physassay.grading.quantities import units_of
from physassay.grading.question import Kind
from physassay.grading.units import Convention, UnknownUnit, conversions
from physassay.notation import statements
from physassay.notation.number_syntax import parse_number, parse_quantity, without_units
from physassay.values.encode import encode
from physassay.values.tree import Tree, heads, is_finite


def read(given: Any, kind: Kind, declared: Sequence[str]) -> Tree:
    """Raises ValueError with the cause. A number keeps its unit."""
    if kind == "formula":
        return statements.parse(str(given), declared)
    if kind == "choice":
        if not (found := choices.letters(str(given))):
            raise ValueError("the gold is not the letter of a choice")
        return found
    tree = parse_quantity(given) if isinstance(given, str) else encode(given)
    if not is_finite(number := without_units(tree)) or heads(number) & {"Object", "Str"}:
        raise ValueError("the gold is not a finite number or a list of them")
    return tree


def in_one_unit(
    gold: Tree, kind: Kind, unit: str, declared: tuple[Convention, ...]
) -> tuple[Tree, str]:
    """The number and the question's unit, which is the gold's own if the question names none."""
    if kind != "number" or not any(own := units_of(gold)):
        return gold, unit
    if not unit or len(own) > 1:
        return without_units(gold), ", ".join(own)
    try:
        ways = conversions(own[0], unit, declared)
    except UnknownUnit:
        ways = []
    if not ways or ways[0].rests_on:
        raise ValueError(f"the gold is in {own[0]}, which cannot be converted to {unit}")
    return ways[0](without_units(gold)), unit


def read_symbols(symbols: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Each symbol's domain, from its `above`, `below` and `assumptions`."""
    domains = {}
    for name, given in symbols.items():
        if unknown := (given or {}).keys() - {"above", "below", "assumptions"}:
            raise ValueError(f"the symbol {name} has the unknown key {min(unknown)}")
        words = {*(given or {}).get("assumptions", ())}
        ends = {k: parse_number(str(v)) for k, v in (given or {}).items() if k != "assumptions"}
        if "above" in ends and ends["above"][0] in ("Rational", "Float"):
            words |= set() if ends["above"][1].startswith("-") else {"positive"}
        domains[name] = {
            "assumptions": sorted(words | {"complex" if "complex" in words else "real"})
        }
        domains[name] |= ends
    return domains

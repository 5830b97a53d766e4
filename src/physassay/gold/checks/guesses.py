"""Answers that take no physics. A fair challenge fails them all."""

from physassay.corpus.schema import Part
from physassay.notation.number_syntax import parse_number
from physassay.values.tree import MINUS_ONE, ONE, Tree

COMMON = (
    *("0", "1", "-1", "1/2", "2", "pi", "-1/2", "-2", "3", "4", "10", "1/3", "2/3", "1/4", "3/4"),
    *("3/2", "-pi", "pi/2", "pi/4", "2*pi", "4*pi", "1/pi", "e", "1/e", "sqrt(2)", "ln(2)"),
)


def guesses(part: Part, gold: Tree) -> dict[str, Tree]:
    """Each common value in the gold's shape, and for an expression x and 1 − x too."""
    if part.kind == "choice":
        return {letter: ["Str", letter] for letter in "ABCD"}
    found = {text: _shaped(gold, parse_number(text), index) for index, text in enumerate(COMMON)}
    for name in part.symbols:
        found[name] = _shaped(gold, ["Symbol", name], 0)
        found[f"1 - {name}"] = _shaped(gold, ["Add", ONE, ["Mul", MINUS_ONE, ["Symbol", name]]], 1)
    return found


def _shaped(gold: Tree, value: Tree, index: int) -> Tree:
    if gold[0] in ("List", "Matrix", "Set"):
        return [gold[0], *(_shaped(item, value, index) for item in gold[1:])]
    if gold[0] == "Dict":
        return ["Dict", *(["List", key, _shaped(item, value, index)] for _, key, item in gold[1:])]
    if gold in (["Const", "True"], ["Const", "False"]):
        return ["Const", str(index % 2 == 0)]
    return ["Str", "No" if index % 2 else "Yes"] if gold[0] == "Str" else value

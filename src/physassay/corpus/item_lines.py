"""The lines in which a part's items are asked for. They go into prompts, and hold no value."""

import re
from collections.abc import Iterable, Sequence

from physassay.grading.question import ItemQuestion

_LETTER = r"(?:[A-Za-z]|\\[A-Za-z]+(?![A-Za-z]))"
_DRESSED = rf"(?:\\(?:math[a-z]+|vec|hat|bar|dot|ddot|tilde|boldsymbol)\{{{_LETTER}\}}|{_LETTER})"
_INDEX = r"(?:_(?:\w|\\[A-Za-z]+|\{[\w\s,+-]*\}|\{?\\(?:text|mathrm)\{[\w\s,.-]*\}\}?))"
_ARGUMENTS = rf"(?:\({_DRESSED}(?:,\s*{_DRESSED})*\))"
# One symbol alone, since a longer left-hand side, such as an equation's, is part of the answer.
_NAME = re.compile(
    rf"(?:\(\w+\)\s*)*\$?((?:\\Delta\s+)?{_DRESSED}'*{_INDEX}?'*{_ARGUMENTS}?)\s*(?:=|≈|\\approx\b)"
)


def tag(label: str) -> str:
    """`b(ii)` as a question prints it: (b)(ii)."""
    first, bracket, rest = label.partition("(")
    return f"({first}){bracket}{rest}"


def named(name: str, value: str) -> str:
    return f"{name} = {value}" if name else value


def lines(results: Iterable[tuple[str, str, str]]) -> str:
    """Takes the label, the name and the value, or the blank, of each item."""
    rows = (rf"{tag(label)} $\boxed{{{named(name, value)}}}$" for label, name, value in results)
    return "\n".join(["Final Answer:", *rows])


def of_key(items: Sequence[ItemQuestion]) -> str:
    """The template for a key's entries. One with no label of its own is numbered."""
    names = (_NAME.match(item.key) for item in items)
    return lines(
        (item.label or str(number), name[1] if name else "", "<your answer>")
        for number, (item, name) in enumerate(zip(items, names, strict=True), 1)
    )

"""Reads a whole formula."""

from collections.abc import Collection

from physassay.notation.resolve import read
from physassay.values.tree import Tree


def parse(text: str, declared: Collection[str] = ()) -> Tree:
    return read(text, {name: {} for name in declared})

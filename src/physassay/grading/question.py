"""All that the grader needs to know about one question."""

import functools
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Context, Decimal
from fractions import Fraction
from typing import Any, Literal, Union

from physassay.grading.units import Convention
from physassay.notation.number_syntax import parse_number
from physassay.values.exact import NotExact, exact
from physassay.values.tree import Tree, fraction

Kind = Literal["number", "expression", "function", "formula", "choice"]
Tolerance = Union[Fraction, list["Tolerance"]]  # noqa: UP007


@dataclass(frozen=True)
class Question:
    """Build one with `Grader.question`. Values are trees."""

    kind: Kind
    gold: Tree  # for a function, the list of its results on `tests`
    rtol: Tolerance = Fraction(0)
    atol: Tolerance = Fraction(0)
    alternatives: list[Tree] = field(default_factory=list)
    traps: dict[str, Tree] = field(default_factory=dict)
    unit: str = ""
    preamble: str = ""  # the template's imports and symbols, which the answer may rely on
    arguments: list[str] = field(default_factory=list)
    tests: list[list[Any]] | None = None
    domains: dict[str, dict[str, Any]] = field(default_factory=dict)
    comparison: str = ""  # the path of a file that defines compare(answer, gold, parameters)
    parameters: dict[str, Tree] = field(default_factory=dict)
    private: bool = field(default=False, repr=False)  # its comparison may print nothing
    # These are left out of the repr, which names the overlays that were released.
    conventions: tuple[Convention, ...] = field(default=(), repr=False)
    componentwise: bool = field(default=False, repr=False)  # of real and imaginary parts

    def __post_init__(self) -> None:
        for name in ("rtol", "atol"):
            tolerance = getattr(self, name)
            if isinstance(tolerance, list):
                # A function's tolerance describes one result, and applies to every test.
                if self.kind == "function" and not all(
                    _fits(tolerance, result) for result in self.gold[1:]
                ):
                    raise ValueError(f"{name} does not have the shape of the gold's results")
                if self.kind != "function" and not all(
                    _fits(tolerance, gold) for gold in (self.gold, *self.alternatives)
                ):
                    raise ValueError(f"{name} does not have the shape of the gold")

    def tolerances(self) -> tuple[Tolerance, Tolerance]:
        """rtol and atol in the shape of `gold`."""
        repeat = len(self.gold) - 1 if self.kind == "function" else 0
        rtol, atol = (
            list[Tolerance]([t] * repeat) if repeat and isinstance(t, list) else t
            for t in (self.rtol, self.atol)
        )
        return rtol, atol


def tolerance(value: Any) -> Tolerance:
    """Read a tolerance from a number, a string or nested lists of them, with no rounding."""
    if isinstance(value, list | tuple):
        return [tolerance(item) for item in value]
    return _from_text(str(value))


@functools.lru_cache(256)  # a file of cases has few distinct tolerances
def _from_text(text: str) -> Tolerance:
    return _read(parse_number(text))


def _read(tree: Tree) -> Tolerance:
    if tree[0] == "List":
        return [_read(item) for item in tree[1:]]
    try:
        real, imaginary = (fraction(tree), Fraction(0)) if tree[0] == "Float" else exact(tree)
    except NotExact:
        raise ValueError("a tolerance must be a decimal or a fraction") from None
    if real < 0 or imaginary:
        raise ValueError("a tolerance cannot be negative or complex")
    return real


def half_unit(gold: Tree, figures: int) -> Tolerance:
    """Half a unit in the last of so many significant figures, for each number of the gold."""
    if gold[0] in ("List", "Matrix"):
        return [half_unit(item, figures) for item in gold[1:]]
    try:
        size = max(map(abs, exact(gold)))
    except NotExact:
        raise ValueError(
            "significant_figures needs a gold that is a decimal or a fraction"
        ) from None
    if not size:
        return Fraction(0)
    leading = Context(1, ROUND_DOWN).divide(Decimal(size.numerator), Decimal(size.denominator))
    return Fraction(10) ** (leading.adjusted() - figures + 1) / 2


def _fits(tolerance: Tolerance, gold: Tree) -> bool:
    if not isinstance(tolerance, list):
        return True
    same = gold[0] in ("List", "Matrix", "Tuple", "Items") and len(gold) - 1 == len(tolerance)
    return same and all(map(_fits, tolerance, gold[1:]))

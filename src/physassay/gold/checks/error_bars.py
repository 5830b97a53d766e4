"""Two values, each with the error that its solver reports, set side by side number by number."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from physassay.grading import Question
from physassay.grading.algebra.closed_forms import approximated
from physassay.grading.question import Tolerance
from physassay.records import Solution
from physassay.values.exact import Gaussian
from physassay.values.render import brief, rounded
from physassay.values.tree import ZERO, Tree

_NESTED = ("List", "Matrix", "Dict")


class Measured(NamedTuple):
    value: Tree
    error: Tree | None = None  # one for all numbers, or one for each
    source: str = ""  # the program that gave it, as a message names it

    def __str__(self) -> str:
        error = f" ± {brief(rounded(self.error, 2), 200)}" if self.error else ""
        return brief(self.value, 600) + error


def reported(solution: Solution, quantity: str, source: str = "") -> Measured:
    return Measured(solution.values[quantity], solution.errors.get(quantity), source)


class Pair(NamedTuple):
    size: Decimal  # of the first
    gap: Decimal
    errors: tuple[Decimal, Decimal]
    tolerance: Decimal  # absolute

    @property
    def error(self) -> Decimal:
        """Of the gap."""
        return (self.errors[0] ** 2 + self.errors[1] ** 2).sqrt()


def decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


def _modulus(value: Gaussian) -> Decimal:
    return (decimal(value[0]) ** 2 + decimal(value[1]) ** 2).sqrt()


def _items(measured: Measured) -> list[Measured]:
    (head, *values), error = measured.value, measured.error or ZERO
    if error[0] not in _NESTED:
        return [Measured(value, error) for value in values]
    if head == "Dict" and error[0] != "Dict":
        raise ValueError
    return [Measured(*pair) for pair in zip(values, error[1:], strict=True)]


def _pairs(first: Measured, second: Measured, rtol: Tolerance, atol: Tolerance) -> Iterator[Pair]:
    if first.value[0] in _NESTED and second.value[0] in _NESTED:
        count = len(first.value) - 1
        rtols, atols = (t if isinstance(t, list) else [t] * count for t in (rtol, atol))
        for items in zip(_items(first), _items(second), rtols, atols, strict=True):
            yield from _pairs(*items)
        return
    one, other = approximated(first.value), approximated(second.value)
    if one is None and first.value == second.value:
        return  # a word in a mixed list
    errors = [approximated(measured.error or ZERO) for measured in (first, second)]
    if not (one and other and errors[0] and errors[1]):
        raise ValueError
    if isinstance(rtol, list) or isinstance(atol, list):
        raise ValueError
    size, gap = _modulus(one), _modulus((one[0] - other[0], one[1] - other[1]))
    tolerance = decimal(atol) + decimal(rtol) * size
    yield Pair(size, gap, (_modulus(errors[0]), _modulus(errors[1])), tolerance)


def pairs(question: Question, first: Measured, second: Measured) -> list[Pair]:
    """Empty unless both are numbers in one shape."""
    try:
        return list(_pairs(first, second, *question.tolerances()))
    except (ValueError, ArithmeticError):
        return []

"""What a form, such as a sum or a step, may ask of the evaluation that it is part of."""

import abc
from dataclasses import dataclass
from typing import Any

from flint import acb, arb, ctx

from physassay.grading.algebra.balls import Value, magnitude, total
from physassay.values.tree import Tree


@dataclass
class Scope(abc.ABC):
    variables: dict[str, acb]
    seed: str  # picks the stand-ins for undefined functions and operators
    # The most bits by which a term was seen to lie below its neighbours. Agreement to fewer bits
    # than that could be hiding the term.
    spread: int = 0
    terms: int = 0
    numerical: bool = False  # a quadrature or an extrapolation limits the accuracy
    unphysical: bool = False  # a root or a logarithm of a real number was not real
    guessed: bool = False  # an unknown function was given a stand-in

    @abc.abstractmethod
    def __call__(self, tree: Tree) -> Any:
        """The value of a tree here."""

    def add(self, terms: list[Value]) -> Value:
        sizes = [size for size in map(magnitude, terms) if size is not None]
        if sizes:
            self.spread = max(self.spread, max(sizes) - min(sizes))
        return total(terms)

    def vanishes(self, ball: arb) -> bool:
        """Whether a ball is zero but for rounding, as sin²x + cos²x − 1 is."""
        if ball.is_zero():
            return True
        narrow = ball.rad() < arb(2) ** -(ctx.prec // 2) and self.spread < ctx.prec // 2
        return bool(narrow and ball.contains(0))

    def tidy(self, z: Any) -> Any:
        """Put a number on the axis that it lies on, so that it has one side of a branch cut."""
        if isinstance(z, acb) and not z.imag.is_zero() and not z.contains(0):
            if self.vanishes(z.imag / abs(z)):
                return acb(z.real)
            if self.vanishes(z.real / abs(z)):
                return acb(0, z.imag)
        return z

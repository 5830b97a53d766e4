"""Forms whose value jumps or has a kink: conditions, cases, steps and rounding."""

from collections.abc import Callable
from typing import Any

from flint import acb, arb

from physassay.grading.algebra.balls import Undefined, Unresolved
from physassay.grading.algebra.scope import Scope
from physassay.values.tree import Tree

# The signs of (left − right) at which each relation holds.
INEQUALITIES = {
    "StrictLessThan": (-1,),
    "LessThan": (-1, 0),
    "GreaterThan": (0, 1),
    "StrictGreaterThan": (1,),
}
EQUALITIES = ("Equality", "Unequality", "KroneckerDelta")


def sign(at: Scope, z: acb) -> int:
    if not at.vanishes(z.imag):
        raise Unresolved if z.imag.contains(0) else Undefined
    if z.real > 0 or z.real < 0:
        return 1 if z.real > 0 else -1
    if at.vanishes(z.real):
        return 0
    raise Unresolved


def integer(at: Scope, z: acb) -> int:
    nearest = _floor(at, z.real + 0.5)
    if sign(at, z - nearest):
        raise Undefined
    return nearest


def _floor(at: Scope, x: arb) -> int:
    if not abs(x) < arb(2) ** 10_000:
        raise Unresolved
    below = x.floor().unique_fmpz()
    if below is None:
        below = x.unique_fmpz()
        if below is None or not at.vanishes(x - below):
            raise Unresolved
    return int(below)


def _rounded_down(at: Scope, z: acb) -> acb:
    return acb(_floor(at, z.real), _floor(at, z.imag))


def _equal(at: Scope, left: Tree, right: Tree) -> bool:
    difference = at.add([at(left), -at(right)])
    if difference.contains(0) and not at.vanishes(abs(difference)):
        raise Unresolved
    return bool(difference.contains(0))


def _inequality(signs: tuple[int, ...]) -> Callable[..., bool]:
    return lambda at, left, right: sign(at, at.add([at(left), -at(right)])) in signs


def _piecewise(at: Scope, *pieces: Tree) -> Any:
    for _, value, condition in pieces:
        if at(condition):
            return at(value)
    raise Undefined


def _extreme(direction: int) -> Callable[..., acb]:
    def extreme(at: Scope, *arguments: Tree) -> acb:
        best: acb = at(arguments[0])
        for value in map(at, arguments[1:]):
            best = value if sign(at, value - best) == direction else best
        return best

    return extreme


def _heaviside(at: Scope, argument: Tree, at_zero: Tree | None = None) -> Any:
    side = sign(at, at(argument))
    return acb(int(side > 0)) if side else at(at_zero) if at_zero else acb(0.5)


def _modulo(at: Scope, dividend: Tree, divisor: Tree) -> acb:
    p, q = at(dividend), at(divisor)
    if q.is_zero():
        raise Undefined
    return acb(p - q * _rounded_down(at, p / q))


FORMS: dict[str, Any] = {
    **{name: _inequality(signs) for name, signs in INEQUALITIES.items()},
    "Equality": _equal,
    "Unequality": lambda at, left, right: not _equal(at, left, right),
    "KroneckerDelta": lambda at, left, right, *_: acb(int(_equal(at, left, right))),
    "And": lambda at, *terms: all(map(at, terms)),
    "Or": lambda at, *terms: any(map(at, terms)),
    "Xor": lambda at, *terms: sum(map(at, terms)) % 2 == 1,
    "Not": lambda at, term: not at(term),
    "ITE": lambda at, condition, yes, no: at(yes if at(condition) else no),
    "Piecewise": _piecewise,
    "Max": _extreme(1),
    "Min": _extreme(-1),
    "Heaviside": _heaviside,
    "floor": lambda at, z: _rounded_down(at, at(z)),
    "ceiling": lambda at, z: -_rounded_down(at, -at(z)),
    "frac": lambda at, z: at(z) - _rounded_down(at, at(z)),
    "Mod": _modulo,
}

"""The exact path: rational functions as quotients of polynomials."""

import math
from collections.abc import Callable
from typing import Any

from flint import fmpq_mpoly_ctx

from physassay.grading.algebra.balls import literal
from physassay.values.tree import Tree

_MOST_WORK = 2_000_000  # products of terms in one multiplication
_MOST_BITS = 4_000_000


class NotRational(Exception):
    """The tree is not a rational function, or would take too long to expand."""


def ratio(tree: Tree, atom: Callable[[Tree], Any], one: Any) -> tuple[Any, Any]:
    """Numerator and denominator, with `atom` turning whatever is not arithmetic into one."""
    head = tree[0]
    if head in ("Add", "Mul"):
        top, bottom = one * int(head == "Mul"), one
        for p, q in (ratio(child, atom, one) for child in tree[1:]):
            if head == "Mul":
                top, bottom = _times(top, p), _times(bottom, q)
            elif q == bottom:
                top = top + p
            else:
                common = bottom.gcd(q)
                top = _times(top, q / common) + _times(p, bottom / common)
                bottom = _times(bottom, q / common)
        return top, bottom
    if head == "Pow" and tree[2][0] == "Rational" and "/" not in tree[2][1]:
        if len(tree[2][1]) > 7:
            raise NotRational
        n = int(tree[2][1])
        top, bottom = ratio(tree[1], atom, one)[:: -1 if n < 0 else 1]
        if bottom.is_zero():
            raise NotRational
        return _power(top, abs(n)), _power(bottom, abs(n))
    return atom(tree), one


def identical(gold: Tree, answer: Tree, names: list[str]) -> bool | None:
    """Whether two rational functions are the same, or None if this path does not apply."""
    ring = fmpq_mpoly_ctx.get(("x", max(1, len(names))), "lex")
    variables = dict(zip(names, ring.gens(), strict=False))

    def atom(tree: Tree) -> Any:
        if tree[0] == "Symbol":
            return variables[tree[1]]
        if tree[0] == "Rational":
            return ring.constant(literal(tree))
        raise NotRational

    try:
        (a, b), (c, d) = (ratio(tree, atom, ring.constant(1)) for tree in (gold, answer))
        return bool(_times(a, d) == _times(c, b))
    except NotRational:
        return None


def _times(p: Any, q: Any) -> Any:
    if len(p) * len(q) > _MOST_WORK:
        raise NotRational
    return p * q


def _power(p: Any, n: int) -> Any:
    if n > 1 and not p.is_zero():
        bits = max(c.height_bits() for c in p.coeffs())
        if hasattr(p, "degrees"):
            box = math.prod(n * int(degree) + 1 for degree in p.degrees())
            terms = min(box, math.comb(min(n, 1000) + len(p) - 1, len(p) - 1))
        else:
            terms = n * p.degree() + 1
        if n * bits * terms > _MOST_BITS:
            raise NotRational
    return p**n

"""Tempting wrong solutions."""

from fractions import Fraction
from itertools import pairwise
from typing import Any

from parity_crossings import closings, just_above
from reference import chern_numbers


def diophantine(p: int, q: int, **_: Any) -> dict[str, object]:
    """Solves r = q s + p σ with |σ| < q/2, which holds only until the first closing."""
    hall = [(r * pow(p, -1, q) + q // 2) % q - q // 2 for r in range(q + 1)]
    return {"chern_after": [above - below for below, above in pairwise(hall)]}


def missed_closing(p: int, q: int, ty: Fraction, closing: int, **_: Any) -> dict[str, object]:
    """Steps over one closing, as a coarse scan in t2 does, and so stops at the next."""
    flux = Fraction(p, q)
    t2 = just_above(closings(flux, float(ty)), closing + 1)
    return {"chern_after": chern_numbers(flux, t2, ty)}


def opposite_sign(gold: dict[str, Any], **_: Any) -> dict[str, object]:
    """Takes the Berry curvature with the other orientation."""
    return {"chern_after": [-c for c in gold["chern_after"]]}

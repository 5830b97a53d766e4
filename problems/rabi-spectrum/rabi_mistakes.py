"""The wrong Hamiltonians behind the traps. draw.py uses them to keep every trap wrong."""

from collections.abc import Sequence
from typing import NamedTuple

from parity_chain import Model, best_squeezing, crossings, splitting


class Answers(NamedTuple):
    """The three challenges. A value that does not exist is 0."""

    second_crossing: float
    best_coupling: float
    orderings: list[bool]


def mistaken(model: Model) -> dict[str, Model]:
    return {
        "half_splitting": model._replace(delta=model.delta / 2),
        "isotropic": model._replace(anisotropy=1),
        "stark_sign": model._replace(stark=-model.stark),
    }


def answers(model: Model, level: int, probes: Sequence[tuple[int, float]]) -> Answers:
    return Answers(
        [*crossings(model, level), 0, 0][1],
        best_squeezing(model) or 0,
        [splitting(model, n, g) < 0 for n, g in probes],
    )

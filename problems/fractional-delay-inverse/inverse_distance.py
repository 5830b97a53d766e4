"""The distance between two curves, as the eye sees it on the plot."""

from typing import Any, NamedTuple

import numpy as np
from inverse_grammar import Array
from scipy.spatial import KDTree

SPACING = 5e-4  # of the points that are measured along a curve
MAX_POINTS = 20_000  # which only a wildly oscillating curve reaches


class Window(NamedTuple):
    """The plotted axes."""

    t_max: float
    f_min: float
    f_max: float

    @classmethod
    def of(cls, parameters: dict[str, Any]) -> "Window":
        return cls(*(float(parameters[name]) for name in cls._fields))

    def scaled(self, curve: Array) -> Array:
        """Points (t, f) in the coordinates that make the window the unit square."""
        return np.asarray(
            (curve - np.array([0, self.f_min])) / np.array([self.t_max, self.f_max - self.f_min])
        )


def hausdorff(first: Array, second: Array) -> float:
    """The symmetric Hausdorff distance between two polygonal lines."""
    first, second = _filled(first), _filled(second)
    return max(_farthest(first, second), _farthest(second, first))


def _filled(line: Array) -> Array:
    """The same line, with points added so that no segment is long."""
    arc = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    at = np.union1d(arc, np.arange(0, arc[-1], max(SPACING, arc[-1] / MAX_POINTS)))
    return np.column_stack([np.interp(at, arc, coordinate) for coordinate in line.T])


def _farthest(points: Array, line: Array) -> float:
    """The largest distance from a point to the two segments at its nearest vertex."""
    nearest = KDTree(line, leafsize=64, compact_nodes=False).query(points)[1]
    offset = points - line[nearest]
    distances = []
    for side in (-1, 1):
        edge = line[(nearest + side).clip(0, len(line) - 1)] - line[nearest]
        along = (offset * edge).sum(axis=1) / (edge**2).sum(axis=1).clip(1e-300)
        distances.append(np.hypot(*(offset - along.clip(0, 1)[:, None] * edge).T))
    return float(np.minimum(*distances).max())

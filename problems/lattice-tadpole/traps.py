"""Tempting wrong solutions of the gap equation."""

from dataclasses import replace
from math import sqrt
from typing import Any

from reference import Lattice, quantities


def _lattice(p: dict[str, Any]) -> Lattice:
    antiperiodic = p["boundary"] == "antiperiodic"
    return Lattice(
        p["d"], float(p["xi"] ** 2), float(p["improvement"]), p["extent"], antiperiodic, 0.3
    )


def other_boundary(**p: Any) -> dict[str, float]:
    """Takes the modes of the other boundary condition, which reverses the sign of the gap."""
    lattice = _lattice(p)
    return quantities(replace(lattice, antiperiodic=not lattice.antiperiodic), 1)


def linear_anisotropy(**p: Any) -> dict[str, float]:
    """Weights the last direction by ξ and not ξ², which makes the slab thicker."""
    lattice = _lattice(p)
    return quantities(replace(lattice, xi2=sqrt(lattice.xi2)), 1)

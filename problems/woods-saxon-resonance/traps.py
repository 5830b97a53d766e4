"""Tempting wrong solutions."""

import math
from fractions import Fraction
from typing import Any

from reference import make_well
from scaled_poles import threshold, tune


def _width(p: dict[str, Fraction]) -> dict[str, object]:
    well, unit = make_well(p), float(p["kinetic"])
    tuned = tune(well, threshold(well, 14), float(p["target"]) / unit)
    assert tuned is not None, "the constraints keep the target under the barrier"
    return {"tuned_width": -2 * unit * tuned[1].value}


def half_width(gold: dict[str, Any], **p: Fraction) -> dict[str, object]:
    """Reports −Im E, which is Γ/2."""
    return {"tuned_width": float(gold["tuned_width"]) / 2}


def threshold_law(**p: Fraction) -> dict[str, object]:
    """Scales the width from close to threshold by Wigner's law, Γ ∝ E^(l + 1/2)."""
    low: Any = _width(p | {"target": p["target"] / 10})["tuned_width"]
    return {"tuned_width": low * math.pow(10, p["l"] + 0.5)}


def quarter_surface_term(**p: Fraction) -> dict[str, object]:
    """Writes the surface term as −W a df/dr, without the factor 4 that makes W its peak value."""
    return _width(p | {"surface": p["surface"] / 4})

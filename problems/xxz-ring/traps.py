"""Tempting wrong solutions."""

from typing import Any

import check
from reference import Chain


def _chain(p: dict[str, Any]) -> Chain:
    if p["boundary"] == "open":
        return Chain(p["sites"], 0, (float(p["h_first"]), float(p["h_last"])))
    return Chain(p["sites"], float(p["twist"]), ())


def first_order(**p: Any) -> dict[str, object]:
    """Takes the width to first order in Δ, which misses its saturation."""
    chain, step = _chain(p), 1e-6
    growth = chain.width(p["spin"], step).value / chain.width(p["spin"], 0).value - 1
    return {"critical_delta": float(p["ratio"] - 1) * step / growth}


def plain_ring(**p: Any) -> dict[str, object]:
    """Uses a periodic ring, as if a twist or the ends dropped out of a ratio of widths."""
    root = Chain(p["sites"], 0, ()).critical_delta(p["spin"], float(p["ratio"]))
    return {"critical_delta": root.value}


def neighbouring_plateau(**p: Any) -> dict[str, object]:
    """Counts the plateau at zero magnetisation as the first, and so takes the one below."""
    # This reaches S^z = 0 at large Δ, where an open chain has complex Bethe roots.
    values: dict[str, Any] = check.solve(**p | {"spin": p["spin"] - 1})
    return {"critical_delta": values["critical_delta"].value}

"""Tempting wrong solutions."""

from fractions import Fraction
from typing import Any

import reference


def exit_rate_fixed(gold: dict[str, Any], **_: Any) -> dict[str, object]:
    """Takes the partial derivative in α, and lets the current change."""
    return {"drift": gold["position_by_alpha"]}


def tuning_reversed(gold: dict[str, Any], **_: Any) -> dict[str, object]:
    """Drops the minus sign of dβ/dα = −(∂J/∂α)/(∂J/∂β)."""
    return {"drift": 2 * gold["position_by_alpha"] - gold["drift"]}


def one_way_reservoirs(**p: Any) -> dict[str, object]:
    """Uses the better-known solution with γ = δ = 0."""
    p["gamma"] = p["delta"] = Fraction(0)
    return {"drift": reference.solve(**p)["drift"]}

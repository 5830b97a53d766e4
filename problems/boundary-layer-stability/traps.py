"""Tempting wrong solutions. Each changes the flow or the disturbance, and finds the onset again."""

from dataclasses import replace
from typing import Any

import numpy as np
from os_onset import critical
from os_profiles import FREE_STREAM, channel, falkner_skan
from os_spectral import Flow


def _flow(p: dict[str, Any]) -> Flow:
    slip, field = float(p["slip"]), float(p["hartmann"])
    if p["flow"] == "blasius":
        return Flow("blasius", falkner_skan(slip, float(p["gradient"])), slip, 0)
    return Flow("poiseuille", channel(slip, field), slip, field)


def _onset(flow: Flow) -> dict[str, object]:
    return {"critical_reynolds": critical(flow).reynolds}


def slip_shortcut(**p: Any) -> dict[str, object]:
    """Keeps the textbook condition φ' = 0 on the disturbance.

    The boundary layer loses its slip too, since otherwise the error changes sign within the ranges.
    """
    if p["flow"] == "blasius":
        return _onset(_flow(p | {"slip": 0}))
    return _onset(replace(_flow(p), slip=0))


def profile_shortcut(**p: Any) -> dict[str, object]:
    """Drops the Lorentz force on the disturbance, or takes m for Hartree's β = 2m/(m + 1)."""
    if p["flow"] == "poiseuille":
        return _onset(replace(_flow(p), hartmann=0))
    return _onset(_flow(p | {"gradient": p["gradient"] / (2 - p["gradient"])}))


def integral_scale(gold: dict[str, Any], **p: Any) -> dict[str, object]:
    """Bases R on the displacement thickness, or on the bulk velocity of the channel."""
    x, weights = np.polynomial.legendre.leggauss(60)
    height = FREE_STREAM if p["flow"] == "blasius" else 1
    mean = weights @ _flow(p).profile(height * (x + 1) / 2)[0] / 2
    factor = height * (1 - mean) if p["flow"] == "blasius" else mean
    return {"critical_reynolds": float(factor) * float(gold["critical_reynolds"])}

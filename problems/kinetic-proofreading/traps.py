"""Tempting wrong functions for the largest randomness."""

from fractions import Fraction
from typing import Any

from reference import peak, with_rates


def _function(p: dict[str, Any]) -> dict[str, object]:
    return {"peak_function": lambda k, r, gamma: float(peak(with_rates(p, k, r, gamma)))}


def saturating_inhibitor(**p: Any) -> dict[str, object]:
    """Takes R to rise with a all the way, to the value 1 of an exponential distribution."""
    return {"peak_function": lambda k, r, gamma: 1.0}


def resets_to_start(**p: Any) -> dict[str, object]:
    """Sends every reset to state 0, as the usual proofreading chain does."""
    return _function(p | {"fallback": 0})


def inhibited_state_shielded(**p: Any) -> dict[str, object]:
    """Treats inhibition as a plain pause, which a reset cannot end."""
    return _function(p | {"inhibited_reset": Fraction(0)})

"""The best simpler equations. A variant is admitted only if both are graded wrong.

The fits start from the true delay and history, which makes them better and the admission stricter.
"""

from itertools import combinations
from typing import Any

import numpy as np
from inverse_distance import Window
from inverse_fit import Hint, best_fit


def _forms(*fillers: str) -> list[str]:
    """Every choice among 1, f and f², filled up to five terms. Shorter equations lie within."""
    return [
        " ".join([*local, *(fillers * 5)[: 5 - count]])
        for count in range(4)
        for local in combinations(("1", "f", "f^2"), count)
    ]


def _fit(forms: list[str], gold: dict[str, Any], p: dict[str, Any], **effort: int) -> Any:
    hint = Hint(float(p["tau"]), float(p["history"]))
    return best_fit(forms, np.array(gold["curve"], dtype=float), Window.of(p), hint, **effort)


def no_fractional_term(gold: dict[str, Any], effort: int = 1, **p: Any) -> dict[str, object]:
    """The best fit of integer order, with up to five delays."""
    return {"equation": _fit(_forms("delay"), gold, p, starts=4 * effort, rounds=14 + 4 * effort)}


def no_delay(gold: dict[str, Any], effort: int = 1, **p: Any) -> dict[str, object]:
    """The best fit without a delay, with up to five derivatives of both kinds."""
    forms = _forms("RL", "Caputo") + _forms("RL")
    return {"equation": _fit(forms, gold, p, starts=effort, rounds=6 + 4 * effort)}

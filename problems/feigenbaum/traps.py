"""Tempting wrong solutions."""

from fractions import Fraction
from math import log
from typing import Any

import reference
from fixed_point import Passage, continued


def quadratic_universality(period: int, target: Fraction, **_: Any) -> dict[str, object]:
    """Takes the constants of a quadratic maximum as universal for every z."""
    return dict(reference.constants(continued(2, period), 2, period, float(target)))


def variances_add(z: Fraction, period: int, target: Fraction) -> dict[str, object]:
    """Keeps the Gaussian eigenvalue κ(2)², and only takes its s-th root for the width."""
    values = reference.constants(continued(float(z), period), float(z), period, 0)
    return {"levy_index": 2 * log(values["noise_factor"]) / (target * log(values["delta"]))}


def no_rescaling(z: Fraction, period: int, target: Fraction) -> dict[str, object]:
    """Follows the width w_n itself, and forgets that the orbit shrinks by |α| at each level."""
    passage = Passage(continued(float(z), period), float(z), period)
    log_alpha = -log(-passage.scale)
    log_delta = log(reference.leading(passage)) + log_alpha
    return {"levy_index": reference.levy_index(passage, target * log_delta + log_alpha)}

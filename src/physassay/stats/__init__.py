"""Scores and their uncertainty. The family is the unit of evidence."""

from physassay.stats.paired import Difference, difference, families_needed, holm, sign_flip
from physassay.stats.scores import (
    Runs,
    Score,
    bounds,
    clopper_pearson,
    pass_all,
    pass_any,
    score,
    wilson,
)

__all__ = [
    "Difference",
    "Runs",
    "Score",
    "bounds",
    "clopper_pearson",
    "difference",
    "families_needed",
    "holm",
    "pass_all",
    "pass_any",
    "score",
    "sign_flip",
    "wilson",
]

"""Scores and their uncertainty. The family is the unit of evidence."""

from physassay.stats.scores import Score, score, wilson

__all__ = ["Score", "score", "wilson"]

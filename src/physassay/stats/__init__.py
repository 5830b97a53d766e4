"""Scores and their uncertainty. The family is the unit of evidence."""

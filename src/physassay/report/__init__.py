"""Grades the attempts of a run and writes its tables."""

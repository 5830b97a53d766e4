"""Runs a family's programs, each in a process of its own, and keeps their results."""

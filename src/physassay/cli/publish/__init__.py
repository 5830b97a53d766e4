"""Releasing a benchmark, and keeping its private side private."""

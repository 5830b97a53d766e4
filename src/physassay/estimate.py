"""What a solver returns when it knows its own error."""

from typing import Any, NamedTuple


class Estimate(NamedTuple):
    """A value with the solver's estimate of its absolute error (the largest, for a list)."""

    value: Any
    error: Any

"""The fractional delay equation by collocation in time, for the check solvers."""

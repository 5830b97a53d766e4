"""The fractional delay equation by Laplace inversion, for the reference solvers."""

"""H = p² + ax² + bx⁴ in the states of p² + ω²x², where x = (c + c†)/√(2ω)."""

from fractions import Fraction

import numpy as np

from physassay import DomainError, Estimate


def _levels(a: float, b: float, size: int) -> list[float]:
    omega = 1 + max(a, 0) ** 0.5 + 2 * b ** (1 / 3)
    # Four spare states make x⁴ exact in those that are kept.
    x = np.diag(np.sqrt(np.arange(1, size + 4) / (2 * omega)), 1)
    square = (x + x.T) @ (x + x.T)
    h = np.diag(omega * (2 * np.arange(size + 4) + 1)) + (a - omega**2) * square
    even, odd = np.linalg.eigvalsh((h + b * square @ square)[:size, :size])[:2]
    return [even, odd, odd - even]


def solve(quadratic: Fraction, quartic: Fraction) -> dict[str, Estimate]:
    if not quartic and quadratic <= 0:
        raise DomainError("the potential does not confine")
    coarse, fine = (_levels(float(quadratic), float(quartic), size) for size in (80, 120))
    named = zip(("even", "odd", "splitting"), fine, coarse, strict=True)
    return {name: Estimate(value, abs(value - rough)) for name, value, rough in named}

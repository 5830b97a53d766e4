"""The mode as an eigenvalue of a quadratic pencil, by Chebyshev collocation in x = 1/r.

Put ψ = u exp(iω ∫p dr*), where p² = 1 − b² x² f and b is the critical impact parameter of light.
The branch of p runs from +1 at infinity through 0 at the photon sphere to −1 at the horizon. The
exponential then holds both boundary conditions and the whole eikonal phase, so u is of order one
for every l. It obeys

    (x² f u')' − iω (2 p u' + p' u) + [ω² b² − l(l + 1) + (1 − s²) x f'] u = 0 ,

and a mode is a solution that is smooth at both ends.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import polynomial as poly
from numpy.typing import NDArray

from physassay import DomainError

Array = NDArray[np.complex128]
Pencil = tuple[Array, Array, Array]

# The ends of the path are turned by atan(BEND) into the sectors where the unwanted wave grows.
# On the real axis u has a divergent Taylor series at infinity, and at an extremal horizon, and
# l = 0 stalls near 7 digits.
BEND = 1.0


@dataclass(frozen=True)
class Field:
    """Everything but the charge."""

    spin: int
    l: int
    correction: float
    power: int


def _first_root(coefficients: NDArray[np.float64]) -> float:
    """The smallest positive root of a convex polynomial that falls from x = 0, or infinity.

    Newton's method rises monotonically to it, and stays backward stable at a double root.
    """
    slope, x = poly.polyder(coefficients), 0.0
    while (value := float(poly.polyval(x, coefficients))) > 2e-15:
        fall = -float(poly.polyval(x, slope))
        if fall <= 0:
            return np.inf
        x += value / fall
    return x


def metric(field: Field, charge2: float) -> NDArray[np.float64]:
    """The coefficients of f as a polynomial in x."""
    f = np.zeros(field.power + 1)
    f[:3], f[-1] = (1, -2, charge2), field.correction
    return f


def light_ring(f: NDArray[np.float64]) -> float:
    """The x of the outer photon sphere, where x² f is largest."""
    return _first_root(f * (np.arange(len(f)) / 2 + 1))


def extremal_charge2(field: Field) -> float:
    """The largest Q² with a horizon: the maximum over r of 2r − r² − a r^(2 − n)."""
    a, n, r = field.correction, field.power, 1.0
    for _ in range(60):
        r += (2 - 2 * r + (n - 2) * a * r ** (1 - n)) / (2 + (n - 2) * (n - 1) * a * r**-n)
    return 2 * r - r * r - a * r ** (2 - n)


@cache
def _path(size: int) -> tuple[Array, Array]:
    """An S-shaped path from 0 to 1, and the matrix that differentiates along it."""
    angle = np.pi * np.arange(size) / (2 * size - 2)
    t = np.sin(angle) ** 2
    weight = (-1.0) ** np.arange(size)
    weight[[0, -1]] /= 2
    gap = np.sin(angle[:, None] + angle) * np.sin(angle[:, None] - angle) + np.eye(size)
    d = weight / weight[:, None] / gap
    d -= np.diag(d.sum(axis=1))
    tangent = 1 - 1j * BEND * (1 - 6 * t + 6 * t * t)
    return t - 1j * BEND * t * (1 - t) * (1 - 2 * t), d / tangent[:, None]


def _pencil(field: Field, charge2: float, size: int) -> tuple[Pencil, float, float]:
    """The pencil in ν = ωb − (l + 1/2), a shift that cancels the terms in l² exactly; and b."""
    f = metric(field, charge2)
    horizon, ring = _first_root(f), light_ring(f)
    if horizon == np.inf:
        raise DomainError("f has no positive root: the singularity is naked")
    b = float(ring**2 * poly.polyval(ring, f)) ** -0.5
    path, d = _path(size)
    x, d = horizon * path, d / horizon
    g = poly.polydiv(np.r_[1, 0, -b * b * f], [1, -2 / ring, ring**-2])[0]
    root = np.sqrt(poly.polyval(x, g))
    p = (1 - x / ring) * root
    dp = (1 - x / ring) * poly.polyval(x, poly.polyder(g)) / (2 * root) - root / ring
    fx, xdf = poly.polyval(x, f), x * poly.polyval(x, poly.polyder(f))
    static = (x * x * fx)[:, None] * (d @ d) + (x * (2 * fx + xdf))[:, None] * d
    static += np.diag(0.25 + (1 - field.spin**2) * xdf)
    drift = -1j / b * (2 * p[:, None] * d + np.diag(dp))
    half, one = field.l + 0.5, np.eye(size, dtype=complex)
    return (static + half * drift, drift + 2 * half * one, one), half, b


def _least_damped(field: Field, charge2: float) -> complex:
    """ν of the fundamental, picked from the whole spectrum on a coarse grid."""
    (c0, c1, one), half, _ = _pencil(field, charge2, 22)
    spectrum = np.linalg.eigvals(np.block([[0 * one, one], [-c0, -c1]]))
    # The branch cut, and the overdamped modes of a nearly extremal horizon, lie on or to the left
    # of the imaginary axis of ω.
    oscillating = spectrum[(spectrum.real + half > 0.3) & (abs(spectrum) < 2)]
    return complex(oscillating[np.argmax(oscillating.imag)])


def frequency(field: Field, charge2: float, size: int) -> complex:
    """Mω, polished on `size` points by inverse iteration."""
    nu = _least_damped(field, charge2)
    (c0, c1, one), half, b = _pencil(field, charge2, size)
    u = np.ones(size, dtype=complex)
    for count in range(12):
        try:
            w = np.linalg.solve(c0 + nu * c1 + nu * nu * one, c1 @ u + 2 * nu * u)
        except np.linalg.LinAlgError:  # ν is already an eigenvalue to the last bit
            return complex(nu + half) / b
        step = 1 / w[size // 2]
        nu, u = nu - step, w * step
        # The first step only finds the eigenvector, however small it is.
        if count and abs(step) < 1e-9:
            return complex(nu + half) / b
    raise DomainError("the eigenvalue did not converge")

"""The mode as a zero of the Wronskian of two waves, carried along complex paths.

Both paths leave the photon sphere along a line of the tortoise coordinate that is turned by TURN.
The mode decays along each, so any solution carried back from far enough away becomes the mode,
and no expansion at the horizon is needed. That is why an extremal horizon is no special case.

In w = ln(r − r₊), with χ = dψ/dr* and z = r − r₊,

    dψ/dw = (z/f) χ ,    dχ/dw = (z/f) (V − ω²) ψ .

Each step is the exponential of the sixth-order Magnus series of this system.
"""

import cmath
from math import comb, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physassay import DomainError

Waves = NDArray[np.complex128]

TURN = cmath.exp(1.1j)  # must exceed |arg ω|, at most 0.77, and miss the image of r = 0 at 1.3
DECAY = 17  # e-folds of the mode along a path; the unwanted wave falls by twice as many
GAUSS = 0.5 + sqrt(0.15) * np.array([[-1], [0], [1]])


def _bisect(terms: dict[int, float], low: float, high: float) -> float:
    """Where Σ c r^−k turns positive."""
    for _ in range(60):
        middle = (low + high) / 2
        if sum(c * middle**-k for k, c in terms.items()) > 0:
            high = middle
        else:
            low = middle
    return high


class Hole:
    """The background and the potential, as functions of z = r − r₊."""

    def __init__(self, spin: int, l: int, q: float, a: float, n: int) -> None:
        self.spin, self.l, self.q, self.a, self.n = spin, l, q, a, n
        # r² f is convex, so the outer horizon lies between its minimum and r = 2.
        waist = _bisect({-1: 2, 0: -2, n - 1: (2 - n) * a}, 1, 2)
        self.spare = 2 * waist - waist**2 - q - a * waist ** (2 - n)  # Q²(extremal) − Q²
        if self.spare < -1e-15:
            raise DomainError("no horizon: f is positive at every radius")
        self.horizon = _bisect({0: 1, 1: -2, 2: q, n: a}, waist, 3)
        self.ring = _bisect({0: 2, 1: -6, 2: 4 * q, n: (n + 2) * a}, self.horizon, 4)
        # rⁿ f / z in powers of z, highest first, which keeps f accurate beside the horizon.
        self.reduced = [
            sum(
                c * comb(k, j) * self.horizon ** (k - j)
                for k, c in ((n, 1), (n - 1, -2), (n - 2, q))
            )
            for j in range(n, 0, -1)
        ]

    def at(self, z: Any) -> tuple[Any, Any]:
        """dr*/dw and V, for a number or an array."""
        x, total = 1 / (self.horizon + z), 0
        for c in self.reduced:
            total = total * z + c
        tail = x**self.n
        r_df = 2 * x - 2 * self.q * x * x - self.n * self.a * tail
        barrier = x * x * (self.l * (self.l + 1) + (1 - self.spin**2) * r_df)
        return 1 / (total * tail), z * total * tail * barrier

    def geodesic_estimate(self) -> complex:
        """ω from the frequency and Lyapunov exponent of the light ring; good to 15% at l = 0."""
        r, q, tail = self.ring, self.q, self.a * self.ring**-self.n
        f = 1 - 2 / r + q / r**2 + tail
        lyapunov = sqrt(1 - 2 * q / r**2 - (self.n + 2) * (self.n - 1) * tail / 2)
        return (
            sqrt(f) / r * complex(sqrt((self.l + 0.5) ** 2 - 2 * f * self.spin**2), -lyapunov / 2)
        )


def _route(hole: Hole, omega: complex, side: int) -> list[complex]:
    """Corners in w, from the light ring towards infinity (side = 1) or the horizon (−1).

    They need only follow the turned line roughly, since the solution is analytic.
    """
    corners, decay = [complex(cmath.log(hole.ring - hole.horizon))], 0.0
    # Below w = −40 the potential is lost in rounding, and the plane wave is exact.
    while decay < DECAY and corners[-1].real > -40:
        w = corners[-1]
        stretch, v = hole.at(cmath.exp(w))
        wavenumber = cmath.sqrt(omega**2 - v)
        # The steps lengthen as the mode decays, because their errors are damped too.
        length = (1 + decay / 3) / (5 / abs(stretch) + 2 * abs(wavenumber) + sqrt(hole.l) / 2)
        half = w + side * TURN * length / stretch / 2
        corners.append(w + side * TURN * length / hole.at(cmath.exp(half))[0])
        decay += abs((wavenumber * TURN).imag) * length
        if len(corners) > 2000:
            raise DomainError("the complex path reaches no boundary")
    return corners


def _bracket(u: Waves, v: Waves) -> Waves:
    """The commutator of traceless matrices [[a, b], [c, −a]], stored as (a, b, c)."""
    return np.array(
        [
            u[1] * v[2] - u[2] * v[1],
            2 * (u[0] * v[1] - u[1] * v[0]),
            2 * (u[2] * v[0] - u[0] * v[2]),
        ]
    )


class Leg:
    """One path, cut into `pieces` Magnus steps between corners and run towards the light ring."""

    def __init__(self, hole: Hole, omega: complex, side: int, pieces: int) -> None:
        corners = np.array(_route(hole, omega, side)[::-1])
        step = np.repeat(np.diff(corners) / pieces, pieces)
        start = np.repeat(corners[:-1], pieces) + step * (np.arange(len(step)) % pieces)
        stretch, self.v = hole.at(np.exp(start + GAUSS * step))
        self.length, self.side = stretch * step, side

    def slope(self, omega: complex) -> complex:
        """χ/ψ at the light ring."""
        system = np.array([0 * self.length, self.length, self.length * (self.v - omega**2)])
        left, mean, right = system[:, 0], system[:, 1], system[:, 2]
        tilt, bow = sqrt(15) / 3 * (right - left), 10 / 3 * (right - 2 * mean + left)
        first = _bracket(mean, tilt)
        second = _bracket(mean, 2 * bow + first) / -60
        a, b, c = mean + bow / 12 + _bracket(first - 20 * mean - bow, tilt + second) / 240
        # The exponential is proportional to 1 + Ω tanh(θ)/θ, and its scale cancels in χ/ψ.
        theta = np.sqrt(a * a + b * c)
        a, b, c = np.array([a, b, c]) * (np.tanh(theta) / theta)
        y = cmath.sqrt(self.v[0, 0] - omega**2)
        if (self.side * y * TURN).real > 0:
            y = -y
        for ai, bi, ci in zip(a.tolist(), b.tolist(), c.tolist(), strict=True):
            y = (ci + (1 - ai) * y) / (1 + ai + bi * y)
        return y


def shoot(hole: Hole, pieces: int, guess: complex | None = None) -> complex:
    """Mω, by the secant method on the mismatch of the two slopes."""
    estimate = hole.geodesic_estimate()
    old = guess or estimate
    outer, inner = (Leg(hole, old, side, pieces) for side in (1, -1))
    new, old_miss = old + 1e-4, outer.slope(old) - inner.slope(old)
    for _ in range(30):
        miss = outer.slope(new) - inner.slope(new)
        old, new, old_miss = new, new - miss * (new - old) / (miss - old_miss), miss
        # The first overtone is damped three times as fast, so it cannot pass the second test.
        if abs(new - old) < 1e-10 + 1e-15 * abs(new) and abs(new - estimate) < -estimate.imag / 2:
            return new
    raise DomainError("shooting did not settle on the fundamental mode")

"""The Wronskian of the regular and the outgoing solution, by fourth-order Magnus steps."""

import cmath
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physassay import DomainError

Values = NDArray[Any]


@dataclass(frozen=True)
class Nucleus:
    """The terms of u'' = (q − k²) u, each already multiplied by 2μ/ħ²."""

    l: int
    v0: float
    size: float
    skin: float
    peak: float
    coupling: float
    hump: float

    def shape(self, r: Values) -> Values:
        """The Fermi function."""
        if not self.skin:
            return np.asarray((r.real < self.size) + 0j)
        return np.asarray((1 - np.tanh((r - self.size) / (2 * self.skin))) / 2)

    def remainder(self, r: Values) -> Values:
        """q without the central well."""
        q = self.l * (self.l + 1) / (r * r)
        if self.skin:
            f, x = self.shape(r), r / self.skin
            q += f * (1 - f) * (4 * self.peak - self.coupling / (self.skin * r))
            q += self.hump * x * x * np.exp(-x)
        return np.asarray(q)

    def extras(self) -> float:
        """The size of the surface, spin–orbit and barrier terms."""
        if not self.skin:
            return 0
        return abs(self.peak) + abs(self.coupling / self.skin / self.size) / 4 + abs(self.hump) / 2


def hankel_slope(l: int, k: Any, r: complex) -> tuple[Any, Any]:
    """u'/u of the outgoing Riccati–Hankel function, and the phase of k^l u."""
    ratio, phase = 1j * k, np.exp(1j * np.real(k * r))
    for n in range(1, l + 1):
        raised = n / r - ratio
        ratio, phase = k * k / raised - n / r, phase * raised / abs(raised)
    return ratio, phase


class Track:
    """Steps from the origin out to the surface, and from far away in to it.

    The outer leg is real unless `tilt` is set. A broad pole needs the tilt, since its wave grows
    along the real axis about as fast as the potential falls.
    """

    def __init__(self, nucleus: Nucleus, k: float, tilt: float, split: int, wall: float = 0):
        self.nucleus, self.wall = nucleus, wall
        l, size, skin = nucleus.l, nucleus.size, nucleus.skin
        strength = abs(nucleus.v0) + nucleus.extras()
        match = min(size, 0.7 * wall) if wall else size
        # An error in the starting slope dies away as r^−(2l + 1).
        self.first = min(match, (l + 1) / math.sqrt(strength + k * k)) * 1e-14 ** (1 / (2 * l + 3))

        def leg(start: complex, direction: complex, length: float) -> list[complex]:
            done, points = 0.0, []
            while done < length:
                r = start + direction * done
                past = max(r.real - size, 0) / skin if skin else 0
                local = strength * math.exp(-past / (4 if nucleus.hump else 2))
                rate = math.sqrt(local + k * k) + (l + 1) / abs(r)
                rate += 1 / (skin + abs(r - size) / 4) if skin else 0
                done = min(done + 0.8 / rate, length)
                points.append(start + direction * done)
                if len(points) > 3000:
                    raise DomainError("the well holds too many wavelengths to shoot across")
            return points

        inner = [self.first, *leg(self.first, 1, match - self.first)]
        tail = skin * (42 if nucleus.hump else 34) * (1 if split > 1 else 0.6)
        if wall:
            outer = leg(match, 1, min(size, wall) - match) + leg(size, 1, wall - size)
        elif tilt:
            # An early bend limits the growth of rounding errors. The hump must be passed first.
            bend = skin * (5 if nucleus.hump else 0.2)
            outer = leg(size, 1, bend) + leg(
                size + bend, cmath.exp(1j * tilt), tail / math.cos(tilt)
            )
        else:
            outer = leg(size, 1, tail * 1.25)
        self.last = [match, *outer][-1]
        self.legs = [self._sample(points, split) for points in (inner, [*outer[::-1], match])]

    def _sample(self, points: list[complex], split: int) -> tuple[Values, Values, Values]:
        """Step lengths, and the two parts of q at each step's Gauss points."""
        ends = np.array(points, complex)
        h = np.repeat(np.diff(ends) / split, split)
        middles = np.repeat(ends[:-1], split) + h * np.tile(np.arange(split) + 0.5, len(ends) - 1)
        r = middles + np.outer([-1, 1], h) / math.sqrt(12)
        return h, self.nucleus.shape(r), self.nucleus.remainder(r)

    def _steps(self, side: int, energy: Any, v0: Any) -> Any:
        """The entries of each step's matrix: lists of numbers, or of arrays for many trials."""
        many = np.ndim(energy) or np.ndim(v0)
        h, shape, rest = (x[..., None] if many else x for x in self.legs[side])
        early, late = rest - v0 * shape
        mean, skew = (early + late) / 2 - energy, h * h * (early - late) / math.sqrt(48)
        z = skew * skew + h * h * mean
        # Series for cosh √z and sinh √z / √z, which keep a tiny imaginary part accurate.
        even = odd = 1 + 0 * z
        for n in range(3 if many else 7, 0, -1):
            even, odd = (
                1 + even * z * (0.5 / (n * (2 * n - 1))),
                1 + odd * z * (0.5 / (n * (2 * n + 1))),
            )
        entries = (even + odd * skew, odd * h, odd * h * mean, even - odd * skew)
        return zip(*(x if many else x.tolist() for x in entries), strict=True)

    def wronskian(self, energy: Any, v0: Any) -> tuple[Any, Any]:
        """The Wronskian over the outer solution at the surface, and the phase of that solution.

        The outer solution is carried as u'/u. Under a barrier this is nearly real, and its small
        imaginary part, which sets the width, is never the difference of large numbers.
        """
        u, du = 1e-100 * self.first, 1e-100 * (self.nucleus.l + 1.0)
        for a, b, c, d in self._steps(0, energy, v0):
            u, du = a * u + b * du, c * u + d * du
        if self.wall:
            slope, phase = -1e30, 1.0
        else:
            slope, phase = hankel_slope(self.nucleus.l, energy**0.5, self.last)
        for a, b, c, d in self._steps(1, energy, v0):
            gain = a + b * slope
            slope, phase = (c + d * slope) / gain, phase * gain / abs(gain)
        return du - slope * u, phase

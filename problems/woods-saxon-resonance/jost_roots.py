"""Zeros of the Jost function: located by winding numbers, and extrapolated in the step length."""

import cmath
import math
from collections.abc import Callable
from functools import partial

import numpy as np
from jost_shooting import Nucleus, Track
from numpy.typing import NDArray

from physassay import DomainError

TILT = math.pi / 3
Axis = NDArray[np.float64]


class Lost(DomainError):
    """Newton's method left the neighbourhood of its starting value."""


def track_for(nucleus: Nucleus, energy: complex, split: int) -> Track:
    """The real axis if the wave grows slowly enough along it, and a tilted tail otherwise."""
    k = cmath.sqrt(energy)
    return Track(nucleus, abs(k), TILT * (-k.imag * nucleus.skin > 0.05), split)


def newton(function: Callable[[complex], complex], x: complex, reach: float) -> complex:
    """A zero near x, with each of its real and imaginary parts converged."""
    start, good = x, 0
    for _ in range(25):
        # A real offset keeps the imaginary part of the derivative as small as it truly is.
        offset, value = 1e-6 * abs(x) + 1e-10, function(x)
        step = value * offset / (function(x + offset) - value)
        x -= step
        if not abs(x - start) < reach:
            break
        good += abs(step) < 1e-7 * abs(x) and abs(step.imag) <= 1e-6 * abs(x.imag)
        if good == 2 or (abs(step) < 1e-9 * abs(x) and abs(step.imag) <= 1e-9 * abs(x.imag)):
            return x
    raise Lost("Newton's method found no zero of the Jost function")


def extrapolate(root: Callable[[int, complex], complex], x: complex) -> tuple[complex, complex]:
    """Romberg's limit of root(split, guess), and the errors of its real and imaginary parts."""
    row: list[complex] = []
    for split in (2, 4, 8, 16, 32):
        x = root(split, x)
        above, row = row, [x]
        for power, entry in enumerate(above, start=2):
            row.append(row[-1] + (row[-1] - entry) / (4**power - 1))
        if split < 8:
            continue
        best, change = row[-1], row[-1] - above[-1]
        limit = 3e-10 if split < 32 else 3e-8
        if abs(change.real) <= limit * abs(best) and abs(change.imag) <= limit * abs(best.imag):
            return best, complex(abs(change.real), abs(change.imag))
    raise DomainError("rounding hides the zero: it is too broad, or too close to threshold")


def winding_cells(track: Track, moduli: Axis, angles: Axis) -> list[list[int]]:
    """The cells of a polar grid in k round which the phase of the Jost function gains 2π."""
    k = np.outer(moduli, np.exp(1j * angles))
    batches = np.array_split(k.ravel(), 1 + k.size // 500)
    parts = [track.wronskian(batch * batch, track.nucleus.v0) for batch in batches]
    jost = np.concatenate([value / abs(value) * phase for value, phase in parts]).reshape(k.shape)
    outwards, around = np.angle(jost[1:] / jost[:-1]), np.angle(jost[:, 1:] / jost[:, :-1])
    winding = outwards[:, :-1] + around[1:] - outwards[:, 1:] - around[:-1]
    return list(np.argwhere(winding > math.pi).tolist())


def suspects(nucleus: Nucleus) -> list[complex]:
    """Rough energies of the zeros with −π/4 < arg k < 0."""
    size, l = nucleus.size, nucleus.l
    # The narrowest pole lies under the barrier, or within a few levels of its top.
    summit = (l + 0.5) ** 2 / size**2 + nucleus.extras() - min(nucleus.v0, 0)
    inside = math.sqrt(summit + max(nucleus.v0, 0))
    k_max = math.sqrt(summit + 16 * (inside + math.pi / size) / size)
    knee = 1 / size
    moduli = np.append(
        np.geomspace(0.04 * knee, knee, 10, endpoint=False),
        np.linspace(knee, k_max, math.ceil(2.5 * k_max * size)),
    )
    angles = np.linspace(-0.82, 0.06, 6 + math.ceil(0.6 * l + k_max * size))
    if len(moduli) * len(angles) > 20000:
        raise DomainError("the well holds too many levels to search")
    track = Track(nucleus, k_max, TILT, 1)
    found = []
    cells = winding_cells(track, moduli, angles)
    widths = [-(moduli[i] ** 2) * math.sin(2 * angles[j + 1]) for i, j in cells]
    narrow = math.inf
    for width, (i, j) in sorted(zip(widths, cells, strict=True)):
        if width > 3 * narrow + knee**2:
            break  # far broader than a zero that is certainly real
        # A zero near an edge can be counted in the next cell, so it is sought again with a margin.
        low, high = max(i - 1, 0), min(i + 2, len(moduli) - 1)
        radii = np.geomspace(moduli[low], moduli[high], 16)
        turns = angles[j] + (angles[1] - angles[0]) * np.linspace(-1, 2, 12)
        for m, n in winding_cells(track, radii, turns):
            found.append(cmath.rect(radii[m] * radii[m + 1], turns[n] + turns[n + 1]))
            if turns[n] > -0.2 and radii[m] > 0.1 * knee and -turns[n] * radii[m] * size < 1:
                narrow = min(narrow, abs(found[-1].imag))
    return [energy for energy in found if abs(energy) > 0.005 / size**2]


def near_threshold(nucleus: Nucleus) -> list[complex]:
    """A zero too close to k = 0 for the coarse search, from the slope of the Wronskian there."""
    limit = 0.01 / nucleus.size**2
    track = Track(nucleus, math.sqrt(limit), 0, 16)
    at_zero, at_limit = (track.wronskian(e + 0j, nucleus.v0)[0] for e in (1e-40, limit))
    energy = limit * (at_zero / (at_zero - at_limit)).real
    return [energy + 0j] if nucleus.l and 0 < energy < limit else []


def sharpest_zero(nucleus: Nucleus) -> tuple[complex, complex]:
    """The zero with Re E > 0 and the smallest |Im E|, and its errors."""

    def root(home: complex, reach: float, split: int, guess: complex) -> complex:
        # The path depends only on `home`, so that `split` alone changes the error.
        # Next to threshold a small shift is a large relative error, so the steps are shorter.
        track = track_for(nucleus, home, split * (4 if abs(home) * nucleus.size**2 < 0.01 else 1))
        return newton(lambda e: track.wronskian(e, nucleus.v0)[0], guess, reach * abs(home))

    def may_be_spurious(energy: complex) -> bool:
        """Whether the wave grows enough for the faint reflections from steps to make a zero."""
        return -cmath.sqrt(energy).imag * (nucleus.size + 2 * nucleus.skin) > 1.5

    zeros = []
    for energy in suspects(nucleus) + near_threshold(nucleus):
        try:
            zeros.append(root(energy, 1, 4, energy))
        except Lost:
            if energy.real > 0 and not may_be_spurious(energy):
                raise
    for energy in sorted((e for e in zeros if e.real > 0 > e.imag), key=lambda e: -e.imag):
        try:
            return extrapolate(partial(root, energy, 0.5), energy)
        except Lost:
            if not may_be_spurious(energy):
                raise
    raise DomainError("the Jost function has no zero with Re E > 0 in reach")

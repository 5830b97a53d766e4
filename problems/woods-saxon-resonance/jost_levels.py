"""Zeros of the Wronskian on real axes: the lowest level in a box, and the tuned depths."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from jost_roots import Lost, extrapolate, newton, track_for
from jost_shooting import Nucleus, Track, Values

# Stands for E = 0, where the Hankel function of an s wave would have no phase.
THRESHOLD = 1e-40 + 0j


def first_crossing(sample: Callable[[Values], tuple[Values, Values]], grid: Values) -> complex:
    """The first sign change of the Wronskian along a grid, narrowed down by a finer one."""
    for _ in range(2):
        value, phase = sample(grid)
        flips = np.flatnonzero(np.diff(np.sign((value * phase).real)))
        if not len(flips):
            raise Lost("the Wronskian does not change sign in the range searched")
        low, high = grid[max(flips[0] - 1, 0)], grid[flips[0] + 1]
        middle = (grid[flips[0]] + high) / 2
        grid = np.linspace(low, high, 60)
    return complex(middle)


def boxed_level(nucleus: Nucleus, wall: float) -> tuple[complex, complex]:
    """The lowest energy at which the regular solution vanishes at the wall."""
    depth, extras = nucleus.v0, nucleus.extras()
    r = np.linspace(0, wall, 2001)[1:] + 0j
    bottom = float((nucleus.remainder(r) - depth * nucleus.shape(r)).real.min())
    top = max(-depth, 0) + extras + ((nucleus.l + 4) * 1.5 / wall) ** 2
    k = math.sqrt(top - bottom)
    grid = bottom + np.linspace(0, k, 50 + math.ceil(3 * k * wall)) ** 2 + 0j
    scan = Track(nucleus, k, 0, 1, wall)

    def root(split: int, guess: complex) -> complex:
        track = Track(nucleus, k, 0, split, wall)
        return newton(lambda e: track.wronskian(e, depth)[0], guess, k * k)

    return extrapolate(root, first_crossing(lambda e: scan.wronskian(e, depth), grid))


def binding_depth(nucleus: Nucleus) -> tuple[complex, complex]:
    """The first depth above the given one at which the Jost function vanishes at k = 0."""
    reach = math.sqrt(max(nucleus.v0, 0) + nucleus.extras()) + (1.3 * nucleus.l + 6) / nucleus.size
    grid = np.linspace(nucleus.v0, reach**2, 80) + 0j
    scan = Track(nucleus, reach, 0, 2)
    guess = first_crossing(lambda v0: scan.wronskian(THRESHOLD, v0), grid)

    def root(split: int, start: complex) -> complex:
        track = Track(nucleus, math.sqrt(abs(guess - nucleus.v0)), 0, split)
        return newton(lambda v0: track.wronskian(THRESHOLD, v0)[0].real, start, reach**2)

    return extrapolate(root, guess)


def tuned(nucleus: Nucleus, binding: float, target: float) -> tuple[complex, complex]:
    """depth + i Im E at which the zero that leaves k = 0 has Re E = target, and the errors."""

    def root(home: complex, split: int, x: complex) -> complex:
        """Newton's method in the two real unknowns, at Re E = Re home."""
        track = track_for(nucleus, home, split)
        for _ in range(12):
            energy, depth = complex(home.real, x.imag), x.real
            value = track.wronskian(energy, depth)[0]
            by_energy = (track.wronskian(energy + 1e-6 * target, depth)[0] - value) / 1e-6 / target
            by_depth = (track.wronskian(energy, depth + 1e-7)[0] - value) / 1e-7
            miss, drift = value / by_energy, by_depth / by_energy
            deeper = -miss.real / drift.real
            step = complex(deeper, -(miss + drift * deeper).imag)
            x += step
            if drift.real <= 0 or abs(step) > 2 * target:
                break
            goal = 1e-7 if split > 1 else 1e-2
            if abs(step) < goal * target and abs(step.imag) < goal * abs(x.imag):
                return x
        raise Lost("the resonance does not reach the target energy")

    x, velocity = complex(binding), complex(-1.5 * target / 6)
    for stage in range(1, 7):
        guess = x + velocity
        found = root(complex(target * stage / 6, guess.imag), 1, guess)
        x, velocity = found, found - x
    return extrapolate(partial(root, complex(target, x.imag)), x)

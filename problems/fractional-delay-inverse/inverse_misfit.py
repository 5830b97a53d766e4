"""Residuals of trial curves against a target, and their derivatives, in the unit square.

The trials share the target's times. `f` is indexed by trial and time, and `slopes` also by unknown.
"""

from collections.abc import Callable

import numpy as np
from inverse_grammar import DELAY, Array, Equations

Misfit = Callable[[Array, Array], tuple[Array, Array]]


def with_corners(equations: Equations, times: Array, f: Array) -> Array:
    """A march's result, with the tip of each sharp turn moved to the nearest node.

    At a delay the slope jumps by c (f0 − h). A fit would otherwise hide a spike between two nodes.
    """
    jumps = (equations.kinds == DELAY) * equations.coefficients * (equations.f0 - equations.history)
    column, seen = np.arange(f.shape[1]), f.copy()
    for jump, delay in zip(jumps, equations.arguments, strict=True):
        j = (np.searchsorted(times, delay) - 1).clip(0, len(times) - 2)
        width = times[j + 1] - times[j]
        part = ((delay - times[j]) / width).clip(0, 1)
        before, after = f[j, column], f[j + 1, column]
        tip = before + part * (after - before) - jump * width * part * (1 - part)
        turns = (tip - before) * (tip - after) > 0
        seen[(j + (part > 0.5))[turns], column[turns]] = tip[turns]
    return seen


def vertical(target: Array, f: Array, slopes: Array) -> tuple[Array, Array]:
    """Vertical differences, projected on the target's normal unless it is nearly upright."""
    dx, dy = np.gradient(target, axis=0).T
    weight = (dx / np.hypot(dx, dy)).clip(0.05)
    weight[0] = 2  # where a curve ends, no sideways move makes up for a wrong height
    return weight * (f - target[:, 1]), weight[:, None] * slopes


def distances(target: Array, power: int, f: Array, slopes: Array) -> tuple[Array, Array]:
    """A power of the distance from each point of either curve to the other curve."""
    x, wanted = target[:, 0], np.broadcast_to(target[:, 1], f.shape)
    away, upward, _ = _nearest(x, f, wanted)
    back, downward, place = _nearest(x, wanted, f)
    trial, segment = np.arange(len(f))[:, None], place.astype(int).clip(max=len(x) - 2)
    along = (place - segment)[..., None]
    moved = (1 - along) * slopes[trial, segment] + along * slopes[trial, segment + 1]
    size = np.hstack([away, back])
    change = np.hstack([upward[..., None] * slopes, -downward[..., None] * moved])
    return size**power, power * size[..., None] ** (power - 1) * change


def _nearest(x: Array, points: Array, line: Array) -> tuple[Array, Array, Array]:
    """For each point: its distance to the line, the rate at which that grows as the point rises,
    and the fractional index of the nearest place on the line."""
    dx, dy = np.diff(x), np.diff(line)[:, None]
    u, v = x[:, None] - x[:-1], points[..., None] - line[:, None, :-1]
    along = ((u * dx + v * dy) / (dx**2 + dy**2)).clip(0, 1)
    u, v = u - along * dx, v - along * dy
    segment = (u * u + v * v).argmin(axis=2, keepdims=True)
    u, v, along = (np.take_along_axis(a, segment, axis=2)[..., 0] for a in (u, v, along))
    distance = np.hypot(u, v)
    return distance, v / distance.clip(1e-300), segment[..., 0] + along

"""Fits equations of given forms to a curve, from many starts at once.

1. Orders, delays and the history are drawn at random. Along the curve the integrated equation is
   then linear in the coefficients, and regression gives them.
2. The best starts of each form descend by Levenberg–Marquardt on the vertical misfit, reduced where
   the curve is steep.
3. The best of those descend on rising powers of the true distances between the two curves, which
   approach the Hausdorff distance.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from comparison import measure
from inverse_distance import Window
from inverse_grammar import (
    DELAY,
    MAX_COEFFICIENT,
    MAX_VALUE,
    NAMES,
    ONE,
    RIEMANN,
    SQUARE,
    Array,
    Equations,
    read,
    written,
)
from inverse_march import march
from inverse_misfit import Misfit, distances, vertical, with_corners
from numpy.typing import NDArray

Kinds = NDArray[np.int64]
ORDERS = np.linspace(0.05, 0.95, 19)
NUDGE = 1e-6


class Hint(NamedTuple):
    """Values to start from, known or guessed."""

    delay: float
    history: float


def resummed(kinds: Kinds, coefficients: Array, sign: int) -> Array:
    """Add the other terms linear in f to the first such term, or with sign −1 undo that.

    Good fits have large coefficients that nearly cancel, so their sum is the better unknown.
    """
    linear = (kinds != ONE) & (kinds != SQUARE)
    first = linear & (linear.cumsum(axis=0) == 1)
    return np.asarray(coefficients + sign * first * (coefficients * (linear & ~first)).sum(axis=0))


def unpacked(kinds: Kinds, x: Array) -> Equations:
    """Equations from unbounded unknowns: coefficients, then arguments, f0 and the history."""
    sizes, shapes = np.split(x[:-2].clip(-15, 15), 2)
    return Equations(
        kinds,
        resummed(kinds, np.sinh(sizes), -1).clip(-MAX_COEFFICIENT, MAX_COEFFICIENT),
        np.where(kinds == DELAY, np.exp(shapes), 1 / (1 + np.exp(-shapes))),
        x[-2].clip(-MAX_VALUE, MAX_VALUE),
        np.sinh(x[-1].clip(-14, 14)),
    )


def regressed(kinds: Kinds, curve: Array, hint: Hint, rng: np.random.Generator) -> Array:
    """A start for each column of kinds. Most take their last delay and history from the hint."""
    t, f = curve.T
    lag = (t[:, None] - t).clip(0)
    middle = (f[1:] + f[:-1]) / 2
    primitive, squares = (np.append(0, np.cumsum(np.diff(t) * middle**p)) for p in (1, 2))
    riemann = np.array([-np.diff(lag ** (1 - a)) @ middle / math.gamma(2 - a) for a in ORDERS])
    caputo = riemann - [f[0] * t ** (1 - a) / math.gamma(2 - a) for a in ORDERS]

    order = rng.integers(len(ORDERS), size=kinds.shape)
    # Many are short, since a ladder of short delays can mimic a power-law memory.
    delays = np.sort((kinds == DELAY) * t[-1] * rng.uniform(0.3, 0.95, kinds.shape) ** 6, axis=0)
    history = f.mean() + np.ptp(f) * rng.normal(0, 1.5, kinds.shape[1])
    hinted = rng.random(kinds.shape[1]) < 0.8
    delays[-1, hinted], history[hinted] = hint
    back = (t - delays[..., None]).clip(0)
    j = (np.searchsorted(t, back) - 1).clip(0)
    past = primitive[j] + (back - t[j]) * (f[j] + np.interp(back, t, f)) / 2
    delayed = history[:, None] * (t - back) + past
    options = [t, primitive, squares, riemann[order], caputo[order], delayed]
    columns = np.choose(kinds[..., None], options).transpose(1, 2, 0)
    coefficients = (np.linalg.pinv(columns, 1e-6) @ (f - f[0])).T
    shapes = np.log(np.where(kinds == DELAY, delays, ORDERS[order] / (1 - ORDERS[order])))
    f0 = np.full_like(history, f[0])
    return np.vstack(
        [np.arcsinh(resummed(kinds, coefficients, 1)), shapes, f0, np.arcsinh(history)]
    )


def descend(
    kinds: Kinds, x: Array, solve: Callable[[Kinds, Array], Array], misfit: Misfit, rounds: int
) -> tuple[Array, Array]:
    """Levenberg–Marquardt for every column together. Returns the unknowns and their costs."""
    size, count = x.shape
    free = np.vstack([kinds >= 0, kinds >= RIEMANN, np.ones(count, bool), (kinds == DELAY).any(0)])
    unknown, owner = np.nonzero(free)
    owners = np.append(np.arange(count), owner)

    def linearised(x: Array) -> tuple[Array, Array, Array]:
        trials = x[:, owners]
        trials[unknown, count + np.arange(len(owner))] += NUDGE
        f = solve(kinds[:, owners], trials)
        slopes = np.zeros((count, f.shape[1], size))
        slopes[owner, :, unknown] = (f[count:] - f[owner]) / NUDGE
        residuals, jacobian = misfit(f[:count], slopes)
        transposed = jacobian.transpose(0, 2, 1)
        return (residuals**2).sum(axis=1), transposed @ jacobian, transposed @ residuals[..., None]

    cost, normal, gradient = linearised(x)
    damping = np.full(count, 1e-3)
    for _ in range(rounds):
        ridge = damping * normal.trace(axis1=1, axis2=2) / size + 1e-200
        step = np.linalg.solve(normal + ridge[:, None, None] * np.eye(size), gradient)[..., 0].T
        trial = x - step / np.abs(step).max(axis=0).clip(1)
        found = linearised(trial)
        better = found[0] < cost
        x = np.where(better, trial, x)
        for kept, new in zip((cost, normal, gradient), found, strict=True):
            kept[better] = new[better]
        damping = (damping * np.where(better, 0.2, 6)).clip(1e-12, 1e3)
    return x, cost


def fitting_mesh(t_max: float, hint: Hint, density: int) -> Array:
    """Few times, which crowd at the target's cusp and corner, where a fit could hide its error."""
    grid = np.append(
        np.geomspace(2e-4, 0.12, 50 * density)[:-1], np.linspace(0.12, 1, 60 * density)
    )
    corner = hint.delay / t_max + np.sinh(np.arange(-2, 3.01, 0.25 / density)) / 250
    grid = grid[(grid < corner[0] - 1e-3) | (grid > corner[-1] + 1e-3)]
    return np.asarray(t_max * np.union1d([0, 1], np.append(grid, corner).clip(0, 1)))


def best_fit(
    forms: Sequence[str],
    curve: Array,
    window: Window,
    hint: Hint,
    starts: int = 4,
    rounds: int = 12,
    unseen: float = 0.0,
) -> dict[str, Any]:
    """The submission nearest to a curve. A form names five terms, with any delays last.

    For a time `unseen` after 0, and for as long around the corner, the curve is not known, and the
    fit is free. Such a curve was read off a plot, so its fit stays with least squares on more
    points, to average out the noise.
    """
    rng = np.random.default_rng(0)
    times = fitting_mesh(window.t_max, hint, density=3 if unseen else 1)
    points = np.column_stack([times, np.interp(times, *curve.T)])
    seen = (times == 0) | ((times >= unseen) & (np.abs(times - hint.delay) >= unseen / 2))
    target = window.scaled(points[seen])

    def solve(kinds: Kinds, x: Array) -> Array:
        equations = unpacked(kinds, x)
        f = with_corners(equations, times, march(equations, times, spacing=1.4))[seen].T
        return np.asarray(
            np.nan_to_num((f - window.f_min) / (window.f_max - window.f_min), nan=9).clip(-9, 9)
        )

    tries = 25 * starts
    kinds = np.array([[NAMES.index(name) for name in form.split()] for form in forms]).T
    kinds = kinds.repeat(tries, axis=1)
    x = regressed(kinds, points, hint, rng)
    costs = (np.abs(solve(kinds, x) - target[:, 1]) @ np.gradient(target[:, 0])).reshape(
        len(forms), tries
    )
    keep = (costs.argsort(axis=1)[:, :starts] + tries * np.arange(len(forms))[:, None]).ravel()

    finalists = []
    for power in (0, 0, 0) if unseen else (0, 0, 2, 5):
        misfit = partial(distances, target, power) if power else partial(vertical, target)
        kinds = kinds[:, keep]
        x, costs = descend(kinds, x[:, keep], solve, misfit, rounds)
        keep = costs.argsort()[: max(2, len(costs) // 3)]
        if power:
            finalists += [written(unpacked(kinds, x), column) for column in keep[:2]]
    if unseen:
        return written(unpacked(kinds, x), keep[0])
    return min(finalists, key=lambda answer: measure(read(answer), curve, window).distance)

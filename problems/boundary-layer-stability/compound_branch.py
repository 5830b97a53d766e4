"""Following the Tollmien–Schlichting root of the wall condition through R and α."""

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from compound_base import boundary_layer, duct
from compound_shooting import Layer, NoRoot, Shot

from physassay import Estimate

COARSE = 14
# A flow, R and α.
Station = tuple[Layer, float, float]


def landmark(layer: Layer) -> tuple[float, float, complex]:
    """An R and α at which the plain flow has one growing mode, and roughly its c."""
    return (580, 0.179, 0.365 + 0.008j) if layer.unbounded else (10000, 1, 0.238 + 0.004j)


def step_count(layer: Layer, reynolds: float, alpha: float, c: complex) -> int:
    """Enough steps to tell the roots apart: more as the critical layer leaves the wall."""
    distance = c.real * (alpha * reynolds / (0.1 if layer.unbounded else 4)) ** (1 / 3)
    r, a, _ = landmark(layer)
    stiffness = max(0, math.log(alpha * reynolds / (a * r)))
    return min(300, round(max(COARSE, 3 * distance) + 2.5 * stiffness))


def walk(
    path: Callable[[float], Station], c: complex, stride: float
) -> Iterator[tuple[float, complex]]:
    """(t, root) along a path from t = 0 to 1, which starts near c."""

    def root(t: float, log_c: complex) -> complex:
        """Takes and gives ln(c + iα/R), which is nearly linear along the path."""
        layer, r, a = path(t)
        guess = cmath.exp(log_c) - 1j * a / r
        c = Shot(layer, r, a, guess, step_count(layer, r, a, guess)).root(1e-3)
        return log_c + cmath.log((c + 1j * a / r) / cmath.exp(log_c))

    times, logs = [0.0], [root(0, cmath.log(c))]
    while times[-1] < 1:
        if stride < 1e-6 or len(times) > 200:
            raise NoRoot("the Tollmien–Schlichting root is lost, as in the continuous spectrum")
        t = min(times[-1] + stride, 1)
        # Extrapolate through the last three roots.
        known = np.array(times[-3:]) - t
        forecast = complex(np.linalg.solve(np.vander(known), logs[-3:])[-1])
        try:
            found = root(t, forecast)
        except NoRoot:
            found = forecast + 1
        surprise = abs(found - forecast)
        stride = (t - times[-1]) * min(2.5, max(0.3, (0.005 / (surprise + 1e-12)) ** (1 / 3)))
        if surprise < 0.012:
            times.append(t)
            logs.append(found)
            _, r, a = path(t)
            yield t, cmath.exp(found) - 1j * a / r


def from_landmark(layer: Layer, reynolds: float, alpha: float) -> complex:
    """Carry the root from the landmark, deforming the plain flow on the way."""
    plain, top = boundary_layer(0.0, 0.0) if layer.unbounded else duct(0, 0)
    r, a, c = landmark(layer)

    def path(t: float) -> Station:
        mixed = replace(
            layer,
            velocity=lambda y: t * layer.velocity(y) + (1 - t) * plain(y),
            top=max(top, layer.top),
            slip=t * layer.slip,
            hartmann=t * layer.hartmann,
        )
        return mixed, reynolds**t * r ** (1 - t), alpha**t * a ** (1 - t)

    length = math.hypot(math.log(reynolds / r), math.log(alpha / a))
    return list(walk(path, c, 0.04 / (1 + length)))[-1][1]


def track(layer: Layer, reynolds: float, alpha: float) -> complex:
    """The mode, to a few digits. Short waves at large R have two rival wall modes."""
    r, a, _ = landmark(layer)
    unstable = a * (r / reynolds) ** (0.23 if layer.unbounded else 0.14)
    if alpha <= unstable or reynolds < 2 * r:
        return from_landmark(layer, reynolds, alpha)
    # In uniform shear U'(0) y the least damped wall mode has c = (4.13 − 1.06i) × unit.
    unit = (float(layer.velocity(np.zeros(1))[1, 0]) ** 2 / (alpha * reynolds)) ** (1 / 3)
    airy = (4.13 - 1.06j) * unit - 1j * alpha / reynolds
    try:
        rival = Shot(layer, reynolds, alpha, airy, 2 * COARSE).root(1e-4)
    except NoRoot:
        rival = 0j
    has_rival = abs(rival - airy) < abs(airy) / 4
    c = from_landmark(layer, reynolds, unstable)
    ratio = alpha / unstable
    stride = 0.03 / math.log(ratio + 0.01)
    for t, root in walk(lambda t: (layer, reynolds, unstable * ratio**t), c, stride):
        c = root
        # Once damped more than the rival is there, the root does not recover.
        if has_rival and c.imag < -1.3 * unit * ratio ** ((1 - t) / 3):
            return rival
    return rival if has_rival and rival.imag > c.imag else c


def refine(layer: Layer, reynolds: float, alpha: float, c: complex) -> Estimate:
    """Shorten the steps until the root stays put."""
    roots = [c]
    first = max(44, 1.5 * step_count(layer, reynolds, alpha, c))
    for level in range(7):
        steps = round(first * 1.6**level)
        roots.append(Shot(layer, reynolds, alpha, roots[-1], steps).root(1e-7))
        # The order is at least 5 even where the system is stiff, so each error is below a tenth
        # of the one before.
        error = abs(roots[-1] - roots[-2]) / 8
        if len(roots) > 2 and error < 3e-11 * abs(c) and abs(roots[-1] / c - 1) < 0.01:
            return Estimate(roots[-1], error)
    raise NoRoot("the integration towards the wall does not converge at this R and α")

"""Neutral and critical points, by Newton's method on the spectral eigenvalue."""

import math
from dataclasses import dataclass

import numpy as np
from os_spectral import HOME, ROUGH, Flow, Unsettled, converged, eigenvalue, follow

from physassay import Estimate

SPACING = 2e-3


@dataclass(frozen=True)
class Point:
    """The mode at one R and α."""

    reynolds: float
    alpha: float
    c: complex

    def moved(self, flow: Flow, log_r: float, log_alpha: float, n: int = ROUGH) -> "Point":
        """The mode after these changes in ln R and ln α."""
        reynolds, alpha = self.reynolds * math.exp(log_r), self.alpha * math.exp(log_alpha)
        # The usual trend of c keeps the guess close.
        guess = self.c * math.exp(0.3 * log_alpha - 0.15 * log_r)
        return Point(reynolds, alpha, eigenvalue(flow, reynolds, alpha, guess, n, 1e-7))


def critical(flow: Flow) -> Point:
    """The nose of the neutral curve, where Im c and its derivative in α both vanish."""
    reynolds, alpha, _ = HOME[flow.kind]
    point = Point(reynolds, alpha, follow(flow, reynolds, alpha))
    for _ in range(30):
        left, right = (point.moved(flow, 0, s * SPACING).c.imag for s in (-1, 1))
        by_alpha = (right - left) / (2 * SPACING)
        bend = (right + left - 2 * point.c.imag) / SPACING**2
        # Climb to the ridge of Im c in α, then move R to where the ridge is at zero.
        across = float(np.clip(by_alpha / abs(bend), -0.15, 0.15))
        along = 0.0
        if abs(across) < 0.1:
            up_left, up_right = (point.moved(flow, SPACING, s * SPACING).c.imag for s in (-1, 1))
            by_r = (up_left + up_right - left - right) / (2 * SPACING)
            mixed = (up_right - up_left - right + left) / (2 * SPACING**2)
            if by_r <= 0:
                break
            along = float(np.clip(-(point.c.imag + by_alpha * across / 2) / by_r, -0.5, 0.5))
            across += mixed * along / abs(bend)
        point = point.moved(flow, along, across)
        if max(abs(along), abs(across)) < 1e-4:
            return point
    raise Unsettled("no critical point was found")


def neutral(flow: Flow, start: Point, alpha: float) -> Estimate:
    """The lowest neutral R at α, approached from the critical point."""
    distance = math.log(alpha / start.alpha)
    count = math.ceil(abs(distance) / 0.15)
    point = start
    for _ in range(count):
        point = point.moved(flow, 0, distance / count)
    # Im c is concave in ln R, so Newton's steps rise to the first zero without passing it.
    for _ in range(30):
        rate = (point.moved(flow, 1e-4, 0).c.imag - point.c.imag) / 1e-4
        if rate <= 0:
            break
        step = min(-point.c.imag / rate, 0.5)
        point = point.moved(flow, step, 0)
        if abs(step) < 1e-5:
            c, error = converged(flow, point.reynolds, point.alpha, point.c)
            last = -c.imag / rate
            # The slope is good to 1e-3, which limits the last step.
            uncertainty = error / rate + 1e-3 * abs(last)
            return Estimate(point.reynolds * math.exp(last), point.reynolds * uncertainty)
    raise Unsettled("no neutral point was found at this wavenumber")

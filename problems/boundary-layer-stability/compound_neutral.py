"""The neutral curve of the shooting solver, and its minimum."""

import math

import numpy as np
from compound_branch import COARSE, landmark, refine, track
from compound_shooting import Layer, NoRoot, Shot

from physassay import Estimate


class NeutralCurve:
    """ln R on the lower part of the neutral curve, as a function of ln α."""

    def __init__(self, layer: Layer) -> None:
        self.layer = layer
        reynolds, alpha, _ = landmark(layer)
        # Below the nose every wavenumber of a viscous instability has a neutral point.
        alpha *= 0.6 if layer.unbounded else 0.8
        self.x, self.y = math.log(alpha), math.log(reynolds)
        self.c = track(layer, reynolds, alpha)
        self.rate = math.nan

    def move(self, x: float, y: float, steps: int) -> float:
        """Go to (ln α, ln R) = (x, y) in short hops, and give Im c there."""
        hops = 1 + int(abs(x - self.x) / 0.15 + abs(y - self.y) / 0.5)
        dx, dy = (x - self.x) / hops, (y - self.y) / hops
        for _ in range(hops):
            self.x, self.y = self.x + dx, self.y + dy
            guess = self.c * math.exp(dx / 3 - dy / 7)
            shot = Shot(self.layer, math.exp(self.y), math.exp(self.x), guess, steps)
            self.c = shot.root(1e-4 if steps == COARSE else 1e-6)
        return self.c.imag

    def height(self, x: float, y: float, steps: int = COARSE) -> float:
        """The zero of Im c in ln R, by secants from y."""
        growth = self.move(x, y, steps)
        for _ in range(25):
            step = -0.05 if math.isnan(self.rate) else min(0.7, max(-0.7, -growth / self.rate))
            if abs(step) < (1e-4 if steps == COARSE else 1e-7):
                return self.y + step
            previous, growth = growth, self.move(x, self.y + step, steps)
            if abs(step) > 1e-4:  # a shorter secant would be mostly noise
                self.rate = (growth - previous) / step
            if self.rate <= 0:
                break
        raise NoRoot("the mode is not neutral at this wavenumber")

    def reynolds(self, x: float, y: float) -> Estimate:
        """The neutral R at ln α = x, with the error that a finer integration reveals."""
        y = self.height(x, y, 32)
        c, error = refine(self.layer, math.exp(y), math.exp(x), self.c)
        below, above = (self.move(x, y + offset, 32) for offset in (-1e-3, 1e-3))
        self.rate = (above - below) / 2e-3
        shift = c.imag / self.rate
        return Estimate(math.exp(y - shift), math.exp(y) * (error / self.rate + abs(shift) / 1e3))

    def nose(self) -> tuple[float, float]:
        """The minimum (ln α, ln R): walk downhill, then fit parabolas on shrinking stencils."""
        stride = 0.04 if self.layer.unbounded else 0.015
        xs = [self.x, self.x + stride]
        ys = [self.height(xs[0], self.y)]
        ys.append(self.height(xs[1], ys[0]))
        if ys[1] > ys[0]:
            xs, ys, stride = xs[::-1], ys[::-1], -stride
        while ys[-1] <= ys[-2]:
            if len(xs) > 25:
                raise NoRoot("the neutral curve has no nose in reach")
            # The curve turns back just past its nose, so the steps shrink with the slope.
            slope = (ys[-1] - ys[-2]) / (xs[-1] - xs[-2])
            step = stride * min(5, 1 + abs(slope))
            saved = self.x, self.y, self.c, self.rate
            try:
                ys.append(self.height(xs[-1] + step, ys[-1] + slope * step / 2))
                xs.append(xs[-1] + step)
            except NoRoot:
                if abs(stride) < 0.005:
                    raise
                self.x, self.y, self.c, self.rate = saved
                stride /= 2
        parabola = np.polynomial.Polynomial.fit(xs[-3:], ys[-3:], 2)
        for width, steps in ((stride / 8, 18), (stride / 40, 26)):
            xs = list(parabola.deriv().roots()[0] + width * np.arange(-1, 2))
            ys = [self.height(x, parabola(x), steps) for x in xs]
            parabola = np.polynomial.Polynomial.fit(xs, ys, 2)
        best = float(parabola.deriv().roots()[0])
        return best, float(parabola(best))

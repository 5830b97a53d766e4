"""A star as a stack of radial shells, each holding a Chebyshev series. Lengths are in √K.

In a shell the structure is the fixed point of two integral equations for the mass and for the
chemical potential μ = (ε + p)/ρ,

    m = m₀ + ∫ 4πr² ε dr ,    ln μ = ln μ₀ − ∫ Φ' dr ,    Φ' = (m + 4πr³p) / [r (r − 2m)] .

The tide obeys the linear equation, with E = 1/(1 − 2m/r),

    H'' + [2/r + E (2m/r² + 4πr (p − ε))] H'
        + [4πE (5ε + 9p + (ε + p) dε/dp) − l(l + 1) E/r² − 4Φ'²] H = 0 ,

which is one linear solve in each shell for the second derivative of u = H/r^l.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from physassay import DomainError

Values = NDArray[np.float64]
FOUR_PI = 4 * np.pi


class Grid:
    """Chebyshev points inside (0, 1), which keep clear of r = 0, and operators on them."""

    def __init__(self, size: int) -> None:
        x, unit = chebyshev.chebpts1(size), np.eye(size)
        self.t, self.unit = (x + 1) / 2, unit
        self.series = np.linalg.inv(chebyshev.chebvander(x, size - 1))
        primitive = chebyshev.chebint(unit, lbnd=-1) @ self.series / 2
        self.partial, self.total = chebyshev.chebvander(x, size) @ primitive, primitive.sum(axis=0)
        derivative = 2 * chebyshev.chebvander(x, size - 2) @ chebyshev.chebder(unit) @ self.series
        # ε ↦ t⁻³ ∫t²ε dt, without dividing a rounding error by t³.
        self.mean = np.linalg.inv(self.t[:, None] * derivative + 3 * unit)


grid_of = cache(Grid)


@dataclass(frozen=True)
class Phase:
    """Matter as a function of its level: ln μ, less the value at the phase's outer edge."""

    sound2: float = 0.0  # 0 stands for the polytrope
    energy: float = 0.0
    pressure: float = 0.0

    def state(self, level: Any) -> tuple[Any, Any, Any]:
        """p, ε and (ε + p) dε/dp. The polytrope continues smoothly to negative levels."""
        if not self.sound2:
            density = np.expm1(level) / 2
            return density**2, density * (1 + density), np.exp(2 * level) / 2
        c = self.sound2
        rise = (self.energy + self.pressure) * np.expm1(level * (1 + c) / c) / (1 + c)
        p, energy = self.pressure + c * rise, self.energy + rise
        return p, energy, (energy + p) / c


@dataclass(frozen=True)
class Shell:
    width: float
    r: Values
    mass: Values
    level: Values
    gravity: Values


class Star:
    """Grows outwards from the centre. `slopes` holds u'/u for each multipole."""

    def __init__(self, size: int, multipoles: tuple[int, ...]) -> None:
        self.grid, self.radius, self.mass = grid_of(size), 0.0, 0.0
        self.slopes = dict.fromkeys(multipoles, 0.0)

    def _relax(self, phase: Phase, top: float, width: float) -> Shell | None:
        grid = self.grid
        r, level = self.radius + width * grid.t, np.full(len(grid.t), top)
        area = FOUR_PI * r * r
        for _ in range(40):
            p, energy, _ = phase.state(level)
            if self.radius:
                mass = self.mass + width * (grid.partial @ (area * energy))
            else:
                mass = area * r * (grid.mean @ energy)
            gravity = (mass + area * r * p) / (r * (r - 2 * mass))
            previous, level = level, top - width * (grid.partial @ gravity)
            if abs(level - previous).max() < 2e-15 * top:
                return Shell(width, r, mass, level, gravity)
        return None

    def _next_shell(self, phase: Phase, top: float) -> tuple[Shell, bool]:
        """A shell narrow enough to be resolved, and whether it ends the phase."""
        p, energy, response = phase.state(top)
        width = (FOUR_PI * (response + 3 * (energy + p))) ** -0.5
        if self.radius:
            r, m = self.radius, self.mass
            gravity = (m + FOUR_PI * r**3 * p) / (r * (r - 2 * m))
            width = min(1.5 * width, 0.8 * r, 1.5 * top / gravity)
        else:
            width = min(width, (top / (np.pi * (energy / 3 + p))) ** 0.5)
        for _ in range(20):
            shell = self._relax(phase, top, width)
            if shell and self._resolved(shell.gravity):
                if top > width * (self.grid.total @ shell.gravity):
                    return shell, False
                if last := self._relax(phase, top, width * self._zero(shell)):
                    return last, True
            width *= 0.6
        raise DomainError("a shell of the star could not be resolved")

    def _resolved(self, values: Values) -> bool:
        size = abs(self.grid.series @ values)
        return bool(size[-2:].max() < max(0.25 ** len(size), 1e-14) * size[0])

    def _zero(self, shell: Shell) -> float:
        """The fraction of the shell's width at which the level vanishes."""
        series, order = self.grid.series @ shell.level, np.arange(len(shell.r))
        rate = self.grid.series @ shell.gravity * shell.width / 2
        x = 2 * float(np.interp(0, -shell.level, self.grid.t)) - 1
        for _ in range(5):
            basis = np.cos(order * np.arccos(min(x, 1.0)))
            x += float(series @ basis / (rate @ basis))
        return (x + 1) / 2

    def _carry_tide(self, l: int, phase: Phase, shell: Shell) -> float:
        grid, r, width, start = self.grid, shell.r, shell.width, self.slopes[l]
        p, energy, response = phase.state(shell.level)
        e = 1 / (1 - 2 * shell.mass / r)
        drag = e * (2 * shell.mass / r**2 + FOUR_PI * r * (p - energy))
        a = (2 * l + 2) / r + drag
        b = l * drag / r - 4 * shell.gravity**2
        b += e * (FOUR_PI * (5 * energy + 9 * p + response) - 2 * l * (l + 1) * shell.mass / r**3)
        once = width * grid.partial
        second = np.linalg.solve(
            grid.unit + a[:, None] * once + b[:, None] * (once @ once),
            -a * start - b * (1 + start * width * grid.t),
        )
        total = width * grid.total
        return float((start + total @ second) / (1 + total @ (start + once @ second)))

    def grow(self, phase: Phase, level: float) -> None:
        """Add shells until the level has fallen to 0."""
        done = level == 0
        while not done:
            with np.errstate(all="ignore"):  # a trial shell that is too wide may diverge
                shell, done = self._next_shell(phase, level)
            self.slopes = {l: self._carry_tide(l, phase, shell) for l in self.slopes}
            weights = shell.width * self.grid.total
            self.mass += float(weights @ (FOUR_PI * shell.r**2 * phase.state(shell.level)[1]))
            self.radius += shell.width
            level -= float(weights @ shell.gravity)

    def leave_core(self, drop: float, pressure: float) -> None:
        """ε falls by `drop` at fixed pressure, which puts a kink in H."""
        if self.radius:
            kink = (
                FOUR_PI * self.radius**2 * drop / (self.mass + FOUR_PI * self.radius**3 * pressure)
            )
            self.slopes = {l: slope - kink for l, slope in self.slopes.items()}

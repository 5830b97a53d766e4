"""One star, integrated in the log enthalpy h = ln[(ε + p)/ρ] in units with K = 1.

With z = r², v = m/r³, y = rH'/H and g = 1 − 2vz, the structure and the static tide obey

    d ln r/dh = −g / [z (v + 4πp)] ,    dv/d ln r = 4πε − 3v ,
    dy/d ln r = −y² + 4z² (v + 4πp)²/g²
                − {y [1 + 4πz (p − ε)] + 4πz [5ε + 9p + dε/dh] − l(l + 1)} / g .

The surface is h = 0 and the phase boundary is a fixed h, so neither has to be searched for.
Everything is analytic in the central enthalpy, which may be complex.
"""

import cmath
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log1p, pi

from physassay import DomainError

State = list[complex]
Matter = Callable[[complex], tuple[complex, complex, complex]]  # h ↦ p, ε, dε/dh

# The integration starts this fraction of a layer's depth below the centre. The leading term of
# the series there errs by its square.
OFFSET = 1e-8


def _expm1(x: complex) -> complex:
    return 2 * cmath.exp(x / 2) * cmath.sinh(x / 2)


def _polytrope(h: complex) -> tuple[complex, complex, complex]:
    rho = _expm1(h) / 2
    return rho * rho, rho + rho * rho, (1 + 2 * rho) ** 2 / 2


class Core:
    """The phase of constant sound speed. Its enthalpy is counted from the boundary."""

    def __init__(self, density: float, jump: float, sound2: float) -> None:
        self.edge, self.pressure, self.sound2 = log1p(2 * density), density**2, sound2
        self.gap = jump * (density + self.pressure)
        self.inertia = density + 2 * self.pressure + self.gap  # ε + p just inside

    def __call__(self, h: complex) -> tuple[complex, complex, complex]:
        growth = self.inertia * _expm1((1 + 1 / self.sound2) * h)
        p = self.pressure + growth / (1 + 1 / self.sound2)
        return p, self.inertia + growth - p, (self.inertia + growth) / self.sound2

    def kink(self, v: complex) -> complex:
        """The fall in y on leaving the core, from the delta function in dε/dh."""
        return 4 * pi * self.gap / (v + 4 * pi * self.pressure)


def _extrapolate(
    rate: Callable[[float, State], State], s: float, step: float, state: State, tolerance: float
) -> tuple[State, int] | None:
    """One Gragg–Bulirsch–Stoer step, with the depth of the table that it needed."""
    initial, above = rate(s, state), list[State]()
    for k in range(1, 9):
        d = step / (2 * k)
        back, here = state, [u + d * du for u, du in zip(state, initial, strict=True)]
        for i in range(1, 2 * k):
            change = rate(s + i * d, here)
            back, here = here, [u + 2 * d * du for u, du in zip(back, change, strict=True)]
        row = [here]
        for j, old in enumerate(above, 1):
            ratio = (k / (k - j)) ** 2 - 1
            row.append([u + (u - w) / ratio for u, w in zip(row[-1], old, strict=True)])
        scales = [abs(state[0]), abs(state[1])] + [1.0] * (len(state) - 2)
        if k > 2 and all(
            abs(u - w) < tolerance * scale
            for u, w, scale in zip(row[-1], row[-2], scales, strict=True)
        ):
            return row[-1], k
        above = row
    return None


def _cross_layer(
    matter: Matter, top: complex, state: State | None, orders: Sequence[int], tolerance: float
) -> State:
    """Carry (z, v, y…) from h = top to 0. Without a state, `top` is the centre."""
    if state is None:
        p, energy, _ = matter(top)
        state = [OFFSET * top / (2 * pi * (energy / 3 + p)), 4 * pi * energy / 3, *orders]
        top *= 1 - OFFSET
    # The variable is s, with h = top − width (eˢ − 1). The width is the distance in h to the
    # singular point r = 0, so the solution is as smooth near the centre as anywhere else.
    z, v = state[:2]
    width = (z * (v + 4 * pi * matter(top)[0]) / 2 / top).real
    end, width_h = log1p(1 / width), width * top

    def rate(s: float, u: State) -> State:
        depth = width_h * _expm1(s)
        p, energy, slope = matter(top - depth)
        z, v = u[0], u[1]
        g, pull = 1 - 2 * v * z, z * (v + 4 * pi * p)
        speed = (depth + width_h) * g / pull
        out = [2 * z * speed, (4 * pi * energy - 3 * v) * speed]
        for l, y in zip(orders, u[2:], strict=True):
            source = y + 4 * pi * z * (y * (p - energy) + 5 * energy + 9 * p + slope) - l * (l + 1)
            out.append((4 * (pull / g) ** 2 - y * y - source / g) * speed)
        return out

    s, step = 0.0, 1.0
    while s < end:
        step = min(step, end - s)
        result = _extrapolate(rate, s, step, state, tolerance)
        if result is None:
            step /= 2
            if step < 1e-6:
                raise DomainError("the integration of the star stalled")
        else:
            state, s = result[0], end if step == end - s else s + step
            step *= 1.4 if result[1] < 7 else 1 if result[1] == 7 else 0.8
    return state


@dataclass(frozen=True)
class Surface:
    mass: complex
    radius: complex
    y: list[float]


def integrate(h: complex, core: Core | None, orders: Sequence[int], tolerance: float) -> Surface:
    """The star whose centre lies at h in the core, or in the polytrope if there is no core."""
    state = None
    if core is not None:
        if h:
            z, v, *ys = _cross_layer(core, h, None, orders, tolerance)
            state = [z, v, *(y - core.kink(v) for y in ys)]
        h = core.edge
    z, v, *ys = _cross_layer(_polytrope, h, state, orders, tolerance)
    radius = cmath.sqrt(z)
    return Surface(v * z * radius, radius, [y.real for y in ys])

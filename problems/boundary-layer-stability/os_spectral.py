"""The Tollmien–Schlichting eigenvalue by Chebyshev collocation of φ and ω = φ'' − α²φ."""

import cmath
import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from os_profiles import FREE_STREAM, Profile, channel, falkner_skan, lobatto
from scipy.linalg import lu_factor, lu_solve

from physassay import DomainError, Estimate

# R, α and a rough c at which the mode is the only unstable one. They name the branch.
HOME = {"blasius": (580.0, 0.179, 0.36 + 0.01j), "poiseuille": (1e4, 1.0, 0.24 + 0.004j)}
ROUGH = 44
# The first zero of ∫Ai, which is c/wall_scale for a wall mode in uniform shear.
WALL_MODE = 4.13 - 1.06j
Place = tuple[float, float]


class Unsettled(DomainError):
    """An iteration found no discrete mode, or no root, near its starting value."""


class Sunk(Unsettled):
    """A branch fell below the viscous wall mode."""


@dataclass(frozen=True)
class Flow:
    """A base flow, with the slip length and Hartmann number that the disturbance feels."""

    kind: str
    profile: Profile
    slip: float
    hartmann: float

    def towards(self, share: float) -> "Flow":
        """The flow that lies this share of the way from the plain one to this one."""
        plain = falkner_skan(0.0, 0.0) if self.kind == "blasius" else channel(0.0, 0.0)

        def profile(y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            u, du, ddu = (1 - share) * np.array(plain(y)) + share * np.array(self.profile(y))
            return u, du, ddu

        return Flow(self.kind, profile, share * self.slip, share * self.hartmann)


def eigenvalue(
    flow: Flow, reynolds: float, alpha: float, c: complex, n: int = ROUGH, tolerance: float = 1e-6
) -> complex:
    """The eigenvalue next to c, by nonlinear inverse iteration on n + 1 points."""
    open_flow = flow.kind == "blasius"
    height = FREE_STREAM if open_flow else 1.0
    # Half of the points cover the wall layer and the critical layer, where U = c.
    shear = 0.33 if open_flow else 2
    viscous = (alpha * reynolds * shear) ** (-1 / 3)
    middle = max(10 * viscous, 1.3 * c.real / shear, math.sqrt(height * viscous) / 2)
    middle = min(middle, height * (0.16 if open_flow else 0.45))
    stretch = height / middle - 2
    x, d_dx = lobatto(n)
    y = height * x / (1 + stretch * (1 - x))
    d = ((1 + stretch * (1 - x)) ** 2 / (height * (1 + stretch)))[:, None] * d_dx
    speed, _, curvature = flow.profile(y)

    size, inertia, braking = n + 1, 1j * alpha * reynolds, flow.hartmann**2
    laplace = d @ d - alpha**2 * np.eye(size)
    fixed = np.zeros((2 * size, 2 * size), complex)
    fixed[:size, :size], fixed[:size, size:] = laplace, -np.eye(size)
    fixed[size:, :size] = np.diag(inertia * curvature - braking * alpha**2)
    fixed[size:, size:] = laplace - np.diag(inertia * speed + braking)
    fixed[[0, n, size, -1]] = 0
    fixed[0, 0] = 1
    fixed[size, :size], fixed[size, size] = d[0], -flow.slip
    fixed[n, :size], fixed[-1, size:] = d[-1], d[-1]
    if open_flow:
        fixed[n, n] += alpha
    # ω is of order φ/viscous², and balancing the two keeps rounding errors small at large R.
    column_scale = np.repeat([1, 1 + viscous**-2], size)
    row_scale = 1 / np.abs(fixed * column_scale).max(axis=1)
    inner = np.arange(size + 1, 2 * size - 1)

    mode = np.ones(2 * size, complex)
    gamma = 0j
    for sweep in range(9):
        matrix = fixed.copy()
        matrix[inner, inner] += inertia * c
        if open_flow:
            # Above the layer ω = e^(−γy), and φ is a sum of that and e^(−αy).
            gamma = cmath.sqrt(alpha**2 + inertia * (1 - c))
            matrix[n, -1] += 1 / (alpha + gamma)
            matrix[-1, -1] += gamma
        factors = lu_factor(row_scale[:, None] * matrix * column_scale, check_finite=False)
        # The first guess at the mode is arbitrary, so it is improved before c is moved.
        for _ in range(1 if sweep else 3):
            source = np.zeros_like(mode)
            source[inner] = inertia * mode[inner]
            if open_flow:
                source[[n, -1]] = mode[-1] * inertia / (2 * gamma)
                source[[n, -1]] *= [(alpha + gamma) ** -2, -1]
            image = column_scale * lu_solve(factors, row_scale * source, check_finite=False)
            step = complex(np.vdot(image, mode) / np.vdot(image, image))
            mode = image / np.linalg.norm(image)
        c -= step
        if abs(step) < tolerance * abs(c):
            return c
    raise Unsettled("the inverse iteration found no discrete mode")


def wall_scale(flow: Flow, reynolds: float, alpha: float) -> float:
    """The change in U across the viscous wall layer."""
    return float((flow.profile(np.zeros(1))[1][0] ** 2 / (alpha * reynolds)) ** (1 / 3))


def carry(
    flow: Flow, start: Place, end: Place, c: complex, deform: bool, floor: float = -math.inf
) -> complex:
    """Continue c along a line in ln R and ln α, while Im c/wall_scale stays above the floor.

    With `deform` the flow starts as the plain one.
    """
    (r0, a0), (r1, a1) = start, end
    # Taking out the uniform damping α/R leaves a c that is close to a power law.
    level = cmath.log(c + 1j * a0 / r0)
    span = deform + abs(math.log(r1 / r0)) + abs(math.log(a1 / a0)) + 1e-3
    done, stride, slope = 0.0, 0.03 / span, 0j
    for _ in range(400):
        t = min(1.0, done + stride)
        r, a = r0 * (r1 / r0) ** t, a0 * (a1 / a0) ** t
        guess = cmath.exp(level + slope * (t - done))
        here = flow.towards(t) if deform else flow
        scale = wall_scale(here, r, a)
        # The critical layer lies Re c/scale viscous lengths from the wall.
        points = round(20 + 4 * guess.real / scale + 4 * max(0, math.log(a * r / 1e3)))
        points = min(200, max(ROUGH, points))
        try:
            c = eigenvalue(here, r, a, guess - 1j * a / r, points, 1e-4)
            miss = cmath.log((c + 1j * a / r) / guess)
        except Unsettled:
            miss = 1
        if abs(miss) > 0.015:
            stride = (t - done) / 2
            if stride < 1e-5 / span:
                break
            continue
        # A branch below the wall mode cannot win, and soon cannot be resolved.
        if guess.imag < floor * scale:
            raise Sunk("the mode is too strongly damped to follow")
        if t == 1:
            return c
        level += slope * (t - done) + miss
        slope += miss / (t - done)
        done, stride = t, stride * min(2, math.sqrt(0.007 / (abs(miss) + 1e-9)))
    raise Unsettled("the Tollmien–Schlichting mode is lost, as it is in the continuous spectrum")


def follow(flow: Flow, reynolds: float, alpha: float) -> complex:
    """A rough c of the Tollmien–Schlichting mode."""
    r0, a0, c = HOME[flow.kind]
    c = eigenvalue(flow.towards(0), r0, a0, c)
    # This wavenumber stays inside the unstable band of the plain flow as R grows.
    band = a0 * (reynolds / r0) ** (-0.23 if flow.kind == "blasius" else -0.14)
    if reynolds < 2 * r0 or alpha <= band:
        return carry(flow, (r0, a0), (reynolds, alpha), c, deform=True)
    # Above the band the branch crosses the viscous wall mode, and the less damped one counts.
    modes = []
    with suppress(Unsettled):
        guess = WALL_MODE * wall_scale(flow, reynolds, alpha) - 1j * alpha / reynolds
        wall_mode = eigenvalue(flow, reynolds, alpha, guess, 76, 1e-4)
        if abs(wall_mode / guess - 1) < 0.25:
            modes.append(wall_mode)
    c = carry(flow, (r0, a0), (reynolds, band), c, deform=True)
    with suppress(Sunk):
        floor = -1.3 if modes else -math.inf
        modes.append(carry(flow, (reynolds, band), (reynolds, alpha), c, False, floor))
    return max(modes, key=lambda mode: mode.imag)


def converged(flow: Flow, reynolds: float, alpha: float, rough: complex) -> Estimate:
    """Add points until the eigenvalue stops moving."""
    c = rough
    least = 4 * c.real / wall_scale(flow, reynolds, alpha)
    for index, n in enumerate(n for n in (60, 76, 100, 140, 200, 280) if n > least):
        previous, c = c, eigenvalue(flow, reynolds, alpha, c, n, 1e-8)
        if index and abs(c - previous) < 1e-10 * abs(c) and abs(c - rough) < 0.01 * abs(c):
            return Estimate(c, abs(c - previous))
    raise Unsettled("the Chebyshev grid does not resolve the mode at this R and α")

"""Poles, bound levels and tuned depths from the complex-scaled Hamiltonian."""

import cmath
import math
from dataclasses import replace

import numpy as np
from scaled_elements import Hamiltonian, Well, bent_edges, real_edges

from physassay import DomainError, Estimate

# The continuum turns by twice this angle, which uncovers the whole quadrant Re E > 0.
ANGLE = math.radians(68)


def pole_near(well: Well, energy: complex, order: int) -> tuple[complex, complex]:
    """The pole next to `energy` and its derivative in the depth, on a contour made for it."""
    k = cmath.sqrt(energy)
    corner, angle = well.edge, ANGLE
    if abs(k.imag) < 0.1 * k.real:
        corner, angle = max(corner, (well.l + 1) / k.real), math.pi / 4
    length = (30 + well.l) / (abs(k) * math.sin(angle + cmath.phase(k)))
    edges = bent_edges(well, abs(k), corner, angle, length)
    return Hamiltonian(well, edges, order).eigenpair(energy)


def polished(well: Well, energy: complex) -> tuple[complex, complex] | None:
    """The pole and the errors of its two parts, or None if the eigenvalue belongs to the grid."""
    found = [energy]
    for order in (14, 18, 24, 32):
        found.append(pole_near(well, found[-1], order)[0])
        if (
            not abs(found[-1] - energy) < 0.05 * abs(energy) + 0.02 / well.radius**2
            or found[-1].real <= 0
        ):
            return None
        pole, change = found[-1], found[-1] - found[-2]
        if order > 14 and abs(change) < 2e-9 * abs(pole) and abs(change.imag / pole.imag) < 2e-9:
            break
    if abs(change) > 1e-4 * abs(pole):
        return None
    if abs(change) > 3e-8 * abs(pole) or abs(change.imag) > 3e-8 * abs(pole.imag):
        raise DomainError("rounding hides the pole: it is too broad, or too close to threshold")
    return pole, complex(abs(change.real), abs(change.imag))


def narrowest(well: Well) -> tuple[complex, complex]:
    """The pole nearest the real axis among those with Re E > 0, and its errors."""
    # Widths grow above the barrier, so a few level spacings beyond its top are enough.
    top = well.l * (well.l + 1) / well.radius**2 + well.bumps + max(-well.depth, 0)
    quantum = math.pi / well.radius
    ceiling = top + 5 * quantum * (math.sqrt(max(well.depth, 0) + top) + quantum)
    edges = bent_edges(well, math.sqrt(ceiling), well.edge, ANGLE, 150 * well.edge)
    if len(edges) > 90:
        raise DomainError("the well holds too many wavelengths for the grid")
    values = Hamiltonian(well, edges, 11).spectrum(0.1j * ceiling)
    # Next to threshold the rough grid cannot tell a resonance from a bound level, but the depth
    # that is missing for the next level to bind can.
    faint = 0.005 / well.radius**2
    values = values[(faint < abs(values)) & (abs(values) < ceiling) & (values.real > 0)]
    if well.l and (missing := threshold(well, 14) - well.depth) < 10 * faint:
        values = np.append(values, 0.6 * missing)
    poles: list[tuple[complex, complex]] = []
    for value in sorted(values, key=lambda e: abs(e.imag)):
        # The rough widths cannot order poles that are very narrow, or nearly tied.
        if poles and abs(value.imag) > 1.1 * abs(poles[0][0].imag) + 1e-5 * ceiling:
            break
        start = value.real if abs(value.imag) < 1e-4 * value.real else value
        pole = polished(well, complex(start))
        if pole and pole[0].imag < 0:
            poles.append(pole)
        elif abs(value.imag) < 0.1 * value.real and value.real < top + faint:
            raise DomainError("a narrow pole was seen but did not converge")
    if not poles:
        raise DomainError("no pole with Re E > 0 is near enough to the real axis to be resolved")
    return max(poles, key=lambda pole: pole[0].imag)


def ground_level(well: Well, wall: float) -> Estimate:
    """The lowest eigenvalue with u = 0 at the wall."""
    floor = -max(well.depth, 0) - 3 * well.bumps
    edges = real_edges(well, (well.l + 4) / wall, wall)
    rough = min(Hamiltonian(well, edges, 10).spectrum(floor).real)
    coarse, fine = (Hamiltonian(well, edges, n).eigenpair(rough)[0].real for n in (18, 24))
    if not abs(fine - coarse) < 1e-8 * abs(fine):
        raise DomainError("the lowest level did not converge")
    return Estimate(fine, abs(fine - coarse))


def threshold(well: Well, order: int) -> float:
    """The next depth at which a level has E = 0: an eigenvalue of H u = ΔV f u."""
    # For l ≥ 1 the tail r^−l makes the error of this distant wall smaller than rounding.
    edges = real_edges(well, 1e-12, well.edge * 10 ** (15 / (2 * well.l + 1)))
    h = Hamiltonian(well, edges, order)
    felt = np.flatnonzero(h.form.real > 1e-18 * h.mass.real)
    root = np.sqrt(h.form[felt])
    sources = np.zeros((len(h.form), len(felt)), complex)
    sources[felt, np.arange(len(felt))] = root
    kernel = root[:, None] * h.resolve(0, sources)[felt]
    return well.depth + 1 / float(np.linalg.eigvalsh(kernel.real)[-1])


def tune(well: Well, start: float, target: float) -> tuple[Estimate, Estimate] | None:
    """The depth at which the level that unbinds at `start` has Re E = target, and its Im E."""
    # A level has dE/dV between −1 and 0, and typically about −0.6.
    depth, energy = start - target / 30, complex(target / 50)
    # Each goal is approached by one Newton step, with dE/dV from the Hellmann–Feynman theorem.
    goals = [(share * target, 10) for share in (0.15, 0.35, 0.6, 0.8, 1, 1, 1)]
    results = []
    for goal, order in [*goals, (target, 16), (target, 16), (target, 22)]:
        guess = energy
        energy, slope = pole_near(replace(well, depth=depth), guess, order)
        if not (abs(energy - guess) < 0.3 * target and energy.real > 0 and slope.real < 0):
            return None
        step = (goal - energy.real) / slope.real
        depth, energy = depth + step, energy + step * slope
        results.append((depth, energy.imag))
    (old_depth, old_imag), (depth, imag) = results[-2:]
    if abs(imag - old_imag) > 1e-8 * abs(imag):
        return None
    return Estimate(depth, abs(depth - old_depth)), Estimate(imag, abs(imag - old_imag))

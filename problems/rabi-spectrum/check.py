"""Sinc collocation of the anisotropic Rabi–Stark model in position space.

Parity turns the spin into a reflection of the oscillator's coordinate; see mirror_grid.py. A
crossing is a sign change of the splitting, and the best squeezing is the minimum of a Chebyshev
interpolant of the variance. Every error is the change on a wider and finer grid.
"""

from fractions import Fraction
from itertools import pairwise

import numpy as np
from mirror_grid import Line
from numpy.polynomial import Chebyshev
from scipy.optimize import brentq

from physassay import DomainError, Estimate

Constants = tuple[float, float, float]  # Δ, λ and U


def converged_level(constants: Constants, g: float, parity: int, level: int) -> Estimate:
    history: list[float] = []
    for stretch in (1.1, 1.3, 1.7, 2.3, 3.2, 4.5, 6.5):
        history.append(Line(constants, level, g, stretch).energy(g, parity, level))
        change = float(np.ptp(history[-2:]))
        if len(history) > 1 and change <= 1e-11 * abs(history[-1]) + 1e-14 * (level + abs(g)):
            return Estimate(history[-1], change)
    raise DomainError("the level does not converge as the grid grows")


def even_is_lower(constants: Constants, probe: str) -> bool:
    try:
        index, coupling = probe.split(":")
        level, g = int(index), float(Fraction(coupling))
    except ValueError:
        raise DomainError(f"the probe {probe!r} is not of the form level:coupling") from None
    if level < 0:
        raise DomainError(f"the probe {probe!r} has a negative level")
    rough, fine = (Line(constants, level, g, s).even_minus_odd(g, level) for s in (0.8, 1.1))
    if abs(fine) < 100 * abs(fine - rough) + 1e-10:
        raise DomainError(f"the grid cannot tell the two levels of the probe {probe} apart")
    return fine < 0


def sign_changes(constants: Constants, level: int) -> list[Estimate]:
    """Up to two crossings in 0 < g < 2."""
    rough = Line(constants, level, 2, 0.6)  # enough for signs
    samples = ((g, rough.even_minus_odd(g, level)) for g in np.linspace(0, 2, 161))
    roots: list[Estimate] = []
    for (left, before), (right, after) in pairwise(samples):
        if len(roots) == 2 or (left == 0 and abs(before) < 1e-5):
            break
        if before * after < 0:
            # The bracket is widened a little, since the rough grid may misplace the root.
            ends = max(left - 2e-3, 0), right + 2e-3
            lines = [Line(constants, level, right, stretch) for stretch in (1.1, 1.4)]
            if any(np.prod([s.even_minus_odd(g, level) for g in ends]) >= 0 for s in lines):
                break
            first, second = (brentq(s.even_minus_odd, *ends, (level,), 1e-14) for s in lines)
            roots.append(Estimate(second, abs(second - first)))
    return roots


def least_variance(constants: Constants) -> Estimate | None:
    rough, couplings = Line(constants, 0, 2, 0.8), np.linspace(0, 2, 41)
    curve = np.array([rough.variance(g) for g in couplings])
    if not curve.min() < min(curve[0], curve[-1]) - 1e-4:  # also if a state was degenerate
        return None
    centre, places = couplings[curve.argmin()], []
    for stretch, degree in ((1.1, 12), (1.4, 16)):
        variance = np.vectorize(Line(constants, 0, centre + 0.06, stretch).variance)
        slope = Chebyshev.interpolate(variance, degree, (centre - 0.06, centre + 0.06)).deriv()
        if not slope(centre - 0.05) < 0 < slope(centre + 0.05):
            return None
        places.append(brentq(slope, centre - 0.05, centre + 0.05, xtol=1e-14))
    return Estimate(places[1], abs(places[1] - places[0]))


def solve(
    g: Fraction,
    delta: Fraction,
    parity: int,
    level: int,
    anisotropy: Fraction,
    stark: Fraction,
    probes: str,
) -> dict[str, object]:
    constants, coupling = (float(delta), float(anisotropy), float(stark)), float(g)
    results: dict[str, object] = {"energy": converged_level(constants, coupling, parity, level)}
    if probes != "none":
        results["orderings"] = [even_is_lower(constants, probe) for probe in probes.split(",")]
    if level > 10 or abs(g) > 4 or abs(delta) > 4 or abs(anisotropy) > 2 or abs(stark) > 0.5:
        return results  # the searches below are made for moderate parameters
    one, other = (Line(constants, 0, coupling, s).variance(coupling) for s in (1.2, 1.6))
    found = {
        "variance": Estimate(other, abs(other - one)),
        "best_coupling": least_variance(constants),
    }
    found |= zip(
        ("first_crossing", "second_crossing"), sign_changes(constants, level), strict=False
    )
    return results | {name: e for name, e in found.items() if e and e.error < 1e-8 * e.value}

"""The damped two-state mixing equation, propagated along the bore to all orders in g.

Lengths are in metres. With the axion's free phase taken out, the photon and axion amplitudes obey

    d/dz (A, a) = [[D(z), iM(z)], [iM(z), 0]] (A, a),     (A, a) = (0, 1) at z = 0,

where M = gB(z)/2ħc and D = i m_a²/2ωħc − n(z) (i m_γ²/2ωħc + Γ/2), and n is the density over its
calibration value at mid-length. P = |A(L)|². At constant density each section is one matrix
exponential, taken in ball arithmetic. Otherwise the state advances by its Taylor series. The best
pressure is among the stationary points of a Chebyshev interpolant of P over the whole range.
"""

from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from flint import acb, acb_mat, arb, ctx, fmpq
from numpy.polynomial import Chebyshev, chebyshev

from physassay import DomainError, Estimate

HBAR_C = 1 / Fraction(50677307, 10)  # eV m
EV2_PER_TESLA = Fraction(19535277, 100000)
REFERENCE_PRESSURE = 20  # mbar

# Each section's share of the length and of the nominal field, from the sunward end.
STRINGS = {
    "uniform": "1:1",
    "A": ".52:1 .08:0 .36:-.9 .04:0",
    "B": ".22:1 .05:0 .38:-.8 .07:0 .28:1",
    "C": ".30:.9 .20:-1 .06:0 .24:1 .14:-.7 .06:0",
}


def _ball(value: Fraction) -> Any:
    return arb(fmpq(value.numerator, value.denominator))


class Beamline:
    """The coefficients of the mixing equation, in 1/m."""

    def __init__(self, p: dict[str, Any]) -> None:
        mixing = p["g"] * Fraction("1e-9") * p["field"] * EV2_PER_TESLA / (2 * HBAR_C)
        self.length, self.gradient = p["length"], p["gradient"]
        self.axion = p["m_a"] ** 2 / (2 * p["omega"] * HBAR_C)
        self.plasma = p["m_gamma"] ** 2 / (2 * p["omega"] * HBAR_C)
        self.damping = p["absorption"] / 2
        self.converts = bool(mixing * self.length)
        pairs = (map(Fraction, entry.split(":")) for entry in STRINGS[p["coils"]].split())
        self.sections = [(share * self.length, level * mixing) for share, level in pairs]

    def exponentiate(self, density: int) -> Estimate | None:
        """P at a constant density. The precision rises until no cancellation matters."""
        for bits in (128, 512, 2048, 8192):
            with ctx.workprec(bits):
                loss, detuning = density * self.damping, self.axion - density * self.plasma
                diagonal, state = acb(_ball(-loss), _ball(detuning)), acb_mat([[0], [1]])
                for span, mixing in self.sections:
                    m = acb(0, _ball(mixing))
                    state = (acb_mat([[diagonal, m], [m, 0]]) * _ball(span)).exp() * state
                size = abs(state[0, 0])
                value = size * size
                if value.rel_accuracy_bits() > 70:
                    middle = Decimal(value.mid().str(20, radius=False))
                    return Estimate(middle, middle.scaleb(-19))
        return None

    def march(self, density: Any, radians: float) -> Any:
        """P for each mid-length density, in steps over which no phase exceeds `radians`."""
        gas = -complex(self.damping, self.plasma) * np.asarray(density, dtype=float)
        tilt = gas * float(self.gradient / self.length)  # dD/dz
        entry = 1j * float(self.axion) + gas * float(1 - self.gradient / 2)
        steepest = max(np.abs(entry).max(), np.abs(entry + tilt * float(self.length)).max())
        photon, axion, z = np.zeros_like(gas), np.ones_like(gas), 0.0
        for span, mixing in self.sections:
            turns = (steepest + abs(mixing) + np.sqrt(np.abs(tilt).max())) * float(span)
            if turns > 2e4:
                raise DomainError("with a gradient, a section may hold at most 2e4 radians")
            steps = 1 + int(turns / radians)
            h = float(span) / steps
            coupling, bend = 1j * float(mixing) * h, tilt * h * h
            for step in range(steps):
                local = (entry + tilt * (z + step * h)) * h
                before, u, v = 0 * photon, photon, axion
                for n in range(1, 31):
                    before, u, v = (
                        u,
                        (local * u + bend * before + coupling * v) / n,
                        coupling / n * u,
                    )
                    photon, axion = photon + u, axion + v
            z += float(span)
        return np.abs(photon) ** 2

    def conversion(self, density: int) -> Estimate | None:
        if not self.converts:
            return Estimate(0, 0)
        if not (density and self.gradient and (self.plasma or self.damping)):
            return self.exponentiate(density)
        first, second = (float(self.march(density, radians)) for radians in (3, 2))
        error = abs(first - second) + 1e-15 * second
        return Estimate(second, error) if second > 1e-290 and error < 1e-8 * second else None

    def tune(self, limit: float) -> dict[str, Estimate]:
        """The best pressure up to `limit` mbar, if there is one within the method's reach."""
        swing = limit / REFERENCE_PRESSURE * float((self.plasma + self.damping) * self.length)
        if not (self.converts and self.plasma and swing) or swing + self.axion * self.length > 800:
            return {}
        trials = []
        for spare, radians in ((40, 3.5), (52, 3)):
            degree = int(0.55 * swing) + spare
            mbar = limit * (1 + chebyshev.chebpts1(degree + 1)) / 2
            samples = self.march(mbar / REFERENCE_PRESSURE, radians)
            curve: Any = Chebyshev.fit(mbar, samples, degree, domain=[0, limit])
            slope = curve.deriv()
            # A complex root only adds a harmless candidate.
            places = np.append(np.clip(slope.roots().real, 0, limit), [0, limit])
            best = places[np.argmax(curve(places))]
            if 0 < best < limit:
                best -= slope(best) / slope.deriv()(best)  # the eigenvalues lose a few digits
            trials.append(np.array([best, curve(best)]))
        values, errors = trials[1], np.abs(trials[1] - trials[0]) + 1e-15 * trials[1]
        if values[1] < 1e-290 or np.any(errors > 1e-8 * values):
            return {}
        names = ("best_pressure", "best_probability")
        return {name: Estimate(values[i], errors[i]) for i, name in enumerate(names)}


def solve(**p: Any) -> dict[str, Estimate]:
    if p["omega"] <= p["m_a"] or p["omega"] <= p["m_gamma"]:
        raise DomainError("omega must exceed m_a and m_gamma, or the waves do not propagate")
    line = Beamline(p)
    filled, empty = line.conversion(1), line.conversion(0)
    if filled is None:
        raise DomainError("the photon amplitude is too small to be resolved to eight digits")
    vacuum = {} if empty is None else {"vacuum_probability": empty}
    return {"probability": filled, **vacuum, **line.tune(float(p["max_pressure"]))}

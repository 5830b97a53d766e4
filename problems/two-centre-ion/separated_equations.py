"""The two separated equations, for check.py.

Write ψ = ρ^m X(ξ) Y(η) times a harmonic of the directions across the axis, and let κ² = −2E,
p = κR/2, ν = (z1 + z2)/κ, b = R|z1 − z2| and μ = m + (D − 3)/2. With s = p(ξ − 1),

    (1 − η²) Y'' − 2(μ + 1) η Y' + [λ + bη − p²(1 − η²)] Y = 0,
    s(s + 2p) X'' + 2(μ + 1)(s + p) X' + [2ν(s + p) − s(s + 2p) − λ] X = 0.
"""

from math import atan2, hypot, pi, sqrt

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from physassay import DomainError


def separation_constant(p: float, b: float, mu: float, nodes: int, care: float) -> float:
    """The λ at which Y has this many nodes.

    The series Y = exp(−p(1 + η)) Σ c_n (1 + η)^n about the weaker nucleus has a three-term
    recurrence, and is regular at the other nucleus where its continued fraction vanishes. All
    partial numerators are positive, so Sturm's theorem counts and isolates those zeros.
    """
    if p > 1e6:
        raise DomainError("the distance is too large for the angular series")
    # The terms that describe the far nucleus peak near n = 4p.
    terms = 4 * p + nodes + care * (20 + sqrt((4 * p + sqrt(b)) * (60 + 8 * nodes) + 2 * b))
    n = np.arange(float(int(terms)))
    denominators = n * (n + 2 * mu + 1) + 2 * p * (2 * n + mu + 1) + b
    n = n[1:]
    numerators = 2 * n * (n + mu) * (b + 2 * p * (n + mu))
    (root,) = eigvalsh_tridiagonal(
        denominators, np.sqrt(numerators), "i", (nodes, nodes), False, 1e-16 * (1 + p)
    )
    return float(root)


class Radial:
    """Integrates the equation for X by Taylor series, and follows its Prüfer angle."""

    def __init__(self, p: float, nu: float, mu: float, constant: float, care: float) -> None:
        self.p, self.nu, self.mu, self.constant, self.care = p, nu, mu, constant, care

    def bracket(self, s: float) -> float:
        return 2 * self.nu * (s + self.p) - s * (s + 2 * self.p) - self.constant

    def stride(self, s: float) -> float:
        """Well inside the radius of convergence, and too short to hold two nodes."""
        size = abs(self.bracket(s)) + abs(self.nu - self.p - s) * s / 2
        return min(s / (3 + self.mu), 2 / sqrt(1 + size / (s * (s + 2 * self.p)))) / self.care

    def start(self) -> tuple[float, float, float]:
        """A point before the first node, and X and X' there from the Frobenius series."""
        p, q0, q1 = self.p, self.bracket(0), 2 * (self.nu - self.p)
        s = min(0.5, p / (2 + 2 * abs(q0) + 2 * sqrt(abs(q1) * p)))
        older, old, term, value, slope = 0.0, 0.0, 1.0, 1.0, 0.0
        for n in range(60):
            known = (n * (n + 2 * self.mu + 1) + q0) * term + q1 * s * old - s * s * older
            older, old, term = old, term, -s * known / (2 * p * (n + 1) * (n + self.mu + 1))
            value, slope = value + term, slope + (n + 1) * term
            if abs(term) + abs(old) + abs(older) < 1e-18:
                break
        return s, value, slope / s

    def advance(self, s: float, h: float, value: float, slope: float) -> tuple[float, float]:
        width, drift = s * (s + 2 * self.p), 2 * self.mu + 1
        r1, r2 = 2 * (s + self.p) * h / width, h * h / width
        q0, q1, q2 = self.bracket(s), 2 * (self.nu - self.p - s) * h, -h * h
        t0, t1, t2, t3 = 0.0, 0.0, value, slope * h
        value, moment = t2 + t3, t3
        small = 1e-18 * (abs(t2) + abs(t3))
        for n in range(200):
            known = r1 * (n + 1) * (n + self.mu + 1) * t3
            known += r2 * ((n * (n + drift) + q0) * t2 + q1 * t1 + q2 * t0)
            t0, t1, t2, t3 = t1, t2, t3, -known / ((n + 1) * (n + 2))
            value += t3
            moment += (n + 2) * t3
            if n > 3 and abs(t2) + abs(t3) < small:
                break
        return value, moment / h

    def angle(self, s: float, end: float, value: float, slope: float) -> float:
        """Carry X > 0 from s to `end`, and return its angle there, with π for every node."""
        turns, direction = 0, 1 if end > s else -1
        while s != end:
            target = s + direction * self.stride(s)
            target = end if direction * (target - end) > 0 else target
            value, slope = self.advance(s, target - s, value, slope)
            norm = hypot(value, slope)
            if value < 0:
                turns, norm = turns + direction, -norm
            s, value, slope = target, value / norm, slope / norm
        return pi * turns + atan2(value, slope)

    def node_number(self) -> float:
        """Equals the number of nodes of X at a level, and is negative below the lowest."""
        summit = max(self.nu - self.p, 0)
        if self.bracket(summit) <= 0:
            return -1  # forbidden everywhere
        near, value, slope = self.start()
        middle = max(summit, near, (self.mu + 1) / (2 + 2 * max(-self.nu, 0)))
        # Go far enough into the forbidden region that the outer condition is forgotten.
        far, decay = middle, 0.0
        while decay < 19 * self.care:
            h = self.stride(far)
            decay += h * sqrt(max(0, -self.bracket(far)) / (far * (far + 2 * self.p)))
            far += h
        return (self.angle(near, middle, value, slope) - self.angle(far, middle, 1, -1)) / pi

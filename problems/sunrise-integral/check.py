"""The sunrise integral over Feynman parameters.

With N = ν1 + ν2 + ν3, p = N − d and the Symanzik polynomials U = a1 a2 + a2 a3 + a3 a1 and
F = Q² a1 a2 a3 + U Σ m_i² a_i,

    S = (Γ(p) / Π Γ(ν_i)) ∫ (da1/a1) (da2/a2) Π a_i^ν_i U^(p − d/2) / F^p    at fixed a3.

Put a_i = e^(u_i) / m_i, with u = 0 for the heaviest line, and M = m1 + m2 + m3. Then

    F / (a1 a2 a3) = (Q² + M²) + 4 Σ_(i<j) m_i m_j sinh²((u_i − u_j) / 2)

has no cancellation at threshold. The map sinh(u/2) = w sinh t opens the peak at u = 0, and the
trapezoidal rule in t turns S into a sum Σ weight / (gap + excess)^p with gap = Q² + M². Its
derivatives are sums of the same kind, so Newton's method finds the pole of
1/(Q² + m0² − g S) and the coupling at which its residue 1/(1 − g S') takes a given value.
"""

from fractions import Fraction
from itertools import combinations
from math import lgamma, log, sqrt
from typing import Any

import numpy as np

from physassay import DomainError, Estimate

Line = tuple[float, float]  # a mass in units of M, and its power


class FeynmanSum:
    """The rule for gaps from `lowest` to `highest`, in units of M²."""

    def __init__(self, lines: list[Line], d: float, lowest: float, highest: float, step: float):
        masses, powers = zip(*sorted(lines), strict=True)
        self.p = sum(powers) - d
        # The tails fall with the degree of convergence of the one-loop subgraphs.
        tail = min(1.0, *(a + b - d / 2 for a, b in combinations(powers, 2)))
        span = 17 / tail + log(masses[2] / masses[0]) / 2 + log(1 + highest) / 2
        axes, measures = [], []
        for m in masses[:2]:
            width = min(1.0, sqrt(lowest / (4 * m * masses[2])))
            count = int((span - log(width)) / step)
            if count * step > 150:
                raise DomainError("the scales are too far apart for the Feynman-parameter grid")
            t = step * np.arange(-count, count + 1)
            y = width * np.sinh(t)
            axes.append(2 * np.arcsinh(y))
            measures.append(np.log(2 * step * width * np.cosh(t) / np.hypot(1, y)))
        u: list[Any] = [axes[0][:, None], axes[1][None, :], 0.0]
        self.excess = sum(
            4 * masses[i] * masses[j] * np.sinh((u[i] - u[j]) / 2) ** 2
            for i, j in combinations(range(3), 2)
        )
        # U = a1 a2 a3 Σ 1/a_i, so each a_i is left with the power ν_i − d/2.
        self.log_weight = (
            measures[0][:, None]
            + measures[1][None, :]
            + (self.p - d / 2) * np.log(sum(masses[i] * np.exp(-u[i]) for i in range(3)))
            + sum((powers[i] - d / 2) * (u[i] - log(masses[i])) for i in range(3))
            + lgamma(self.p)
            - sum(map(lgamma, powers))
        )

    def derivatives(self, gap: float) -> tuple[float, float, float]:
        """Return S, −S' and S'', which are all positive."""
        denominator = gap + self.excess
        terms = np.exp(self.log_weight - self.p * np.log(denominator))
        first = terms / denominator
        second = first / denominator
        return terms.sum(), self.p * first.sum(), self.p * (self.p + 1) * second.sum()


def dress(rule: FeynmanSum, gap: float, g: float) -> tuple[float, float] | None:
    """Return the pole's shift and residue. δ − g S is concave, so Newton's steps only rise."""
    shift = 0.0
    for _ in range(200):
        s, fall, _ = rule.derivatives(gap + shift)
        move = (g * s - shift) / (1 + g * fall)
        shift += move
        if abs(move) < 1e-13 * shift:
            return shift, 1 / (1 + g * fall)
    return None


def tune(rule: FeynmanSum, gap: float, odds: float) -> float | None:
    """Return the g with 1/Z − 1 = odds, from δ = odds S / (−S'), if the pole is timelike."""
    s, fall, _ = rule.derivatives(1.0)
    if (1 - gap) * fall <= odds * s:
        return None
    shift = 0.0
    for _ in range(60):
        s, fall, bend = rule.derivatives(gap + shift)
        # The floor keeps the step forward where S / (−S') rises steeply.
        move = (odds * s / fall - shift) / max(0.1, 1 - odds * (s * bend / fall**2 - 1))
        shift = min(max(shift + move, shift / 2), 1 - gap)
        if abs(move) < 1e-13 * shift:
            return shift / s
    return None


def solve(
    m1: Fraction,
    m2: Fraction,
    m3: Fraction,
    q2: Fraction,
    d: Fraction,
    nu1: Fraction,
    nu2: Fraction,
    nu3: Fraction,
    m0: Fraction,
    coupling: Fraction,
    residue: Fraction,
) -> dict[str, Estimate]:
    total = m1 + m2 + m3
    gap, bare_gap = float(1 + q2 / total**2), float(1 - (m0 / total) ** 2)
    if gap <= 0:
        raise DomainError("q2 is on the three-particle cut, at or below -(m1 + m2 + m3)^2")
    degrees = [nu1 + nu2 + nu3 - d] + [a + b - d / 2 for a, b in combinations((nu1, nu2, nu3), 2)]
    if min(degrees) < Fraction(1, 5):
        raise DomainError("the graph or a subgraph is ultraviolet divergent, or nearly so")
    lines = [(float(m / total), float(nu)) for m, nu in ((m1, nu1), (m2, nu2), (m3, nu3))]
    unit2 = float(total**2)
    unit_s = unit2 ** -float(degrees[0])

    def evaluate(step: float) -> dict[str, float]:
        found = {"value": unit_s * FeynmanSum(lines, float(d), gap, gap, step).derivatives(gap)[0]}
        if bare_gap > 0 and (coupling > 0 or residue < 1):
            g = float(coupling) * unit_s / unit2
            rule = FeynmanSum(lines, float(d), bare_gap, 1 + g, step)
            if g > 0 and (dressed := dress(rule, bare_gap, g)):
                found["pole_shift"], found["pole_residue"] = unit2 * dressed[0], dressed[1]
            if residue < 1 and (tuned := tune(rule, bare_gap, float(1 / residue - 1))):
                found["critical_coupling"] = tuned * unit2 / unit_s
        return found

    previous = evaluate(0.25)
    for step in (0.2, 0.15, 0.1, 0.07, 0.05):
        current = evaluate(step)
        errors = {name: abs(current[name] - previous[name]) for name in current if name in previous}
        if all(error < 1e-9 * current[name] for name, error in errors.items()):
            return {name: Estimate(current[name], error) for name, error in errors.items()}
        previous = current
    raise DomainError("the Feynman-parameter sum does not converge at this point")

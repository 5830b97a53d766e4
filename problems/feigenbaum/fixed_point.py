"""The fixed point of period p-tupling, by Chebyshev collocation.

The function g(x) = G(|x|^z) solves g^p(λx) = λ g(x) with g(0) = 1 and λ = 1/α. G is analytic on
0 ≤ u ≤ 1 for every real z > 1, so its Chebyshev series converges geometrically. A state is the
vector of G's coefficients followed by λ.
"""

from math import exp, log

import numpy as np
from numpy.polynomial.chebyshev import chebder, chebvander
from numpy.typing import NDArray

from physassay import DomainError

Array = NDArray[np.float64]

# Rough quadratic fixed points 1 + a x² + b x⁴, as (a, b), which only select the branch.
SEEDS = {2: (-1.52, 0.1), 3: (-1.874, 0.094)}
CONTINUATION_SIZE = 20


def nodes(size: int) -> Array:
    return np.asarray((1 - np.cos(np.pi * (np.arange(size) + 0.5) / size)) / 2)


def basis(u: Array, size: int) -> Array:
    return np.asarray(chebvander(2 * u - 1, size - 1), dtype=np.float64)


class Passage:
    """The p steps of g that start from λx, for x at each collocation node."""

    def __init__(self, state: Array, z: float, period: int) -> None:
        coefficients, self.scale = state[:-1], float(state[-1])
        size = len(coefficients)
        derivative = 2 * chebder(coefficients)
        self.at_nodes = basis(nodes(size), size)
        self.bases: list[Array] = []  # the basis where each step starts
        slopes = []
        x = self.scale * nodes(size) ** (1 / z)
        self.start = x
        for _ in range(period):
            u = np.abs(x) ** z
            self.bases.append(basis(u, size))
            slopes.append(z * u / x * (self.bases[-1][:, :-1] @ derivative))
            x = self.bases[-1] @ coefficients
        self.end = x
        # gains[t] carries a displacement of the t-th point to the end of the passage.
        self.gains = [np.prod(slopes[t:], axis=0) * np.ones(size) for t in range(period + 1)]

    def response(self, power: float | None = None) -> Array:
        """The end's response to a change of G, with each gain as it is or as |gain|^power."""
        total = np.zeros_like(self.at_nodes)
        for gain, values in zip(self.gains[1:], self.bases, strict=True):
            total += (gain if power is None else np.abs(gain) ** power)[:, None] * values
        return total


def refine(state: Array, z: float, period: int) -> Array | None:
    """Newton's method. Returns None if the start is too far off."""
    size = len(state) - 1
    jacobian = np.zeros((size + 1, size + 1))
    jacobian[-1, :-1] = (-1.0) ** np.arange(size)
    previous = 0.3
    for _ in range(12):
        if not -1 < state[-1] < 0:
            return None
        with np.errstate(all="ignore"):
            passage = Passage(state, z, period)
            g = passage.at_nodes @ state[:-1]
            residual = np.append(passage.end - state[-1] * g, jacobian[-1] @ state - 1)
            jacobian[:-1, :-1] = passage.response() - state[-1] * passage.at_nodes
            jacobian[:-1, -1] = passage.gains[0] * passage.start / state[-1] - g
        if not np.isfinite(jacobian).all():
            return None
        try:
            step = np.linalg.solve(jacobian, residual)
        except np.linalg.LinAlgError:
            return None
        length = max(np.abs(step).max(), abs(step[-1] / state[-1]))
        if not length < previous:
            return None
        state, previous = state - step, length
        if length < 1e-9:  # the step just taken leaves an error of its square
            return state
    return None


def resized(state: Array, size: int) -> Array:
    return np.concatenate([state[:-1], np.zeros(size + 1 - len(state)), state[-1:]])


def continued(z: float, period: int) -> Array:
    """Follow the fixed point from z = 2, in steps of ln(z − 1)."""
    a, b = SEEDS[period]
    u = nodes(CONTINUATION_SIZE)
    scale = 0.0
    for _ in range(period):
        scale = 1 + a * scale**2 + b * scale**4
    seed = np.append(np.linalg.solve(basis(u, len(u)), 1 + a * u + b * u**2), scale)
    state = refine(seed, 2, period)
    here, goal, stride, tangent = 0.0, log(z - 1), 0.05, np.zeros_like(seed)
    while state is not None and stride > 1e-3:
        if here == goal:
            return state
        there = min(max(goal, here - stride), here + stride)
        moved = refine(state + (there - here) * tangent, 1 + exp(there), period)
        if moved is None:
            stride /= 2
        else:
            tangent = (moved - state) / (there - here)
            state, here, stride = moved, there, min(1.5 * stride, 0.3)
    raise DomainError(f"the fixed point cannot be followed to z = {z:g}")

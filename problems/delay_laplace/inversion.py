"""The fractional delay equation, by its Laplace transform expanded in the delay.

    f'(t) = a D^α f + b D^β f + c f(t − τ) + k,    f = h on [−τ, 0),    f(0) = f0,

with Riemann–Liouville derivatives from 0 and 0 ≤ α, β < 1. As f is bounded near 0, D^α f has the
transform s^α F with no initial term. With P = s − a s^α − b s^β,

    F = [f0 + (k + ch)/s − ch e^(−sτ)/s] / (P − c e^(−sτ)).

F has infinitely many poles, which no contour that bends to the left encloses. Its expansion

    F = Σ_n (c e^(−sτ)/P)^n [(f0 + (k + ch)/s)/P − h/s],    without h/s at n = 0,

has only the cut and at most two zeros of P in each term, and term n vanishes until t = nτ. The
terms are inverted on a parabola round the cut, plus circles round any poles to its right. The
precision rises until two successive results agree.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from mpmath import mp

from delay_laplace.poles import real, zeros
from physassay import Estimate

DIGITS = (14, 20, 30, 45, 70, 110, 170, 260, 400)
AGREEMENT = 1e-12
# Large poles and cancellation cost digits. This limit keeps a solve to minutes.
MAX_EXTRA_DIGITS = 2500
# A pole with Re(s t) below this has died away by far more digits than are ever carried.
DEAD = -1e5


@dataclass(frozen=True)
class Equation:
    """The equation, with the fractional terms as (order, weight): orders differ, no weight is 0."""

    terms: tuple[tuple[Fraction, Fraction], ...]
    c: Fraction
    tau: Fraction
    k: Fraction
    history: Fraction
    f0: Fraction


def merge_terms(*terms: tuple[Fraction, Fraction]) -> tuple[tuple[Fraction, Fraction], ...]:
    """Add the weights of equal orders and drop the terms that vanish."""
    weights = {order: sum(w for other, w in terms if other == order) for order, _ in terms}
    return tuple((order, Fraction(weight)) for order, weight in weights.items() if weight)


@cache
def poles(equation: Equation, digits: int) -> list[Any]:
    """The zeros of P."""
    with mp.workdps(digits):
        return zeros(dict(equation.terms))


def blocks(equation: Equation, t: Fraction) -> Iterator[range]:
    """The n with nτ < t, in runs that can share a contour: t − nτ varies by at most a factor 2."""
    yield range(1)
    first = 1
    while equation.c and first * equation.tau < t:
        last = first + math.floor((t / equation.tau - first) / 2)
        yield range(first, last + 1)
        first = last + 1


def integrand(equation: Equation, t: Fraction, block: range) -> Callable[[Any], Any]:
    """e^(st) times the terms of F in a block."""
    terms = [(real(order), real(weight)) for order, weight in equation.terms]
    c, tau, f0 = real(equation.c), real(equation.tau), real(equation.f0)
    # These two are formed exactly, since either may cancel.
    drive = real(equation.k + equation.c * equation.history)
    elapsed = real(t - block.start * equation.tau)
    history = real(equation.history) if block.start else 0

    def function(s: Any) -> Any:
        log_s = mp.ln(s)
        inverse_p = 1 / (s - sum(weight * mp.exp(order * log_s) for order, weight in terms))
        source = ((f0 * s + drive) * inverse_p - history) / s
        leading = mp.exp(s * elapsed) * (c * inverse_p) ** block.start * source
        if len(block) == 1:
            return leading
        ratio = c * mp.exp(-s * tau) * inverse_p
        return leading * (1 - ratio ** len(block)) / (1 - ratio)

    return function


def parabola(
    function: Callable[[Any], Any], apex: float, clearance: float, slowest: float, nats: float
) -> Any:
    """∫ function dz / 2πi along √z = apex + iv, by the trapezoidal rule, to about e^−nats.

    The function is analytic within `clearance` of this line, and lies between e^z and
    e^(slowest z) in size, up to powers.
    """
    step = 2 * math.pi * clearance / (nats + (apex + clearance) ** 2)
    count = math.ceil(math.sqrt(apex**2 + nats / slowest) / step)
    roots = (mp.mpc(apex, j * mp.mpf(step)) for j in range(count + 1))
    samples = [(w * function(w * w)).real for w in roots]
    return (2 * mp.fsum(samples) - samples[0]) * step / mp.pi


def residues(function: Callable[[Any], Any], centres: list[Any], reach: float, digits: int) -> Any:
    """The sum of the residues at poles of any order, by the trapezoidal rule on circles."""
    if not centres:
        return mp.zero
    to_cut = min(abs(z) if z.real > 0 else abs(z.imag) for z in centres)
    radius = min(1 + reach, float(to_cut / 16))
    if len(centres) == 2 and abs(centres[0] - centres[1]) < 4 * radius:
        # The residues of merging poles diverge, but their sum does not.
        centres, radius = [sum(centres) / 2], 4 * radius
    count = 4 * digits + math.ceil(4 * reach + 8 * radius)
    spokes = [radius * mp.expjpi(mp.mpf(2 * j + 1) / count) for j in range(count)]
    return mp.fsum(r * function(z + r) for z in centres for r in spokes).real / count


def invert_block(equation: Equation, t: Fraction, block: range, digits: int) -> Any:
    """What a block adds to f(t). The contour is laid out in z = s × (the block's elapsed time)."""
    elapsed = t - block.start * equation.tau
    # With no cut and no pole at 0, f can decay exponentially. Centring on the one pole keeps the
    # error relative.
    steady = equation.k + equation.c * equation.history or (block.start and equation.history)
    lone_pole = not steady and all(order == 0 for order, _ in equation.terms)
    centre = sum((weight for _, weight in equation.terms if lone_pole), Fraction(0))
    rough = [] if lone_pole else [s * real(elapsed) for s in poles(equation, 30)]
    rough = [z for z in rough if z.real > DEAD]

    # e^z (c elapsed / z)^n has its saddle at z = n, and is negligible for n ≫ |c| elapsed.
    reach = float(min(Fraction(block[-1]), 4 * abs(equation.c) * elapsed))
    apex = math.sqrt(digits / 2 + reach)
    offsets = sorted(float(mp.sqrt(z).real) for z in rough)
    for offset in offsets:
        if abs(offset - apex) < 2:
            apex = offset + 2
    clearance = min([0.6 * apex] + [0.8 * abs(offset - apex) for offset in offsets])

    # A pole at z must be located, and e^z evaluated, to an absolute accuracy.
    size = max([1, abs(real(centre * elapsed))] + [abs(z) for z in rough])
    extra = math.ceil(apex**2 / 2 + 2 * mp.log10(size))
    if extra > MAX_EXTRA_DIGITS:
        raise ArithmeticError(f"the Laplace inversion would need {extra} extra digits")
    with mp.workdps(digits + extra + 8):
        scale, origin = real(elapsed), real(centre)
        in_s = integrand(equation, t, block)

        def in_z(z: Any) -> Any:
            return in_s(origin + z / scale) / scale

        outside = []
        if offsets and offsets[-1] > apex:
            exact = [s * scale for s in poles(equation, 50 * math.ceil(mp.dps / 50))]
            outside = [z for z in exact if z.real > DEAD and mp.sqrt(z).real > apex]
        slowest = float((t - block[-1] * equation.tau) / elapsed)
        nats = digits * math.log(10) + 2 * reach
        along_cut = parabola(in_z, apex, clearance, slowest, nats)
        return along_cut + residues(in_z, outside, reach, digits)


def invert(equation: Equation, t: Fraction) -> Estimate:
    """f(t), with the change in the last rise of precision as its error."""
    if t == 0:
        return Estimate(equation.f0, 0)
    data = real(max(abs(equation.f0), abs(equation.history), abs(equation.k)))
    previous = mp.inf
    for digits in DIGITS:
        with mp.workdps(digits + 10):
            parts = [invert_block(equation, t, block, digits) for block in blocks(equation, t)]
            value = mp.fsum(parts)
            error = abs(value - previous)
        if error <= AGREEMENT * abs(value):
            return Estimate(value, error)
        # At an exact zero of f no relative accuracy is ever reached.
        if 1e30 * abs(value) < error < 1e-100 * data:
            return Estimate(mp.zero, 2 * error)
        previous = value
    raise ArithmeticError(f"the Laplace inversion at t = {t} is unsettled at {DIGITS[-1]} digits")

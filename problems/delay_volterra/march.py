"""Collocation of f = f0 + Σ w I^μ f + ∫ [c f(t − τ) + k] dt, one panel after another.

The solution has fractional powers after every multiple of τ, so the panels double in width away
from each. Every delay interval has the same mesh, which makes the delayed term a stored polynomial.

The integral I^μ f over the current panel is exact. Earlier panels enter through

    t^(μ − 1)/Γ(μ) = (sin πμ / π) ∫ x^−μ e^(−xt) dx,

taken by the trapezoidal rule in ln x. The past is then the vector y(x) = ∫ e^(−x(t − t')) f dt',
and the cost is linear in the number of panels. Times are in units of τ, and widths and rates x are
powers of 2 and of a root of 2, so one table of exponentials serves every width.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from mpmath import mp

from delay_volterra.panels import (
    Array,
    exponential_moments,
    extended,
    fractional_integrals,
    inverse,
    legendre,
    precise,
    radau_nodes,
)

MAX_PANELS = 600_000
# The rates x extend this many octaves beyond the longest and the shortest time.
MARGIN = 64
# Growing solutions are divided by 2 to this power whenever they reach it.
RESCALE = 1000


@dataclass(frozen=True)
class Volterra:
    """The integrated equation. `kernels` maps each μ = 1 − order to its non-zero weight."""

    kernels: dict[Fraction, Fraction]
    c: Fraction
    tau: Fraction
    k: Fraction
    history: Fraction
    f0: Fraction


class Resolution(NamedTuple):
    """Everything that limits the accuracy of a march."""

    size: int  # collocation points in a panel
    grading: int  # octaves from the first panel to the shortest time that matters
    per_octave: int  # memory rates x in an octave
    splits: int  # halvings of the widest panels


class Sample(NamedTuple):
    """A value of f, and the size of f on its panel."""

    value: Any
    amplitude: Any


def mesh(rates: list[Any], end: Fraction, depth: int, splits: int) -> Iterator[tuple[int, int]]:
    """Panels over [0, end] as (start, level) in units of 2^−depth; the width is 2^level."""
    # A mode e^(σt) limits the width to 4/|σ| for as long as it has not decayed.
    limits = [
        (
            depth + 2 - int(mp.ceil(mp.log(abs(rate), 2))),
            mp.ldexp(80 / -rate.real, depth) if rate.real < 0 else mp.inf,
        )
        for rate in rates
    ]
    widest = depth + int(mp.mag(precise(end))) - 2 - splits
    start, stop = 0, math.ceil(end * 2**depth)
    while start < stop:
        aligned = max(0, (start & -start).bit_length() - 1)
        alive = [level for level, lifetime in limits if start < lifetime]
        level = max(0, min(aligned, widest, *alive))
        yield start, level
        start += 2**level


def march(
    problem: Volterra, rates: list[Any], times: list[Fraction], resolution: Resolution
) -> list[Sample]:
    """f at positive times. `rates` are those of the free modes."""
    size, grading, per_octave, splits = resolution
    tau = precise(problem.tau)
    rates = [rate * tau for rate in rates]
    # Each time as (delay interval, offset in (0, 1]).
    places = [(n := math.ceil(t / problem.tau) - 1, t / problem.tau - n) for t in times]
    intervals = max(n for n, _ in places) + 1
    end = min(Fraction(1), max(times) / problem.tau)
    shortest = min(
        [precise(offset) for _, offset in places] + [1 / abs(r) for r in rates if r.real >= 0]
    )
    depth = grading - int(mp.mag(shortest))

    panels: list[tuple[int, int]] = []
    for panel in mesh(rates, end, depth, splits):
        panels.append(panel)
        if len(panels) * intervals > MAX_PANELS:
            raise ArithmeticError(f"the collocation would need more than {MAX_PANELS} panels")
    top = max(level for _, level in panels)

    # z is x times the smallest width. Its first `count` entries are the rates in use, and each
    # doubling of the width moves that window on by one octave.
    slowest = -MARGIN - depth - int(mp.mag(precise(end) * intervals))
    count = (MARGIN - slowest) * per_octave
    octaves = slowest + np.arange(count + top * per_octave, dtype=np.longdouble) / per_octave
    z = np.exp2(octaves)
    nodes = radau_nodes(size)
    fading = np.expm1(-np.outer(nodes, z))
    survival = np.exp(-z)
    moments = exponential_moments(z, size)

    # Weights of y(x), with y in units of the smallest width. Above the last rate y = f/x, and
    # the rest of the trapezoidal sum is geometric.
    smallest = mp.ldexp(tau, -depth)
    density = np.zeros(count, dtype=np.longdouble)
    tail = np.longdouble(0)
    local = []
    for exact_mu, weight in problem.kernels.items():
        mu = precise(exact_mu)
        strength = precise(weight) * smallest**mu
        spacing = mp.ln2 / per_octave
        factor = strength * mp.sinpi(mu) / mp.pi * spacing
        density += extended(factor) * z[:count] ** extended(1 - exact_mu)
        tail += extended(factor * mp.power(2, -mu * MARGIN) / -mp.expm1(-mu * spacing))
        local.append((strength, mu, fractional_integrals(exact_mu, nodes, size)))
    basis = legendre(nodes, size)
    primitive = fractional_integrals(Fraction(1), nodes, size)

    @cache
    def implicit_step(level: int) -> Array:
        within = sum(extended(w * mp.power(2, level * mu)) * matrix for w, mu, matrix in local)
        return inverse(basis - within)

    c, k, unit = extended(problem.c), extended(problem.k), extended(smallest)
    first_drive = extended(problem.k + problem.c * problem.history)  # exact, as it may cancel
    ceiling = np.ldexp(np.longdouble(1), RESCALE)
    f = extended(problem.f0)
    y = np.zeros(count, dtype=np.longdouble)
    exponent = 0
    delayed: dict[int, tuple[Array, int]] = {}
    samples: dict[int, Sample] = {}
    for interval in range(intervals):
        wanted: dict[int, dict[int, Fraction]] = {}
        for i, (n, offset) in enumerate(places):
            if n == interval:
                position = offset * 2**depth
                start, level = panels[bisect_left(panels, (math.ceil(position), 0)) - 1]
                wanted.setdefault(start, {})[i] = (position - start) / 2**level
        for start, level in panels:
            window = slice(level * per_octave, level * per_octave + count)
            drive = np.ldexp(k if interval else first_drive, -exponent) * nodes
            if interval:
                earlier, its_exponent = delayed[start]
                drive += c * np.ldexp(primitive @ earlier, its_exponent - exponent)
            # Only the change since the start of the panel is formed, so that a decaying
            # solution keeps its relative accuracy.
            memory = np.dot(fading[:, window], density * y) - (tail * f if interval or start else 0)
            series = implicit_step(level) @ (f + memory + np.ldexp(unit, level) * drive)
            y = survival[window] * y + np.dot(moments[window], np.ldexp(series, level))
            f = series.sum()
            delayed[start] = series, exponent

            if inside := wanted.get(start):
                values = legendre(np.array([extended(x) for x in inside.values()]), size) @ series
                amplitude = mp.ldexp(mp.mpf(str(np.abs(series).sum())), exponent)
                for i, value in zip(inside, values, strict=True):
                    samples[i] = Sample(mp.ldexp(mp.mpf(str(value)), exponent), amplitude)
            if len(samples) == len(times):
                break
            if abs(f) > ceiling:
                f, y, exponent = f / ceiling, y / ceiling, exponent + RESCALE
            elif 0 < abs(f) < 1e10 * np.finfo(np.longdouble).tiny:
                raise ArithmeticError("the solution decays below the range of long doubles")
    return [samples[i] for i in range(len(times))]

"""Solves any equations of the grammar, many at once, to the accuracy that a plot needs.

With g = f − f0 and μ = 1 − order, one integration turns each term into

    Caputo      I^μ g                       RL          I^μ g + f0 t^μ/Γ(1 + μ)
    f(t − τ)    h min(t, τ) + ∫_0^(t − τ) f        1, f, f²    their integrals.

g is linear on each step, and every term is implicit, so stiffness and delays shorter than a step
need no special case. The kernel t^(μ − 1)/Γ(μ) = (sin πμ / π) ∫ x^−μ e^(−xt) dx becomes a sum over
rates x, which makes the cost linear in the number of steps.
"""

import math

import numpy as np
from inverse_grammar import CAPUTO, DELAY, LINEAR, ONE, RIEMANN, SQUARE, Array, Equations

gamma = np.vectorize(math.gamma, otypes=[float])


def mesh(equation: Equations, t_max: float, steps: int) -> Array:
    """Equal steps, with more that shrink geometrically towards 0 and each delay from the right."""
    # At a tenth of the window the geometric steps are as wide as the equal ones.
    after = t_max / 10 * np.exp(-np.cumsum(np.linspace(10, 70, steps // 2) / steps))
    pieces = [np.linspace(0, t_max, steps + 1), after]
    for delay in set(equation.arguments[equation.kinds == DELAY]):
        pieces += [np.array([delay, 2 * delay]), delay + after[: steps // 4 : 2]]
    times = np.unique(np.concatenate(pieces).clip(max=t_max))
    return np.asarray(times[np.append(np.diff(times) > 1e-12 * t_max, True) | (times == 0)])


def memory(equations: Equations, times: Array, spacing: float) -> tuple[Array, Array, Array, Array]:
    """Σ w I^μ g as the rates x, their weights, and the weights of ∫g and g for all other rates."""
    fractional = np.isin(equations.kinds, (RIEMANN, CAPUTO))
    if not fractional.any():
        none = np.zeros_like(equations.f0)
        return np.zeros(0), np.zeros((0, len(none))), none, none
    logs = np.arange(math.log(1e-4 / times[-1]), math.log(100 / np.diff(times).min()), spacing)
    order = np.where(fractional, equations.arguments, 0.5)
    sine = np.sin(np.pi * np.minimum(order, 1 - order))
    factor = fractional * equations.coefficients * sine * spacing / np.pi
    weights = (factor * np.exp(logs[:, None, None] * order)).sum(axis=1)
    slow = factor * np.exp(logs[0] * order) / np.expm1(spacing * order)
    fast = factor * np.exp(logs[-1] * (order - 1)) / np.expm1(spacing * (1 - order))
    return np.exp(logs), weights, slow.sum(axis=0), fast.sum(axis=0)


def forcing(equations: Equations, times: Array) -> Array:
    """All that does not depend on g, with a row for each time."""
    kinds, coefficients, arguments, f0, history = equations
    t = times[:, None]
    sizes = (kinds == ONE) + f0 * np.isin(kinds, (LINEAR, DELAY)) + f0**2 * (kinds == SQUARE)
    total = t * (coefficients * sizes).sum(axis=0)
    for kind, weight, argument in zip(kinds, coefficients, arguments, strict=True):
        if (which := kind == DELAY).any():
            total += which * weight * (history - f0) * np.minimum(t, argument)
        if (which := kind == RIEMANN).any():
            mu = 1 - which * argument
            total += which * weight * f0 / gamma(1 + mu) * t**mu
    return np.asarray(total)


def march(equations: Equations, times: Array, spacing: float = 1.0) -> Array:
    """f with a row for each time and a column for each equation. It is NaN after a blow-up.

    `spacing` is that of the rates in ln x, and costs an error of about e^(−π²/spacing).
    """
    kinds, coefficients, arguments, f0, _ = equations
    count, h = len(f0), np.diff(times)
    square = (coefficients * (kinds == SQUARE)).sum(axis=0)
    rates, weights, slow, fast = memory(equations, times, spacing)
    linear = (coefficients * (kinds == LINEAR)).sum(axis=0) + 2 * square * f0 + slow

    # y = ∫ e^(−x(t − t')) g dt' steps to fade y + old g_before + new g_after.
    z = h[:, None] * rates
    fade, mean = np.exp(-z), -np.expm1(-z) / z
    new = h[:, None] * np.where(z < 1e-4, 1 / 2 - z / 6, (1 - mean) / z)
    old = h[:, None] * mean - new

    # ∫g up to t − τ is its value at an earlier node j, plus multiples of g at j and j + 1.
    rows = (kinds == DELAY).any(axis=1)
    strength = (coefficients * (kinds == DELAY))[rows]
    back = (times[1:, None, None] - arguments[rows]).clip(0, times[1:, None, None])
    node = (np.searchsorted(times, back) - 1).clip(0)
    part = back - times[node]
    right = strength * part**2 / (2 * h[node])
    left = strength * part - right
    place = node * count + np.arange(count)
    within = (right * (node == np.arange(len(h))[:, None, None])).sum(axis=1)

    known = forcing(equations, times)[1:]
    diagonal = 1 - fast - new @ weights - h[:, None] / 2 * linear - within
    g, integral = np.zeros((2, len(times), count))
    y, squares = np.zeros((len(rates), count)), np.zeros(count)
    delayed, nonlinear = rows.any(), square.any()
    with np.errstate(all="ignore"):
        for n, half in enumerate(h / 2):
            so_far = integral[n] + half * g[n]
            rest = known[n] + linear * so_far
            if len(rates):
                y = fade[n, :, None] * y + old[n, :, None] * g[n]
                rest += np.einsum("xe,xe->e", weights, y)
            if delayed:
                j = place[n]
                past = strength * integral.take(j) + left[n] * g.take(j)
                rest += (past + right[n] * g.take(j + count)).sum(axis=0)
            if nonlinear:
                # g solves a quadratic, and escapes to infinity when that has no real root.
                squares += half * g[n] ** 2
                rest += square * squares
                root = np.sqrt(diagonal[n] ** 2 - 4 * half * square * rest)
                g[n + 1] = 2 * rest / (diagonal[n] + root)
                squares += half * g[n + 1] ** 2
            else:
                g[n + 1] = rest / diagonal[n].clip(0)  # a negative one would hide fast growth
            integral[n + 1] = so_far + half * g[n + 1]
            if len(rates):
                y += new[n, :, None] * g[n + 1]
    return np.asarray(np.where(np.isfinite(g), g + f0, np.nan))


def runs_away(equation: Equations, f: float, rate: float) -> bool:
    """Whether one equation, linearised about f, has a mode that grows faster than e^(rate t).

    Implicit steps damp a mode that is far too fast for them on every mesh. So the zeros of the
    characteristic function, divided by s, are counted by its winding along Re s = rate.
    """
    # In ln s, because an order near 1 puts a zero beyond the range of doubles.
    near = rate * (1 + 1j * np.sinh(np.linspace(0, 20, 6000)))
    far = np.log(near[-1]).real + np.geomspace(1e-2, 1e18, 3000) + 0.5j * np.pi
    log_s = np.concatenate([np.log(near), far])
    value = np.ones_like(log_s)
    for kind, weight, argument in zip(*(x[:, 0] for x in equation[:3]), strict=True):
        if kind == DELAY:
            value[: len(near)] -= weight * np.exp(-near * argument) / near
        elif kind != ONE:
            value -= weight * (2 * f if kind == SQUARE else 1) * np.exp((argument - 1) * log_s)
    phase = np.unwrap(np.angle(value))
    return bool(phase[0] - phase[-1] > np.pi / 2)

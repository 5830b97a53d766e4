"""Tempting wrong solutions.

At drawn points a, b < 0 < c, so the response to a positive source is positive. Each trap changes
the source by a function of one sign, and so cannot meet the true solution.
"""

from collections.abc import Callable
from fractions import Fraction
from math import ceil
from typing import Any

from delay_laplace.poles import real
from mpmath import mp


def _with_source(source: Callable[[Any], Any], p: dict[str, Fraction]) -> dict[str, object]:
    """Solve with an extra source, given by its transform. Talbot's contour suffices: P ≠ 0."""
    a, alpha, b, beta, c, k, h, f0 = (
        real(p[name]) for name in ("a", "alpha", "b", "beta", "c", "k", "history", "f0")
    )

    def term(n: int) -> Any:
        def transform(s: Any) -> Any:
            P = s - a * s**alpha - b * s**beta
            return (c / P) ** n * ((f0 + (k + c * h) / s + source(s)) / P - (h / s if n else 0))

        return mp.invertlaplace(transform, real(p["t"] - n * p["tau"]), method="talbot", degree=18)

    return {"value": float(sum(term(n) for n in range(ceil(p["t"] / p["tau"]))))}


def _terms(p: dict[str, Fraction]) -> list[tuple[Any, Any]]:
    return [(real(p["a"]), real(p["alpha"])), (real(p["b"]), real(p["beta"]))]


def caputo(**p: Fraction) -> dict[str, object]:
    """Takes Caputo derivatives, which act on f − f0."""
    return _with_source(
        lambda s: -real(p["f0"]) * sum(w * s ** (order - 1) for w, order in _terms(p)), p
    )


def memory_from_history(**p: Fraction) -> dict[str, object]:
    """Starts the memory integrals at −τ, where the history starts, and not at 0."""

    def source(s: Any) -> Any:
        # The history adds h [(t + τ)^−γ − t^−γ] / Γ(1 − γ) to the derivative of order γ.
        z = s * real(p["tau"])
        return real(p["history"]) * sum(
            w * s ** (order - 1) * (mp.exp(z) * mp.gammainc(1 - order, z, regularized=True) - 1)
            for w, order in _terms(p)
        )

    return _with_source(source, p)


def continuous_history(**p: Fraction) -> dict[str, object]:
    """Uses f0 as the history, which removes the jump at t = 0."""
    return _with_source(lambda s: 0, p | {"history": p["f0"]})


def start_from_history(**p: Fraction) -> dict[str, object]:
    """Starts from the history value, as delay-equation integrators do by default."""
    return _with_source(lambda s: 0, p | {"f0": p["history"]})


def history_dropped(**p: Fraction) -> dict[str, object]:
    """Transforms f(t − τ) to e^(−sτ) F, which leaves out the history."""
    return _with_source(lambda s: 0, p | {"history": Fraction(0)})

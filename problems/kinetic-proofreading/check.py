"""A recurrence for the Laplace transform of the completion time.

The chain cannot skip a state on its way up, so let 1/u_i(s) be the transform of the time from 0
to i. With u_0 = 1, c(i) the state to which i is reset, and g_i = u_i − u_c(i),

    k (u_(i+1) − u_i) = s u_i + r (u_i − u_(i−1)) + γ g_i + a (s u_i + γ g_i)/(s + b + γ),

where the last term is present only at the inhibitor's site. If u_L = 1 + U s + V s² + …, then
⟨T⟩ = U and R = 1 − 2V/U².

The rate a enters one step, so U = U0 + a U1 and V = V0 + a V1, with U0, U1 > 0 and V0 ≥ 0. If
V1 ≥ 0, R stays below its limit 1. Otherwise it peaks at a = U0/U1 − 2 V0/V1.
"""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq

from physassay import DomainError, Estimate


def _exact(value: Fraction | float) -> Any:
    return fmpq(*Fraction(str(value)).as_integer_ratio())


def solve(
    steps: int,
    k: Fraction,
    r: Fraction,
    gamma: Fraction,
    fallback: int,
    site: int,
    binding: Fraction,
    release: Fraction,
) -> dict[str, Any]:
    if site >= steps or fallback >= steps:
        raise DomainError("site and fallback must be below steps")

    def expand(rates: list[Any], number: Callable[[Any], Any] = fmpq) -> tuple[Any, Any]:
        """U and V for the rates k, r, γ and a. Names end in the power of s."""
        up, down, reset, bind = map(number, rates)
        leave = number(_exact(release)) + reset
        # The rises and gaps are carried separately, since differences of u would cancel.
        u1 = u2 = rise1 = rise2 = gap1 = gap2 = number(0)
        for i in range(steps):
            push1, push2 = 1 + reset * gap1, u1 + reset * gap2
            if site and i == site:
                boost = 1 + bind / leave
                push1, push2 = boost * push1, boost * push2 - bind * push1 / leave**2
            rise1, rise2 = (push1 + down * rise1) / up, (push2 + down * rise2) / up
            u1, u2 = u1 + rise1, u2 + rise2
            gap1, gap2 = (rise1, rise2) if i == fallback else (gap1 + rise1, gap2 + rise2)
        return u1, u2

    def supremum(*given: Fraction | float) -> float:
        rates = list(map(_exact, given))
        U0, V0 = expand([*rates, 0])
        if not site:
            return float(1 - 2 * V0 / U0**2)
        U, V = expand([*rates, 1])
        if V >= V0:
            return 1.0
        U, V = expand([*rates, U0 / (U - U0) - 2 * V0 / (V - V0)])
        return float(1 - 2 * V / U**2)

    here = [_exact(rate) for rate in (k, r, gamma, binding)]
    found: dict[str, Any] = {}
    if steps * sum(rate.height_bits() for rate in here) <= 3000:
        mean, V = expand(here)
        found = {"mean_time": mean, "randomness": 1 - 2 * V / mean**2}
    else:
        with ctx.workprec(200):
            mean, V = expand(here, arb)
            for name, ball in (("mean_time", mean), ("randomness", 1 - 2 * V / mean**2)):
                if ball.rel_accuracy_bits() < 100:
                    raise DomainError("the series of the transform cancels too closely")
                error = Decimal((abs(ball) / 10**29).str(2, radius=False))
                found[name] = Estimate(Decimal(ball.mid().str(30, radius=False)), error)
    if steps <= 30:
        found |= {"peak_randomness": supremum(k, r, gamma), "peak_function": supremum}
    return found

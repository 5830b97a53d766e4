"""The curve of the fractional delay equation, by collocation in time. See delay_volterra/.

    f(t) = f0 + a I^(1 − α) f + b I^(1 − β) f + ∫_0^t [c f(t' − τ) + k] dt'.

Quantities: curve = the points [t, f(t)] at `steps` equal steps over [0, t_max] and, unless
`halvings` is 0, at τ and at that many halvings of a step after 0 and τ; equation = the equation as
a submission; delay = τ, start = f(0) and end = f(t_max).
"""

from fractions import Fraction

from delay_volterra.collocation import solution

from physassay import DomainError, Estimate


def sample_times(tau: Fraction, t_max: Fraction, steps: int, halvings: int) -> list[Fraction]:
    """Where the curve is given."""
    times = [t_max * Fraction(j, steps) for j in range(steps + 1)]
    gap = times[1]
    for _ in range(halvings):
        gap /= 2
        times += [gap, tau, tau + gap]
    return sorted({t for t in times if t <= t_max})


def solve(
    a: Fraction,
    alpha: Fraction,
    b: Fraction,
    beta: Fraction,
    c: Fraction,
    tau: Fraction,
    k: Fraction,
    history: Fraction,
    f0: Fraction,
    t_max: Fraction,
    f_min: Fraction,
    f_max: Fraction,
    steps: int,
    halvings: int,
) -> dict[str, object]:
    """The curve, and what can be read off it."""
    if not f_min < f_max:
        raise DomainError("the plot window needs f_min < f_max")
    times = sample_times(tau, t_max, steps, halvings)
    derivatives = [(alpha, a + b)] if alpha == beta else [(alpha, a), (beta, b)]
    f = solution(derivatives, c, tau, k, history, f0, times)

    terms: list[list[object]] = []
    for order, weight in derivatives:
        if weight:
            terms.append([weight, "f"] if order == 0 else [weight, "RL", order])
    if c:
        terms.append([c, "delay", tau])
    if k:
        terms.append([k, "1"])
    return {
        "curve": Estimate([[t, f[t].value] for t in times], max(x.error for x in f.values())),
        "equation": {"terms": terms, "f0": f0, "history": history},
        "delay": tau,
        "start": f[times[0]].value,
        "end": f[t_max],
    }

"""The curve of the fractional delay equation, by Laplace inversion. See delay_laplace/.

    f'(t) = a D^α f + b D^β f + c f(t − τ) + k,    f = h on [−τ, 0),    f(0) = f0.

Quantities: curve = the points [t, f(t)] at `steps` equal steps over [0, t_max]; equation = the
equation as a submission; delay = τ, start = f(0) and end = f(t_max). The curve has a cusp at 0 and
a corner at τ, so after each it also has points at 1/2, 1/4, ... of a step, `halvings` of them.
"""

from fractions import Fraction

from delay_laplace.inversion import Equation, merge_terms
from delay_laplace.talbot import invert_all

from physassay import DomainError, Estimate


def submission(equation: Equation) -> dict[str, object]:
    """The equation in the form that the statement asks for."""
    terms = [[w, "RL", order] if order else [w, "f"] for order, w in equation.terms]
    terms += [[equation.c, "delay", equation.tau], [equation.k, "1"]]
    return {"terms": [t for t in terms if t[0]], "f0": equation.f0, "history": equation.history}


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
    if f_min >= f_max:
        raise DomainError("the plot window needs f_min < f_max")
    equation = Equation(merge_terms((alpha, a), (beta, b)), c, tau, k, history, f0)
    step = t_max / steps
    extra = [0, *(step / 2**j for j in range(1, halvings + 1))] if halvings else []
    wanted = {j * step for j in range(steps + 1)} | {t + dt for t in (0, tau) for dt in extra}
    times = sorted(Fraction(t) for t in wanted if t <= t_max)
    values = invert_all(equation, times)
    points = [[t, f.value] for t, f in zip(times, values, strict=True)]
    return {
        "curve": Estimate(points, max(float(f.error) for f in values)),
        "equation": submission(equation),
        "delay": tau,
        "start": f0,
        "end": values[-1],
    }

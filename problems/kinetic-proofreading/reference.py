"""The backward equations for the moments of the completion time.

With w_ij the rate from i to j, the moments from each state obey

    Σ_j w_ij (m_i − m_j) = 1,     Σ_j w_ij (M_i − M_j) = 2 m_i,     m_L = M_L = 0,

where m = ⟨T⟩ and M = ⟨T²⟩. States are eliminated from the top, which needs no subtraction.

The only spanning tree that drains into L steps forward from every state of the chain, so the
determinant does not depend on the binding rate a. Then m_0 is linear in a and M_0 is quadratic,
and R = M_0/m_0² − 1 is a parabola in y = m_0(0)/m_0(a). Three values of a fix it on 0 < y ≤ 1.
"""

from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from fractions import Fraction
from typing import Any

from physassay import DomainError, Estimate

Rates = dict[int, dict[int, Any]]  # from, to; each state is listed before those eliminated earlier
INHIBITED = -1
RATES = ("k", "r", "gamma", "binding", "release")
EXACT_BITS = 6000  # beyond this size, fractions are slow and no use to a reader


def network(p: dict[str, Any]) -> Rates:
    rates: Rates = {0: {1: p["k"]}}
    for i in range(1, p["steps"]):
        landing = p["fallback"] if i > p["fallback"] else 0
        rates[i] = {i + 1: p["k"], i - 1: p["r"]}
        rates[i][landing] = rates[i].get(landing, 0) + p["gamma"]
        if i == p["site"]:
            rates[i][INHIBITED] = p["binding"]
            rates[INHIBITED] = {i: p["release"], landing: p.get("inhibited_reset", p["gamma"])}
    return rates


def _accumulated(rates: Rates, source: dict[int, Any]) -> dict[int, Any]:
    """Solve Σ_j w_ij (x_i − x_j) = source_i, with x = 0 in the absorbing state."""
    rows, source = {i: dict(row) for i, row in rates.items()}, dict(source)
    order = list(rows)
    for place in reversed(range(len(order))):
        state = order[place]
        rows[state].pop(state, None)  # a return to the same state drops out of its equation
        total = sum(rows[state].values())
        rows[state] = {j: rate / total for j, rate in rows[state].items()}
        source[state] /= total
        # Only the state below leads here, and the inhibited state may be listed in between.
        for i in order[max(place - 2, 0) : place]:
            if state in rows[i]:
                rate = rows[i].pop(state)
                source[i] += rate * source[state]
                for j, share in rows[state].items():
                    rows[i][j] = rows[i].get(j, 0) + rate * share
    x: dict[int, Any] = {}
    for state in order:
        x[state] = source[state] + sum(w * x.get(j, 0) for j, w in rows[state].items())
    return x


def statistics(p: dict[str, Any]) -> tuple[Any, Any]:
    """The mean and the randomness."""
    rates = network(p)
    first = _accumulated(rates, dict.fromkeys(rates, 1))
    second = _accumulated(rates, {i: 2 * mean for i, mean in first.items()})
    return first[0], second[0] / first[0] ** 2 - 1


def peak(p: dict[str, Any]) -> Any:
    """The least upper bound of the randomness over the binding rate, for exact rates."""
    if not p["site"]:
        return statistics(p)[1]
    (m0, r0), (m1, r1), (m2, r2) = (statistics(p | {"binding": Fraction(a)}) for a in range(3))
    y1, y2 = m0 / m1, m0 / m2
    slope = (r1 - r0) / (y1 - 1)
    curvature = ((r2 - r1) / (y2 - y1) - slope) / (y2 - 1)
    candidates = [0, 1]
    if curvature < 0 and 0 < (vertex := (1 + y1 - slope / curvature) / 2) < 1:
        candidates.append(vertex)
    return max(r0 + (y - 1) * (slope + curvature * (y - y1)) for y in candidates)


def with_rates(p: dict[str, Any], k: float, r: float, gamma: float) -> dict[str, Any]:
    return p | {"k": Fraction(str(k)), "r": Fraction(str(r)), "gamma": Fraction(str(gamma))}


def _rounded(p: dict[str, Any], digits: int) -> tuple[Any, Any]:
    with localcontext(prec=digits):
        return statistics(p | {n: Decimal(p[n].numerator) / p[n].denominator for n in RATES})


def solve(**p: Any) -> dict[str, Any]:
    if max(p["site"], p["fallback"]) >= p["steps"]:
        raise DomainError("site and fallback must be below steps")
    results: dict[str, Any] = {}
    bits = sum((p[name].numerator * p[name].denominator).bit_length() for name in RATES)
    if p["steps"] * bits <= EXACT_BITS:
        results["mean_time"], results["randomness"] = statistics(p)
    else:
        with localcontext(Emax=MAX_EMAX, Emin=MIN_EMIN):
            pairs = zip(("mean_time", "randomness"), _rounded(p, 30), _rounded(p, 40), strict=True)
            results = {name: Estimate(fine, abs(fine - coarse)) for name, coarse, fine in pairs}
    if p["steps"] <= 30:
        results["peak_randomness"] = float(peak(p))
        results["peak_function"] = lambda k, r, gamma: float(peak(with_rates(p, k, r, gamma)))
    return results

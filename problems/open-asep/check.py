"""The stationary state as the exact null vector of the Markov generator M.

The current is counted at the left end, J = α P(site 1 is empty) − γ P(site 1 holds a particle).
Derivatives with respect to a rate r come from linear response, M ∂P/∂r = −(∂M/∂r) P. J is rational
in α, so Thiele's continued fraction through exact values at α = 1, 2, … terminates. It is accepted
once it predicts two further values exactly.

Long chains without impurities are left to askey_wilson.py.
"""

from fractions import Fraction
from itertools import count
from math import comb
from typing import Any

from askey_wilson import long_current
from markov_chain import HOLE, IMPURITY, PARTICLE, Chain, Rates, closed_class, configurations

from physassay import DomainError

LONGEST_CHAIN = 10
MOST_STATES = 4096
MOST_STATES_SYMBOLIC = 240


def mean(values: list[int], distribution: list[Any]) -> Fraction:
    total: Any = sum(v * p for v, p in zip(values, distribution, strict=True))
    return Fraction(int(total.p), int(total.q))


def first_site(chain: Chain, distribution: list[Any], species: int) -> Fraction:
    return mean([int(state[0] == species) for state in chain.states], distribution)


def influx(chain: Chain, rates: Rates, distribution: list[Any]) -> Fraction:
    empty, filled = (first_site(chain, distribution, species) for species in (HOLE, PARTICLE))
    return rates["alpha"] * empty - rates["gamma"] * filled


def current_of_alpha(chain: Chain, rates: Rates) -> Any:
    import sympy

    levels: list[tuple[int, Fraction]] = []  # J = c_0 + (α − α_0)/(c_1 + (α − α_1)/(c_2 + …))
    predicted = 0
    for alpha in count(1):
        trial = rates | {"alpha": Fraction(alpha)}
        rest = influx(chain, trial, chain.stationary(trial))
        for depth, (node, coefficient) in enumerate(levels, 1):
            if rest == coefficient:
                # Before the last level this is a coincidence, and the point is passed over.
                predicted += depth == len(levels)
                break
            rest = (alpha - node) / (rest - coefficient)
        else:
            levels.append((alpha, rest))
            predicted = 0
        if predicted == 2:
            break
    x = sympy.Poly(sympy.Symbol("alpha"), domain="QQ")
    top, bottom = x.one, x.zero
    for node, coefficient in reversed(levels):
        top, bottom = top * sympy.Rational(coefficient) + bottom * (x - node), top
    above, below = top.cancel(bottom, include=True)
    return above.as_expr() / below.as_expr()


def impurity_response(
    chain: Chain, rates: Rates, stationary: list[Any], impurities: int
) -> dict[str, Fraction]:
    sums = [sum(i for i, s in enumerate(state, 1) if s == IMPURITY) for state in chain.states]
    by_alpha, by_beta = (chain.response(rates, stationary, name) for name in ("alpha", "beta"))
    x, x_alpha, x_beta = (mean(sums, p) / impurities for p in (stationary, by_alpha, by_beta))
    result = {"position": x, "position_by_alpha": x_alpha, "position_by_beta": x_beta}
    j_alpha = influx(chain, rates, by_alpha) + first_site(chain, stationary, HOLE)
    j_beta = influx(chain, rates, by_beta)
    if j_beta:
        result["tuning"] = -j_alpha / j_beta
        result["drift"] = (x_alpha * j_beta - x_beta * j_alpha) / j_beta
    return result


def solve(sites: int, impurities: int, **given: Fraction) -> dict[str, object]:
    if impurities > sites:
        raise DomainError("there are more impurities than sites")
    if sites > LONGEST_CHAIN and not impurities:
        return {"current": long_current(sites, **given)}
    size = comb(sites, impurities) * 2 ** (sites - impurities)
    if size > MOST_STATES:
        raise DomainError(f"the generator is limited to {MOST_STATES} states; use the reference")
    rates = given | {"right": Fraction(1)}
    chain = Chain(closed_class(list(configurations(sites, impurities)), rates))
    stationary = chain.stationary(rates)
    result: dict[str, object] = {"current": influx(chain, rates, stationary)}
    if rates["alpha"] and rates["beta"] and size <= MOST_STATES_SYMBOLIC:
        result["current_of_alpha"] = current_of_alpha(chain, rates)
        if impurities:
            result |= impurity_response(chain, rates, stationary, impurities)
    return result

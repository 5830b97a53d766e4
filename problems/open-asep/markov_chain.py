"""The master equation on all configurations, solved in exact integer arithmetic."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product
from math import lcm
from typing import Any

from flint import fmpq_mat, fmpz_mat

HOLE, IMPURITY, PARTICLE = 0, 1, 2
State = tuple[int, ...]
Rates = dict[str, Fraction]


def configurations(sites: int, impurities: int) -> Iterator[State]:
    for taken in combinations(range(sites), impurities):
        yield from product(*([IMPURITY] if i in taken else [HOLE, PARTICLE] for i in range(sites)))


def moves(state: State) -> Iterator[tuple[str, State]]:
    """The name of each possible move's rate, and where the move leads."""
    for i in range(len(state) - 1):
        here, there = state[i : i + 2]
        if here != there:
            yield "right" if here > there else "q", (*state[:i], there, here, *state[i + 2 :])
    if state[0] != IMPURITY:
        yield "gamma" if state[0] else "alpha", (PARTICLE - state[0], *state[1:])
    if state[-1] != IMPURITY:
        yield "beta" if state[-1] else "delta", (*state[:-1], PARTICLE - state[-1])


def flood(start: State, links: dict[State, list[State]], seen: set[State]) -> None:
    seen.add(start)
    pending = [start]
    while pending:
        fresh = set(links[pending.pop()]) - seen
        seen |= fresh
        pending += fresh


def closed_class(states: list[State], rates: Rates) -> list[State]:
    """A recurrent class. Zero rates can leave several, but then none carries a current."""
    onward = {s: [target for name, target in moves(s) if rates[name]] for s in states}
    backward: dict[State, list[State]] = {s: [] for s in states}
    for state, targets in onward.items():
        for target in targets:
            backward[target].append(state)
    # The last state that reaches none of the earlier roots is recurrent.
    seen: set[State] = set()
    for state in states:
        if state not in seen:
            root = state
            flood(root, backward, seen)
    members: set[State] = set()
    flood(root, onward, members)
    return sorted(members)


class Chain:
    def __init__(self, states: list[State]) -> None:
        self.states = states
        number = {state: i for i, state in enumerate(states)}
        self.jumps = [
            (name, i, number[target])
            for i, state in enumerate(states)
            for name, target in moves(state)
            if target in number
        ]

    def balance(self, rates: Rates, inflow: list[Any], total: int) -> list[Any]:
        """The P with M P + inflow = 0 and Σ P = total. The sum replaces the first equation."""
        size, unit = len(self.states), lcm(*(rate.denominator for rate in rates.values()))
        whole = {name: int(rate * unit) for name, rate in rates.items()}
        matrix = fmpz_mat(size, size)
        for name, source, target in self.jumps:
            matrix[target, source] += whole[name]
            matrix[source, source] -= whole[name]
        for column in range(size):
            matrix[0, column] = 1
        right = fmpq_mat(size, 1, [total, *(-unit * x for x in inflow[1:])])
        # Lifting stops as soon as the fractions are found, far below the size of the determinant.
        return list(fmpq_mat(matrix).solve(right, algorithm="dixon").entries())

    def stationary(self, rates: Rates) -> list[Any]:
        return self.balance(rates, [0] * len(self.states), 1)

    def response(self, rates: Rates, stationary: list[Any], varied: str) -> list[Any]:
        """The derivative of the stationary state with respect to one rate."""
        inflow = [0] * len(self.states)
        for name, source, target in self.jumps:
            if name == varied:
                inflow[target] += stationary[source]
                inflow[source] -= stationary[source]
        return self.balance(rates, inflow, 0)

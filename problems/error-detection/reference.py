"""Post-selected state preparation by exact propagation of Pauli faults.

A Clifford circuit U acts on |0…0⟩ of n data qubits and the ancilla, qubit n. After each of its g
two-qubit gates a Pauli P ≠ II strikes with probability p w(P)/W, where w = bias for IZ, ZI and ZZ,
w = 1 otherwise and W = Σ w. Single-qubit gates and measurements are perfect.

Pushed to the end of the circuit, the faults multiply to one Pauli E, and the output is E U|0…0⟩.
The syndrome of E under a list S of operators is the XOR of the syndromes of the faults, so

    Q(S) = Prob(E commutes with all of S) = Σ_k A_k (p/W)^k (1 − p)^(g − k),

where A_k is the total weight of the sets of k faults whose syndromes cancel. Then

    acceptance        = Q(X^n, Z^n, Z_n),
    fidelity          = Q(U Z_q U† for every q) / acceptance,
    physical_fidelity = Q(the same operators without their factor on the ancilla),

and 1 − fidelity = leading_coefficient · p^leading_order + higher powers.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import product

import numpy as np
import sympy
from pauli_algebra import Gate, Pauli, anticommute, conjugate, parse

from physassay import DomainError

P = sympy.Symbol("p")


def checks(qubits: int) -> dict[str, Pauli]:
    """The three operators that are measured, and post-selected on +1."""
    data = (1 << qubits) - 1
    return {
        "X" * qubits: Pauli(x=data),
        "Z" * qubits: Pauli(z=data),
        "Z on the ancilla": Pauli(z=1 << qubits),
    }


def target_stabilisers(circuit: Sequence[Gate], qubits: int) -> list[Pauli]:
    """Generators of the group that fixes the noiseless output, ancilla included."""
    return [conjugate(Pauli(z=1 << q), circuit) for q in range(qubits + 1)]


def require_code_state(circuit: Sequence[Gate], qubits: int) -> None:
    """A check S fixes U|0…0⟩ exactly when U† S U is a product of Zs with sign +1."""
    for name, check in checks(qubits).items():
        at_input = conjugate(check, reversed(circuit))
        if at_input.x or at_input.sign < 0:
            raise DomainError(
                "the noiseless output must lie in the code space with the ancilla in 0, "
                f"but it is not a +1 eigenstate of {name}"
            )


def faults(gate: Gate, bias: Fraction) -> dict[Pauli, int]:
    """The 15 faults of a two-qubit gate, with their weights scaled to integers."""
    a, b = (1 << site for site in gate.sites)
    return {
        Pauli(x, z): bias.denominator if x else bias.numerator
        for x, z in product((0, a, b, a | b), repeat=2)
        if x or z
    }


def commuting_probability(
    circuit: Sequence[Gate], operators: Sequence[Pauli], bias: Fraction
) -> sympy.Poly:
    """Q(operators), as a polynomial in p."""
    noisy = [time for time, gate in enumerate(circuit) if len(gate.sites) == 2]
    syndromes = np.arange(1 << len(operators))
    # weight[s, k] sums over the sets of k faults with syndrome s. Python integers cannot overflow.
    weight = np.zeros((len(syndromes), len(noisy) + 1), dtype=object)
    weight[0, 0] = 1
    for time in noisy:
        by_syndrome: Counter[int] = Counter()
        for fault, w in faults(circuit[time], bias).items():
            error = conjugate(fault, circuit[time + 1 :])
            by_syndrome[sum(anticommute(error, s) << i for i, s in enumerate(operators))] += w
        weight[:, 1:] += sum(w * weight[syndromes ^ s, :-1] for s, w in by_syndrome.items())

    unit_fault = sympy.Poly(P / (12 * bias.denominator + 3 * bias.numerator), P)
    no_fault = sympy.Poly(1 - P, P)
    return sum(unit_fault**k * no_fault ** (len(noisy) - k) * a for k, a in enumerate(weight[0]))


def solve(qubits: int, gates: str, bias: Fraction, p: Fraction) -> dict[str, object]:
    if qubits not in (4, 6) or bias < 0 or not 0 <= p <= 1:
        raise DomainError("qubits must be 4 or 6, bias at least 0, and p between 0 and 1")
    circuit = parse(gates, ancilla=qubits)
    require_code_state(circuit, qubits)

    stabilisers = target_stabilisers(circuit, qubits)
    # The output is a product with |0⟩ on the ancilla, so a stabiliser has only I or Z there.
    on_data = [Pauli(s.x, s.z & ~(1 << qubits)) for s in stabilisers]
    accepted = commuting_probability(circuit, list(checks(qubits).values()), bias)
    correct = commuting_probability(circuit, stabilisers, bias)
    wrong = accepted - correct
    if accepted.eval(p) == 0:
        raise DomainError(f"no run is accepted at p = {p}; use p below 1")

    # The acceptance is 1 at p = 0, so dividing by it leaves the lowest term unchanged.
    (order,), coefficient = wrong.terms()[-1]
    return {
        "fidelity": sympy.cancel(correct.as_expr() / accepted.as_expr()),
        "infidelity": Fraction(wrong.eval(p) / accepted.eval(p)),
        "acceptance": accepted.as_expr(),
        "physical_fidelity": commuting_probability(circuit, on_data, bias).as_expr(),
        "leading_order": order,
        "leading_coefficient": Fraction(coefficient),
    }

"""Tempting wrong solutions for the post-selected fidelity."""

from fractions import Fraction

import sympy
from pauli_algebra import Pauli, parse
from reference import P, checks, commuting_probability, solve, target_stabilisers

Values = dict[str, sympy.Expr]


def no_renormalisation(qubits: int, gates: str, bias: Fraction, p: Fraction) -> Values:
    """Omits the division by the acceptance probability."""
    circuit = parse(gates, qubits)
    correct = commuting_probability(circuit, target_stabilisers(circuit, qubits), bias)
    return {"fidelity": correct.as_expr()}


def every_fault_fails(qubits: int, gates: str, bias: Fraction, p: Fraction, gold: Values) -> Values:
    """Counts only fault-free runs as correct, although some faults leave the state unchanged."""
    fault_free = (1 - P) ** sum(len(gate.sites) == 2 for gate in parse(gates, qubits))
    return {"physical_fidelity": fault_free, "fidelity": fault_free / gold["acceptance"]}


def every_logical_fails(
    qubits: int, gates: str, bias: Fraction, p: Fraction, gold: Values
) -> Values:
    """Counts logical operators that fix the target state as failures."""
    # Only the code's stabilisers commute with every X_0 X_q and every Z_0 Z_q.
    pairs = [1 | 1 << q for q in range(1, qubits)]
    operators = [Pauli(x=m) for m in pairs] + [Pauli(z=m) for m in [*pairs, 1 << qubits]]
    trivial = commuting_probability(parse(gates, qubits), operators, bias)
    return {"fidelity": trivial.as_expr() / gold["acceptance"]}


def ancilla_ignored(qubits: int, gates: str, bias: Fraction, p: Fraction, gold: Values) -> Values:
    """Post-selects on the two stabilisers but keeps both outcomes of the ancilla."""
    all_x, all_z, _ = checks(qubits).values()
    accepted = commuting_probability(parse(gates, qubits), [all_x, all_z], bias).as_expr()
    return {"acceptance": accepted, "fidelity": gold["physical_fidelity"] / accepted}


def unbiased_noise(qubits: int, gates: str, bias: Fraction, p: Fraction) -> dict[str, object]:
    """Gives each of the 15 faults the probability p/15, whatever the bias."""
    return solve(qubits, gates, Fraction(1), p)

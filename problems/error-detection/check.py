"""Post-selected state preparation by exact simulation of the density matrix.

The state of the n data qubits and the ancilla (qubit n) is ρ(p) = Σ_k ρ_k p^k, held as integer
matrices ρ_k and normalised by its trace at the end. A gate maps ρ to UρU†. The noise after a
two-qubit gate, with b the bias, is

    ρ → (1 − p) ρ + p [(4T − ρ) + (b − 1)(4D − ρ)] / (12 + 3b).

Here D is ρ without its coherences on the two qubits, so 4D sums PρP over II, IZ, ZI and ZZ, and
T is the partial trace over them times the identity, so 4T sums PρP over all 16 Paulis.

With ψ the noiseless output and Π = (1 + X^n)(1 + Z^n)(1 + Z_n)/8,

    acceptance        = Tr Πρ,
    fidelity          = ⟨ψ|ρ|ψ⟩ / Tr Πρ, as Πψ = ψ,
    physical_fidelity = ⟨ψ|ρ|ψ⟩ + ⟨ψ|X_n ρ X_n|ψ⟩, which traces out the ancilla.

The first non-zero Taylor term of 1 − fidelity is leading_coefficient · p^leading_order.
"""

from fractions import Fraction

import numpy as np
import sympy
from gate_action import Exact, Step, act, read_steps

from physassay import DomainError


def add_noise(rho: Exact, pair: list[int], bias: Fraction) -> Exact:
    """Apply the channel to rho[k, row, column], times 12v + 3u for the bias u/v."""
    u, v = bias.as_integer_ratio()
    scale = 12 * v + 3 * u
    first, second = 1 << pair[0], 1 << pair[1]
    index = np.arange(rho.shape[-1])
    # D and T vanish unless the row and the column agree on both qubits.
    rows, columns = np.nonzero((index[:, None] ^ index) & (first | second) == 0)
    dephased = rho[:, rows, columns]
    traced = sum(rho[:, rows ^ f, columns ^ f] for f in (0, first, second, first | second))

    result = np.zeros((len(rho) + 1, *rho.shape[1:]), dtype=object)
    result[:-1] = scale * rho
    result[1:] -= (scale + u) * rho
    result[1:, rows, columns] += 4 * v * traced + 4 * (u - v) * dephased
    return result


def noisy_output(steps: list[Step], dimension: int, bias: Fraction) -> Exact:
    """The matrices ρ_k at the end of the circuit, up to a common factor."""
    rho = np.zeros((1, dimension, dimension), dtype=object)
    rho[0, 0, 0] = 1
    for step in steps:
        # U is real and ρ is symmetric, so UρU† = (ρUᵀ)ᵀUᵀ.
        rho = act(step, act(step, rho).swapaxes(1, 2))
        if len(step[1]) == 2:
            rho = add_noise(rho, step[1], bias)
    return rho


def scaled_projector(qubits: int) -> Exact:
    """The integer matrix 8Π."""
    matrix = np.identity(2 << qubits, dtype=object)
    for kind, wires in (("X", range(qubits)), ("Z", range(qubits)), ("Z", [qubits])):
        image = matrix
        for wire in wires:
            image = act((kind, [wire]), image)
        matrix = matrix + image
    return matrix


def expectation(rho: Exact, matrix: Exact, divisor: int) -> list[Fraction]:
    """The coefficients of Tr(matrix ρ) / (divisor Tr ρ), from p^0 upwards."""
    norm, *higher = (np.trace(term) for term in rho)
    if any(higher):
        raise ArithmeticError("the trace of the density matrix depends on p")
    support = np.nonzero(matrix)
    return [Fraction(term[support] @ matrix[support], divisor * norm) for term in rho]


def in_symbols(coefficients: list[Fraction]) -> sympy.Expr:
    return sympy.Add(*(c * sympy.Symbol("p") ** k for k, c in enumerate(coefficients)))


def solve(qubits: int, gates: str, bias: Fraction, p: Fraction) -> dict[str, object]:
    if qubits not in {4, 6}:
        raise DomainError(f"the code has 4 or 6 qubits, not {qubits}")
    if min(bias, p, 1 - p) < 0:
        raise DomainError("a fault probability is negative: use bias >= 0 and 0 <= p <= 1")
    steps = read_steps(gates, wires=qubits + 1)
    projector = scaled_projector(qubits)

    psi = np.zeros(len(projector), dtype=object)
    psi[0] = 1
    for step in steps:
        psi = act(step, psi)
    if not np.array_equal(projector @ psi, 8 * psi):
        raise DomainError(
            "the noiseless output must lie in the code space with the ancilla in 0, "
            "but the projector on that space changes it"
        )
    flagged = act(("X", [qubits]), psi)
    norm = sum(psi * psi)

    rho = noisy_output(steps, len(psi), bias)
    kept = expectation(rho, projector, 8)
    overlap = expectation(rho, np.outer(psi, psi), norm)
    physical = expectation(rho, np.outer(psi, psi) + np.outer(flagged, flagged), norm)

    kept_at_p, overlap_at_p = (sum(c * p**k for k, c in enumerate(f)) for f in (kept, overlap))
    if not kept_at_p:
        raise DomainError(f"no run is accepted at p = {p}; use p below 1")
    # Tr Πρ = 1 + O(p), so the infidelity starts where the two series part.
    power = next((k for k in range(len(rho)) if kept[k] != overlap[k]), 0)
    return {
        "fidelity": sympy.cancel(in_symbols(overlap) / in_symbols(kept)),
        "infidelity": 1 - overlap_at_p / kept_at_p,
        "acceptance": in_symbols(kept),
        "physical_fidelity": in_symbols(physical),
        "leading_order": power,
        "leading_coefficient": kept[power] - overlap[power],
    }

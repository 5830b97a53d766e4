"""The error-detection family: closed forms, agreement of the two methods, and bad circuits."""

from collections.abc import Callable
from fractions import Fraction

import pytest
import sympy

from physassay.errors import AssayError

Solve = Callable[..., dict[str, str]]
FAMILY = "error-detection"
METHODS = ["reference", "check"]
p = sympy.Symbol("p")


def equal(printed: str, expected: object) -> bool:
    return bool(sympy.cancel(sympy.sympify(printed) - sympy.sympify(expected)) == 0)


def test_defaults_give_the_published_formula(solve: Solve) -> None:
    """The main answer of the worked example of Zhu et al., arXiv:2509.26574."""
    wrong = 16 * p**2 / 25 - 128 * p**3 / 125 + 2048 * p**4 / 3375 - 32768 * p**5 / 253125
    accepted = 1 - 68 * p / 15 + 704 * p**2 / 75 - 32768 * p**3 / 3375
    accepted += 253952 * p**4 / 50625 - 262144 * p**5 / 253125
    values = solve(FAMILY, "reference")
    assert equal(values["fidelity"], 1 - wrong / accepted)
    assert equal(values["infidelity"], (wrong / accepted).subs(p, sympy.Rational(1, 100)))
    assert (values["leading_order"], values["leading_coefficient"]) == ("2", "16/25")


@pytest.mark.parametrize("method", METHODS)
def test_three_bell_pairs_under_biased_noise(solve: Solve, method: str) -> None:
    values = solve(FAMILY, method, qubits=6, gates="h0, cx05, H 3,CX 3 1,H4,cnot42", bias=4, p=1)
    intact = (1 - 3 * p / 4) ** 3
    accepted = (1 + (1 - 2 * p / 3) ** 3 + 2 * (1 - 7 * p / 6) ** 3) / 4
    assert equal(values["physical_fidelity"], intact)
    assert equal(values["acceptance"], accepted)
    assert equal(values["fidelity"], intact / accepted)
    assert Fraction(values["infidelity"]) == Fraction(139, 148)


def test_methods_agree_on_a_circuit_with_every_kind_of_gate(solve: Solve) -> None:
    gates = "H0,CX01,CX12,H3,CZ23,H3,H4,CX45,Y0,X1,Z2,H6,CZ60,CZ63,H6,X6"
    first, second = (
        solve(FAMILY, method, qubits=6, gates=gates, bias="2/7", p="3/10") for method in METHODS
    )
    assert first.keys() == second.keys()
    assert all(equal(first[name], second[name]) for name in first)
    assert 0 < Fraction(first["infidelity"]) < 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("gates", "message"),
    [
        ("H0,CX1", "malformed gate"),
        ("H0,CX05", "out of range"),
        # Only the sign of XXXX is wrong.
        ("H0,CX01,CX12,CX23,Z0", "code space"),
    ],
)
def test_bad_circuits_are_refused(solve: Solve, method: str, gates: str, message: str) -> None:
    with pytest.raises(AssayError, match=message):
        solve(FAMILY, method, qubits=4, gates=gates)

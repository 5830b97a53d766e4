"""Stand-ins for what a formula leaves open: undefined functions, operators and states.

An identity that holds for every function or operator holds for a random one, and a false one
almost surely fails for it. Operators are 6×6 matrices, which obey no identity below degree 12.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from flint import acb, acb_mat

from physassay.grading.algebra.balls import Unresolved, Unsupported, Value, identity, total
from physassay.grading.algebra.scope import Scope
from physassay.grading.algebra.steps import integer
from physassay.values.tree import Tree

SIZE = 6
_WAVES = 4


def flattened(values: Sequence[Any]) -> Iterator[Any]:
    for value in values:
        yield from flattened(value) if isinstance(value, list) else [value]


def product(factors: list[Value]) -> Value:
    result = factors[0]
    for factor in factors[1:]:
        result = result * factor
        if isinstance(result, acb_mat) and result.nrows() == result.ncols() == 1:
            result = result[0, 0]  # a bra met a ket
    return result


def matrix_power(base: acb_mat, exponent: acb) -> acb_mat:
    if not (exponent.imag.is_zero() and exponent.real.is_integer()):
        raise Unsupported("a fractional power of an operator")
    count = int(exponent.real.unique_fmpz() or 0)
    if abs(count) > 1000:
        raise Unresolved
    return (base.inv() if count < 0 else base) ** abs(count)


def matrix_function(at: Scope, name: str, arguments: list[Any]) -> Value:
    matrix = arguments[0]
    if name == "exp":
        return matrix.exp()
    if name == "conjugate":
        return matrix.conjugate()
    if name in ("sin", "cos", "sinh", "cosh"):
        unit = acb(1) if name.endswith("h") else acb(0, 1)
        rising, falling = (matrix * unit).exp(), (matrix * -unit).exp()
        return (rising + falling) / 2 if name[0] == "c" else (rising - falling) / (2 * unit)
    return unknown(at, name, arguments)


def unknown(at: Scope, name: str, arguments: list[Any]) -> Value:
    """Agreement under a stand-in still shows equality, but a difference shows nothing."""
    at.guessed = True
    if name == "DiracDelta" and len(arguments) == 1:
        arguments = [arguments[0] * arguments[0]]  # it is even
    return _stand_in(at, name, list(flattened(arguments)), [])


def _stand_in(at: Scope, name: str, arguments: list[Any], derivatives: list[int]) -> Value:
    """A sum of plane waves, differentiated once for each listed argument position."""
    if not all(isinstance(argument, acb | acb_mat) for argument in arguments):
        raise Unsupported(name)
    rng = random.Random(f"{at.seed} {name} {len(arguments)}")
    waves = []
    for _ in range(_WAVES):
        amplitude, phase = acb(rng.uniform(0.5, 2)), acb(rng.uniform(-3, 3))
        wave_vector = [rng.uniform(-1.5, 1.5) for _ in arguments]
        for position in derivatives:
            amplitude, phase = amplitude * wave_vector[position], phase + acb.pi() / 2
        angle = total([phase, *(x * acb(k) for k, x in zip(wave_vector, arguments, strict=True))])
        sine = angle.sin() if isinstance(angle, acb) else matrix_function(at, "sin", [angle])
        waves.append(sine * amplitude)
    return total(waves)


def _derivative(at: Scope, function: Tree, *variables: Tree) -> Value:
    arguments = function[2:]
    if function[0] != "Apply" or any(arguments.count(v[1]) != 1 for v in variables):
        raise Unsupported("this derivative")
    orders = [(arguments.index(variable), integer(at, at(n))) for _, variable, n in variables]
    if any(not 0 <= order <= 100 for _, order in orders):
        raise Unresolved
    positions = [position for position, order in orders for _ in range(order)]
    return _stand_in(at, function[1][1], list(map(at, arguments)), positions)


def _random(at: Scope, name: str, rows: int, columns: int, imaginary: float = 1) -> acb_mat:
    rng = random.Random(f"{at.seed} {name}")
    entries = [
        acb(rng.uniform(-1, 1), imaginary * rng.uniform(-1, 1)) for _ in range(rows * columns)
    ]
    return acb_mat(rows, columns, entries)


def _adjoint(value: Any) -> Value:
    return value.conjugate().transpose() if isinstance(value, acb_mat) else value.conjugate()


def _hermitian(at: Scope, name: Tree) -> Value:
    matrix = _random(at, name[1], SIZE, SIZE)
    return matrix + _adjoint(matrix)


def _size(length: Tree) -> int:
    return min(int(length[1]), 12) if length[0] == "Rational" else SIZE


def _bracket(sign: int) -> Callable[..., Value]:
    return lambda at, a, b: total([product([at(a), at(b)]), product([at(b), at(a)]) * sign])


def _pauli(entries: list[list[complex]]) -> Callable[..., Value]:
    def matrix(at: Scope, label: Tree) -> Value:
        if label != ["Const", "False"]:
            raise Unsupported("a labelled Pauli operator")
        return acb_mat(entries)

    return matrix


def _also(names: str, form: Any) -> dict[str, Any]:
    return dict.fromkeys(names.split(), form)


FORMS: dict[str, Any] = {
    "Apply": lambda at, name, *xs: _stand_in(at, name[1], list(map(at, xs)), []),
    "Derivative": _derivative,
    "Operator": lambda at, name: _random(at, name[1], SIZE, SIZE),
    "HermitianOperator": _hermitian,
    "Ket": lambda at, name: _random(at, f"|{name[1]}", SIZE, 1),
    "Bra": lambda at, name: _adjoint(_random(at, f"|{name[1]}", SIZE, 1)),
    "MatrixSymbol": lambda at, name, m, n: _random(at, name[1], _size(m), _size(n), 0),
    "Identity": lambda at, n: identity(_size(n)),
    "ZeroMatrix": lambda at, m, n: acb_mat(_size(m), _size(n)),
    "IdentityOperator": lambda at, *_: identity(SIZE),
    "Matrix": lambda at, *rows: acb_mat(list(map(at, rows))),
    **_also("Dagger adjoint Adjoint", lambda at, x: _adjoint(at(x))),
    **_also("Transpose transpose", lambda at, x: at(x).transpose()),
    **_also("Trace Tr", lambda at, x, *_: at(x).trace()),
    **_also("InnerProduct OuterProduct MatMul", lambda at, *xs: product(list(map(at, xs)))),
    "MatAdd": lambda at, *xs: total(list(map(at, xs))),
    "MatPow": lambda at, x, n: matrix_power(at(x), at(n)),
    "Inverse": lambda at, x, *_: at(x).inv(),
    "Determinant": lambda at, x: at(x).det(),
    "Commutator": _bracket(-1),
    "AntiCommutator": _bracket(1),
    "SigmaX": _pauli([[0, 1], [1, 0]]),
    "SigmaY": _pauli([[0, -1j], [1j, 0]]),
    "SigmaZ": _pauli([[1, 0], [0, -1]]),
}

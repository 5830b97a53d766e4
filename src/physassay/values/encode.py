"""Python objects to trees. This runs where the object was made: in a solver or in the sandbox."""

import math
import numbers
import sys
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from physassay.values.tree import IMAGINARY, MAX_DEPTH, MAX_NODES, LimitError, Tree, rational


class Encoder:
    """Encodes one value within the limits, and notes what its symbols are declared to be."""

    def __init__(self, ordered: bool = False) -> None:
        self.ordered = ordered  # sort terms as SymPy prints them, which takes time
        self.assumptions: dict[str, list[str]] = {}
        self._nodes = 0
        self._depth = 0

    def __call__(self, value: Any) -> Tree:
        self._nodes += 1
        self._depth += 1
        if self._nodes > MAX_NODES:
            raise LimitError(f"the value has more than {MAX_NODES} nodes")
        if self._depth > MAX_DEPTH:
            raise LimitError(f"the value is nested more than {MAX_DEPTH} deep")
        tree = self._encode(value)
        self._depth -= 1
        return tree

    def _encode(self, value: Any) -> Tree:
        if type(value) is int and value.bit_length() < 1000:
            return ["Rational", str(value)]
        # A library that nobody imported cannot have made the value.
        sympy, numpy = sys.modules.get("sympy"), sys.modules.get("numpy")
        if sympy and isinstance(value, sympy.Float):
            return _mpf(value._mpf_)
        if sympy and isinstance(value, sympy.Basic | sympy.MatrixBase | sympy.NDimArray):
            from physassay.values.symbolic import encode_sympy

            return encode_sympy(value, self)
        if numpy and isinstance(value, numpy.floating):
            return ["Float", str(value)] if numpy.isfinite(value) else _non_finite(value)
        if numpy and isinstance(value, numpy.complexfloating):
            return self._complex(value)
        if numpy and isinstance(value, numpy.ndarray | numpy.generic):
            return self(value.tolist())
        if value is None or isinstance(value, bool):
            return ["Const", str(value)]
        if isinstance(value, str):
            return ["Str", str(value)]
        if isinstance(value, list | tuple | range):
            return ["List", *map(self, value)]
        if isinstance(value, set | frozenset):
            return ["Set", *sorted(map(self, value), key=repr)]
        if isinstance(value, Mapping):
            return ["Dict", *(["List", self(k), self(v)] for k, v in value.items())]
        if str(type(value).__module__).startswith("mpmath.matrices"):
            return ["Matrix", *map(self, value.tolist())]
        return self._number(value)

    def _number(self, value: Any) -> Tree:
        if isinstance(value, float):
            return ["Float", float.__repr__(value)] if math.isfinite(value) else _non_finite(value)
        if isinstance(value, numbers.Rational) or type(value).__name__ in ("fmpz", "fmpq"):
            return rational(Fraction(int(value.numerator), int(value.denominator)))
        if isinstance(value, Decimal):
            return ["Float", str(value)] if value.is_finite() else _non_finite(value)
        if hasattr(value, "_mpf_"):
            return _mpf(value._mpf_)
        if isinstance(value, complex) or hasattr(value, "_mpc_"):
            return self._complex(value)
        return ["Object", type(value).__name__]

    def _complex(self, value: Any) -> Tree:
        return ["Add", self(value.real), ["Mul", self(value.imag), IMAGINARY]]


def _mpf(raw: tuple[int, int, int, int]) -> Tree:
    """Print the digits that the mantissa holds, whatever mpmath's precision is now."""
    from mpmath import libmp

    if raw in (libmp.finf, libmp.fninf, libmp.fnan):
        return _non_finite(libmp.to_float(raw))
    if raw[3] <= 53 and abs(raw[2]) < 900:
        return ["Float", repr(libmp.to_float(raw))]
    return ["Float", libmp.to_str(raw, max(17, libmp.prec_to_dps(raw[3])))]


def _non_finite(value: Any) -> Tree:
    return ["Const", "nan" if math.isnan(value) else "oo" if value > 0 else "-oo"]


def encode(value: Any) -> Tree:
    return Encoder(ordered=True)(value)

"""SymPy objects to trees. A node's head is its class name unless a case here says otherwise."""

from fractions import Fraction
from typing import Any, Protocol

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from physassay.values.tree import Tree, rational

_ASSUMPTIONS = (
    *("real", "integer", "even", "odd", "prime", "imaginary", "complex"),
    *("positive", "negative", "nonnegative", "nonpositive", "nonzero"),
)
# Unevaluated forms whose evaluation is quick and changes no value.
_EVALUATE = (sp.Derivative, sp.Limit, sp.UnevaluatedExpr, sp.Determinant)


class Encode(Protocol):
    """The encoder that calls this module, and that encodes each child."""

    ordered: bool
    assumptions: dict[str, list[str]]

    def __call__(self, value: Any) -> Tree: ...


def encode_sympy(value: Any, encode: Encode) -> Tree:
    name = type(value).__name__
    if isinstance(value, sp.MatrixBase):
        return ["Matrix", *map(encode, value.tolist())]
    if isinstance(value, sp.NDimArray):
        return encode(value.tolist())
    if isinstance(value, sp.Rational):
        return rational(Fraction(int(value.p), int(value.q)))
    if name == "HBar":
        return _declare("<hbar>", ["real", "positive"], encode)
    if value is sp.true or value is sp.false or (value.is_Atom and value.is_number):
        return ["Const", str(value)]
    if isinstance(value, sp.Symbol):
        return _symbol(value, encode)
    if str(type(value).__module__).startswith("sympy.physics"):
        return _physics(value, encode)
    if isinstance(value, sp.Set):
        return _set(value, encode)
    if isinstance(value, sp.Tuple | sp.core.containers.Dict):
        return encode(dict(value.items()) if hasattr(value, "items") else list(value.args))
    if isinstance(value, AppliedUndef):
        return ["Apply", ["Str", name], *map(encode, value.args)]
    if isinstance(value, sp.Indexed):
        return ["Apply", ["Str", f"{value.base}[]"], *map(encode, value.indices)]
    if isinstance(value, sp.Idx):
        return _declare(str(value.label), ["real", "integer"], encode)
    if isinstance(value, sp.MatrixSymbol):
        return ["MatrixSymbol", ["Str", value.name], *map(encode, value.shape)]
    if isinstance(value, sp.Poly):
        return encode(value.as_expr())
    if isinstance(value, sp.CRootOf):
        return encode(value.evalf(60))
    if isinstance(value, sp.MatrixExpr | sp.Trace | MatrixElement) and not value.has(
        sp.MatrixSymbol
    ):
        explicit = value.as_explicit() if _is_sized_matrix(value) else value.doit()
        if explicit != value:
            return encode(explicit)
    if isinstance(value, _EVALUATE):
        evaluated = value.doit(deep=False) if name != "Derivative" else _differentiate(value)
        if not isinstance(evaluated, type(value)):
            return encode(evaluated)
        value = evaluated
    if value.is_Add and encode.ordered:
        return [name, *map(encode, value.as_ordered_terms())]
    if value.is_Atom:
        return ["Apply", ["Str", f"{name} {value}"]]
    return [name, *map(encode, value.args)]


def _is_sized_matrix(value: Any) -> bool:
    return isinstance(value, sp.MatrixExpr) and all(sp.S(n).is_Integer for n in value.shape)


def _differentiate(derivative: Any) -> Any:
    inner = derivative.expr.replace(lambda e: isinstance(e, sp.Derivative), _differentiate)
    return sp.diff(inner, *derivative.variable_count)


def _declare(name: str, assumptions: list[str], encode: Encode) -> Tree:
    encode.assumptions.setdefault(name, assumptions)
    return ["Symbol", name]


def _symbol(symbol: Any, encode: Encode) -> Tree:
    if not symbol.is_commutative:
        return ["Operator", ["Str", symbol.name]]
    name = f"{symbol.name}#{symbol.dummy_index}" if symbol.is_Dummy else symbol.name
    assumptions = [a for a in _ASSUMPTIONS if getattr(symbol, f"is_{a}")]
    if symbol.is_real is False:
        assumptions.append("complex")
    return _declare(name, assumptions, encode)


def _set(value: Any, encode: Encode) -> Tree:
    if isinstance(value, sp.Interval):
        ends = (value.start, value.end, bool(value.left_open), bool(value.right_open))
        return ["Interval", *map(encode, ends)]
    if isinstance(value, sp.FiniteSet) or value is sp.EmptySet:
        return encode(set(value.args))
    if isinstance(value, sp.Range) and value.is_finite_set:
        return ["Set", *map(encode, value)]
    return [type(value).__name__, *map(encode, value.args)]


def _physics(value: Any, encode: Encode) -> Tree:
    kinds = {kind.__name__ for kind in type(value).__mro__}
    if "Quantity" in kinds:
        return _quantity(value, encode)
    if "Prefix" in kinds:
        return encode(value.scale_factor)
    name = type(value).__name__
    if name in ("Ket", "Bra", "Operator", "HermitianOperator"):
        return [name, ["Str", ",".join(map(str, value.label))]]
    return [name, *map(encode, value.args)]


def _quantity(quantity: Any, encode: Encode) -> Tree:
    """A unit or constant is its SI magnitude times positive symbols for the base dimensions."""
    from sympy.physics.units.systems import SI

    scale = SI.get_quantity_scale_factor(quantity)
    scale = scale.xreplace({f: sp.Rational(str(f)) for f in scale.atoms(sp.Float)})
    dimension = SI.get_quantity_dimension(quantity)
    powers = SI.get_dimension_system().get_dimensional_dependencies(dimension)
    factors = [
        ["Pow", _declare(f"<{base.name}>", ["real", "positive"], encode), encode(power)]
        for base, power in sorted(powers.items(), key=str)
    ]
    return ["Mul", encode(scale), *factors]

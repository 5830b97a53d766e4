"""Trees to text, to SymPy source code and to plain Python data."""

from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any

from physassay.values.exact import Gaussian, NotExact, exact
from physassay.values.tree import ONE, Tree, fraction, heads

_ATOM = 4
_JOINED = {"Chain": " = ", "Items": ", ", "Either": " or ", "Quantity": " ", "Qualified": ", "}
TYPESET_HEADS = {*_JOINED, "Greater", "Relation", "Tuple"}  # those that only TeX is read into


def text(tree: Tree) -> str:
    """The value as a person would type it, and as SymPy or the number grader reads it."""
    return _print(tree, "")[0]


def brief(tree: Tree, width: int = 120) -> str:
    full = text(tree)
    return full if len(full) <= width else full[: width - 1] + "…"


def source(tree: Tree) -> str:
    """A Python expression for the value, given `import sympy as sp` and the symbols."""
    return _print(tree, "sp.")[0]


def jsonable(tree: Tree) -> Any:
    """Lists as lists, dicts as objects, and every number or expression as a string."""
    head, *rest = tree
    if head in ("List", "Set", "Matrix"):
        return [jsonable(item) for item in rest]
    if head == "Dict":
        return {str(jsonable(key)): jsonable(value) for _, key, value in rest}
    if head == "Const" and rest[0] in ("True", "False"):
        return rest[0] == "True"
    return rest[0] if head == "Str" else text(tree)


def plain(tree: Tree, number: Callable[[Tree], Gaussian | None] = exact) -> Any:
    """Numbers as Fraction (or complex) and containers as Python's. The rest stays a tree."""
    head, *rest = tree
    if head in ("List", "Set", "Matrix"):
        return [plain(item, number) for item in rest]
    if head == "Dict":
        return {
            text(key) if key[0] != "Str" else key[1]: plain(value, number) for _, key, value in rest
        }
    if head == "Str" or (head == "Const" and rest[0] in ("True", "False")):
        return jsonable(tree)
    try:
        found = number(tree)
    except NotExact:
        return tree
    if found is None:
        return tree
    return complex(*found) if found[1] else found[0]


def rounded(tree: Tree, digits: int) -> Tree:
    """The value with every inexact number rounded to so many significant digits."""
    if tree[0] == "Float":
        return ["Float", str(Context(prec=digits).create_decimal(Decimal(tree[1])))]
    if "Float" not in heads(tree):
        return tree
    return [tree[0], *(rounded(child, digits) for child in tree[1:])]


def _print(tree: Tree, sp: str) -> tuple[str, int]:
    """Return the text and how tightly it binds."""
    head, *rest = tree
    if head in ("Rational", "Float"):
        if sp and head == "Rational" and "/" in rest[0]:
            return f"sp.Rational({rest[0].replace('/', ', ')})", _ATOM
        return rest[0], 1 if rest[0][0] == "-" else 2 if "/" in rest[0] else _ATOM
    if head == "Const":
        if rest[0] == "-oo":
            return f"-{sp}oo", 1
        return (rest[0] if rest[0] in ("True", "False", "None") else sp + rest[0]), _ATOM
    if head in _JOINED and not sp:
        parts = (item[1] if item[0] == "Str" else text(item) for item in rest)
        return _JOINED[head].join(parts), 0
    if head == "Greater":
        return f"{text(rest[0])} {'>' if rest[2][1] == 'True' else '>='} {text(rest[1])}", 0
    if head == "Tuple" and not sp:
        return f"({', '.join(map(text, rest))})", _ATOM
    if head in ("Symbol", "Object"):
        return rest[0], _ATOM
    if head == "Str":
        return repr(rest[0]), _ATOM
    if head == "Add" and rest:
        return " + ".join(_print(term, sp)[0] for term in rest).replace("+ -", "- "), 1
    if head == "Mul" and rest:
        return _product(rest, sp)
    if head == "Pow" and len(rest) == 2:
        return "**".join(_bracket(side, sp, _ATOM) for side in rest), 3
    items = [_print(child, sp)[0] for child in rest]
    if head == "Dict":
        pairs = (f"{_print(key, sp)[0]}: {_print(value, sp)[0]}" for _, key, value in rest)
        return "{" + ", ".join(pairs) + "}", _ATOM
    if head == "Set":
        members = (f"({item[1:-1]},)" if item[:1] == "[" else item for item in items)
        return ("{" + ", ".join(members) + "}" if items else "set()"), _ATOM
    if head in ("List", "ExprCondPair"):
        return "[" + ", ".join(items) + "]", _ATOM
    if head == "Matrix":
        return f"{sp}Matrix([{', '.join(items)}])", _ATOM
    if head in ("Apply", "Operator") and rest and rest[0][0] == "Str":
        return rest[0][1] + (f"({', '.join(items[1:])})" if head == "Apply" else ""), _ATOM
    return f"{sp}{head}({', '.join(items)})", _ATOM


def _bracket(tree: Tree, sp: str, needed: int) -> str:
    printed, binding = _print(tree, sp)
    return printed if binding >= needed else f"({printed})"


def _product(factors: list[Tree], sp: str) -> tuple[str, int]:
    sign, above, below = "", [], []
    for factor in factors:
        if factor[0] in ("Rational", "Float") and factor[1][0] == "-":
            sign, factor = "" if sign else "-", [factor[0], factor[1][1:]]
        if _is_reciprocal(factor):
            power = ["Rational", factor[2][1][1:]]
            below.append(factor[1] if power == ONE else ["Pow", factor[1], power])
        elif factor != ONE:
            above.append(factor)
    printed = "*".join(_bracket(factor, sp, 2) for factor in above) or "1"
    printed += "".join(f"/{_bracket(factor, sp, 3)}" for factor in below)
    return sign + printed, 1 if sign else 2


def _is_reciprocal(factor: Tree) -> bool:
    if factor[0] != "Pow" or len(factor) != 3 or factor[2][0] != "Rational":
        return False
    # Moving an operator to the end of a product would change its value.
    return fraction(factor[2]) < 0 and "Operator" not in heads(factor)

"""Runs a notebook as a solver, in the solver's own process.

A notebook that defines solve() runs once, as a module would. Any other runs at each point: the
first assignment to each parameter gets the point's value, and each quantity is the variable of
that name at the end.
"""

import ast
import sys
from collections.abc import Iterator
from fractions import Fraction
from numbers import Number
from types import ModuleType
from typing import Any

from physassay.gold.solvers.external import ProgramError

_MAIN = "__main__"
_SCOPES = (ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)


class Notebook:
    def __init__(self, path: str, cells: dict[str, str], quantities: list[str]) -> None:
        self._path, self._quantities = path, quantities
        self._cells = {int(number): ast.parse(code) for number, code in cells.items()}

    def solver(self, parameters: set[str]) -> Any:
        """A solve() that takes other arguments is a helper of the notebook's."""
        for node in (statement for cell in self._cells.values() for statement in cell.body):
            if isinstance(node, ast.FunctionDef) and node.name == "solve":
                names = [argument.arg for argument in (*node.args.args, *node.args.kwonlyargs)]
                if parameters <= set(names) or (
                    node.args.kwarg and {*names} <= {*parameters, "seed"}
                ):
                    return self._run({})["solve"]
        return self._at

    def _at(self, **arguments: Any) -> dict[str, Any]:
        space = self._run(arguments)
        return {name: space[name] for name in self._quantities if name in space}

    def _run(self, arguments: dict[str, Any]) -> dict[str, Any]:
        # As a real __main__, so that multiprocessing finds the notebook's functions.
        sys.modules[_MAIN] = ModuleType(_MAIN)
        space = vars(sys.modules[_MAIN])
        space["display"] = lambda *_, **__: None
        left, lost, spoilt = dict(arguments), "", dict[str, str]()
        for number, cell in self._cells.items():
            for statement in cell.body:
                module = ast.Module([statement], [])
                exec(compile(module, f"{self._path}, cell {number}", "exec"), space)
                assigned = set(_names(statement, ast.Store))
                for name in assigned & arguments.keys() & space.keys():
                    if name in left and _is_setting(statement, space[name]):
                        space[name] = _like(space[name], left.pop(name))
                    elif name not in left and not _is_update(statement, name):
                        lost = f"cell {number} gives the parameter `{name}` another value"
                spoilt |= dict.fromkeys(assigned.intersection(self._quantities), lost)
        if left:
            raise ProgramError(
                f"it never assigns the parameter `{min(left)}`. Add a line such as "
                f"`{min(left)} = 1` near the top, or define solve()"
            )
        for quantity, cause in spoilt.items():
            if cause:
                raise ProgramError(
                    f"{cause} before `{quantity}` is set. Use another name there, or give the "
                    "cell the tag `skip`"
                )
        return space


def _names(node: ast.AST, use: type[ast.expr_context]) -> Iterator[str]:
    """Of the notebook's own variables."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, use):
        yield node.id
    elif use is ast.Load or not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _names(child, use)


def _is_setting(statement: ast.stmt, value: Any) -> bool:
    """A notebook may first use the name for a symbol, or for the axis of a plot."""
    plain = isinstance(value, Number | str) or getattr(value, "is_number", False)
    return isinstance(statement, ast.Assign | ast.AnnAssign) and bool(plain)


def _is_update(statement: ast.stmt, name: str) -> bool:
    """Such as a change of its type or its unit."""
    uses = name in _names(statement, ast.Load)
    return isinstance(statement, ast.AugAssign) or (uses and not isinstance(statement, ast.For))


def _like(example: Any, value: Any) -> Any:
    """A real number, in the type that the notebook's own value has."""
    if not isinstance(value, Fraction) or isinstance(example, Fraction):
        return value
    if hasattr(example, "is_Rational"):
        import sympy

        return sympy.Rational(value.numerator, value.denominator)
    if hasattr(example, "_mpf_"):
        return type(example)(value.numerator) / value.denominator
    return float(value)

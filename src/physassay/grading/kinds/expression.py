"""A SymPy expression, which a Python function of its symbols returns."""

import re
from typing import Any

from physassay.grading.kinds.function import Function
from physassay.grading.kinds.kind import Declared, Interface, Kind, Tests
from physassay.grading.question import Traits


class Expression(Function):
    traits = Traits("expression", keys=("symbols", "template"), runs_code=True, symbolic=True)
    blank = "...  # use sp.Rational for fractions"
    solved = "a SymPy expression in the symbols named {symbols}"
    exact, inexact = "an exact expression", Kind.inexact

    def reads(self, answer: Any) -> bool:
        return "def answer" in str(answer)

    def interface(self, gold: Any, tests: Tests) -> Interface:
        """An expression is tested only where symbols and numbers are mixed."""
        mixed = any(isinstance(argument, dict) for test in tests for argument in test)
        return super().interface(gold, tests if mixed else [])

    def preamble(self, declared: Declared) -> str:
        if declared.template:
            return super().preamble(declared)
        lines = ["import sympy as sp", ""]
        for name, assumptions in declared.symbols.items():
            flags = "".join(f", {word}=True" for word in assumptions)
            lines.append(f'{name} = sp.Symbol("{name}"{flags})')
        return "\n".join(lines).strip()

    def as_reply(self, cell: str, declared: Declared) -> str:
        """A bare formula is put into code, so that SymPy reads it in the sandbox."""
        formula = re.fullmatch(r"(?i)(?:final answer:)?[ $]*([\w +*/^().,\[\]-]+?)[ $]*", cell)
        if declared.tests or not formula:
            return cell
        return (
            "```python\nfrom sympy.parsing import sympy_parser as _p\n\n"
            f"def answer({', '.join(declared.symbols or declared.arguments)}):\n"
            "    return _p.parse_expr(\n"
            f"        {formula[1]!r}, dict(locals()),\n"
            "        (*_p.standard_transformations, _p.implicit_multiplication, _p.convert_xor, "
            "_p.rationalize),\n    )\n```"
        )

"""A Python function, which is called on the question's tests."""

from typing import Any

from physassay.grading.judging import Helpers
from physassay.grading.kinds.kind import Declared, Interface, Kind, Tests
from physassay.grading.question import Question, Traits
from physassay.grading.verdict import Verdict
from physassay.values.render import source
from physassay.values.tree import Tree


class Function(Kind):
    traits = Traits("function", keys=("template",), runs_code=True, per_test=True)
    blank = "...  # compute it here"
    solved = "a Python function of ({arguments})"
    inexact = "a Python function whose values have"

    def read(self, gold: Any, question: Question, helpers: Helpers) -> tuple[Tree, str]:
        from physassay.grading import programs

        return programs.gold(gold, question, helpers), question.unit

    def interface(self, gold: Any, tests: Tests) -> Interface:
        from physassay.grading import code

        if self.traits.per_test and not tests:
            raise ValueError("a function needs tests: a list of argument lists")
        try:
            return *code.interface(gold, symbolic=not tests), tests or None
        except SyntaxError as error:
            raise ValueError(f"the gold is not valid Python ({error})") from None

    def preamble(self, declared: Declared) -> str:
        from physassay.grading import code

        return code.all_but_answer(declared.template)

    def template(self, declared: Declared) -> str:
        if declared.template:
            return f"```python\n{declared.template}\n```"
        return self._code(declared, f"    result = {self.blank}\n    return result")

    def filled(self, value: Tree, declared: Declared) -> str:
        if not declared.tests:
            imports = "    import sympy as sp\n" if declared.template else ""
            return self._code(declared, f"{imports}    result = {source(value)}\n    return result")
        lookup = f"{source(value)}[{declared.tests!r}.index([{', '.join(declared.arguments)}])]"
        return self._code(declared, f"    import sympy as sp\n    return {lookup}")

    def _code(self, declared: Declared, body: str) -> str:
        function = f"def answer({', '.join(declared.symbols or declared.arguments)}):\n{body}"
        blocks = filter(None, (self.preamble(declared), function))
        return "```python\n" + "\n\n".join(blocks) + "\n```"

    def judge(self, reply: str, question: Question, helpers: Helpers) -> Verdict:
        from physassay.grading import programs

        return programs.grade(reply, question, helpers)

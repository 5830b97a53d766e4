"""How a part is asked and graded. Both come from its tolerance, so they cannot disagree."""

import dataclasses
import functools
import itertools
from fractions import Fraction
from typing import Any

from physassay.corpus import parameters
from physassay.corpus.family import Family
from physassay.corpus.schema import HarborTask, Part, Symbol
from physassay.errors import AssayError
from physassay.grading import Question, code
from physassay.grading.question import half_unit
from physassay.records import Evidence, Variant
from physassay.values.encode import encode
from physassay.values.render import source, text
from physassay.values.tree import NO_GOLD, Tree, rational, substituted


@functools.cache
def significant_digits(rtol: Fraction) -> int:
    """The fewest digits whose rounding cannot use up more than half the tolerance."""
    return next(n for n in itertools.count(1) if Fraction(5, 10**n) <= rtol / 2)


@functools.cache
def decimal_places(atol: Fraction) -> int:
    return next(n for n in itertools.count() if Fraction(1, 10**n) <= atol)


def precision(part: Part) -> str:
    """The sentence that ends each question."""
    rtol, atol = part.tightest()
    unit = f" Give it in {part.unit}." if part.unit else ""
    if part.comparison or part.kind == "choice":
        return unit.strip()
    if part.significant_figures:
        return f"Give every number to at least {part.significant_figures} significant digits.{unit}"
    if part.componentwise:
        unit = f" The real and the imaginary part must each be that close.{unit}"
    if not rtol and not atol:
        symbolic = part.kind in ("expression", "formula")
        form = "an exact expression" if symbolic else "the exact value"
        return f"Give {form}, not a decimal approximation.{unit}"
    bounds = [f"a relative error of {parameters.spell(rtol)}"] if rtol else []
    if atol:
        bounds.append(f"an absolute error of {parameters.spell(atol)}")
    digits = (
        f"{significant_digits(rtol)} significant digits"
        if rtol
        else f"{decimal_places(atol)} decimal places"
    )
    allowed = f"{' plus '.join(bounds)} is allowed"
    if isinstance(part.rtol, list) or isinstance(part.atol, list):
        rtols, atols = (_spelt(tolerance) for tolerance in part.tolerances())
        allowed = f"the relative errors allowed are {rtols}, plus absolute errors of {atols}"
    if part.kind == "function":
        return f"Give a Python function whose values have at least {digits}: {allowed}.{unit}"
    return f"Give every inexact number to at least {digits}: {allowed}.{unit}"


def _spelt(tolerance: Any) -> str:
    if isinstance(tolerance, list):
        return f"[{', '.join(map(_spelt, tolerance))}]"
    return parameters.spell(tolerance)


def _assumptions(symbol: Symbol) -> list[str]:
    words: list[str] = list(symbol.assumptions)
    if symbol.above and parameters.number(symbol.above) >= 0:
        words.append("positive")
    return sorted({*words} | ({"real"} if "complex" not in words else set()))


def preamble(part: Part) -> str:
    if part.template:
        return code.all_but_answer(part.template)
    if part.kind != "expression":
        return ""
    lines = ["import sympy as sp", ""]
    for name, symbol in part.symbols.items():
        flags = "".join(f", {word}=True" for word in _assumptions(symbol))
        lines.append(f'{name} = sp.Symbol("{name}"{flags})')
    return "\n".join(lines).strip()


def _code(part: Part, body: str) -> str:
    arguments = ", ".join(part.symbols or part.arguments)
    function = f"def answer({arguments}):\n{body}"
    return "```python\n" + "\n\n".join(filter(None, (preamble(part), function))) + "\n```"


def template(part: Part) -> str:
    """The form that a model fills in."""
    if part.template:
        return f"```python\n{part.template}\n```"
    if part.kind == "number":
        return "Final Answer: <a number, or a list in square brackets if several are asked for>"
    if part.kind == "formula":
        return "Final Answer: $<a formula in LaTeX>$"
    if part.kind == "choice":
        return "Final Answer: <the letter of your choice>"
    hint = "use sp.Rational for fractions" if part.kind == "expression" else "compute it here"
    return _code(part, f"    result = ...  # {hint}\n    return result")


def files_template(task: HarborTask) -> str:
    """How a model without tools hands in the files that a task asks for."""
    form = "{}\n```text\n<the whole content of that file, and nothing else>\n```"
    return "\n\n".join(map(form.format, task.answers or task.artifacts))


def filled(part: Part, value: Tree) -> str:
    """The template as a model that had found this value would fill it."""
    if part.kind == "number":
        return f"Final Answer: {text(value)}"
    if part.kind == "choice":
        return f"Final Answer: {value[1]}"
    if part.kind == "formula":
        for letter, spelling in (("I", r"\mathrm{i}"), ("E", r"\exp(1)"), ("oo", r"\infty")):
            value = substituted(value, ["Const", letter], ["Symbol", spelling])
        return f"Final Answer: ${text(value)}$"
    if not part.tests:
        imports = "    import sympy as sp\n" if part.template else ""
        return _code(part, imports + _returned(value))
    lookup = f"{source(value)}[{part.tests!r}.index([{', '.join(part.arguments)}])]"
    return _code(part, f"    import sympy as sp\n    return {lookup}")


def _returned(value: Tree) -> str:
    return f"    result = {source(value)}\n    return result"


def domains(part: Part) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "assumptions": _assumptions(symbol),
            "above": symbol.above and rational(parameters.number(symbol.above)),
            "below": symbol.below and rational(parameters.number(symbol.below)),
        }
        for name, symbol in part.symbols.items()
    }


def question(
    family: Family,
    variant: Variant,
    name: str,
    gold: Tree,
    alternatives: list[Tree] | None = None,
    traps: dict[str, Tree] | None = None,
    needed: dict[str, Tree] | None = None,
) -> Question:
    part, values = family.problem.parts[name], variant.parameters
    arguments = parameters.arguments(family.problem.parameters, values) if part.comparison else {}
    try:
        rtol, atol = part.tolerances()
        if part.significant_figures and gold != NO_GOLD:
            rtol, atol = Fraction(0), half_unit(gold, part.significant_figures)
        return Question(
            part.kind,
            gold,
            rtol,
            atol,
            conventions=tuple(part.conventions),
            componentwise=part.componentwise,
            alternatives=alternatives or [],
            traps=traps or {},
            unit=part.unit,
            preamble=preamble(part),
            arguments=list(part.symbols or ([] if part.tests else part.arguments)),
            tests=part.tests or None,
            domains=domains(part),
            comparison=part.comparison and str(family.folder / part.comparison),
            parameters={key: encode(value) for key, value in arguments.items()} | (needed or {}),
            private=variant.private,
        )
    except ValueError as error:
        raise AssayError(
            f"{family.place('parts', name)}: {error}. Give one for each element."
        ) from None


def certified(family: Family, variant: Variant, name: str, evidence: Evidence) -> Question:
    """The question of a part, from its evidence in a certificate."""
    found = question(
        family, variant, name, evidence.gold, evidence.alternatives, evidence.traps, evidence.needed
    )
    return dataclasses.replace(
        found, domains=evidence.domains or found.domains, unit=evidence.unit or found.unit
    )

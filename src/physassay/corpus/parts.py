"""How a part is asked and graded. Both come from its tolerance, so they cannot disagree."""

import dataclasses
from fractions import Fraction
from typing import Any

from physassay.corpus import parameters
from physassay.corpus.family import Family
from physassay.corpus.schema import HarborTask, Part, Symbol
from physassay.errors import AssayError
from physassay.grading import Question
from physassay.grading.kinds.kind import Declared
from physassay.grading.question import half_unit
from physassay.grading.rounding import decimal_places, significant_digits
from physassay.records import Evidence, Variant
from physassay.values.encode import encode
from physassay.values.tree import NO_GOLD, Tree, rational


def precision(part: Part) -> str:
    """The sentence that ends each question."""
    kind, (rtol, atol) = part.answer_kind, part.tightest()
    unit = f" Give it in {part.unit}." if part.unit else ""
    if part.comparison or not kind.inexact:
        return unit.strip()
    if part.significant_figures:
        return f"Give every number to at least {part.significant_figures} significant digits.{unit}"
    if part.componentwise:
        unit = f" The real and the imaginary part must each be that close.{unit}"
    if not rtol and not atol:
        return f"Give {kind.exact}, not a decimal approximation.{unit}"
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
    return f"Give {kind.inexact} at least {digits}: {allowed}.{unit}"


def _spelt(tolerance: Any) -> str:
    if isinstance(tolerance, list):
        return f"[{', '.join(map(_spelt, tolerance))}]"
    return parameters.spell(tolerance)


def _assumptions(symbol: Symbol) -> list[str]:
    words: list[str] = list(symbol.assumptions)
    if symbol.above and parameters.number(symbol.above) >= 0:
        words.append("positive")
    return sorted({*words} | ({"real"} if "complex" not in words else set()))


def declared(part: Part) -> Declared:
    symbols = {name: _assumptions(symbol) for name, symbol in part.symbols.items()}
    return Declared(symbols, part.arguments, part.tests, part.template)


def template(part: Part) -> str:
    """The form that a model fills in."""
    return part.answer_kind.template(declared(part))


def files_template(task: HarborTask) -> str:
    """How a model without tools hands in the files that a task asks for."""
    form = "{}\n```text\n<the whole content of that file, and nothing else>\n```"
    return "\n\n".join(map(form.format, task.answers or task.artifacts))


def filled(part: Part, value: Tree) -> str:
    """The template as a model that had found this value would fill it."""
    return part.answer_kind.filled(value, declared(part))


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
            part.answer_kind.traits,
            gold,
            rtol,
            atol,
            conventions=tuple(part.conventions),
            componentwise=part.componentwise,
            alternatives=alternatives or [],
            traps=traps or {},
            unit=part.unit,
            preamble=part.answer_kind.preamble(declared(part)),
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

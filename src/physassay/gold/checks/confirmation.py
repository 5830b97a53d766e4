"""Holds one part's gold against the second programs: the author's check, and each referee's."""

from dataclasses import dataclass
from typing import NamedTuple

from physassay.corpus.family import Family
from physassay.corpus.referees import DERIVATION, Referee
from physassay.errors import AssayError, shown
from physassay.gold.checks.criterion import Criterion
from physassay.gold.checks.error_bars import Measured
from physassay.gold.solvers.programs import Solved, variant_point
from physassay.grading import Question
from physassay.records import Refereed, Variant
from physassay.values.tree import Tree

DISAGREES = "contradicts the gold of"


class Sourced(NamedTuple):
    """A value, and the name of the program that gave it."""

    name: str
    measured: Measured


@dataclass
class Confirmation:
    family: Family
    solved: Solved
    criterion: Criterion
    variant: Variant

    def fail(self, summary: str, detail: str, remedy: str) -> AssayError:
        where = f"{shown(self.family.folder)}: {self.family.id} is not certified"
        return variant_point(self.variant).fail(where, summary, detail, remedy)

    def require_agreement(
        self, quantity: str, question: Question, gold: Sourced, second: Sourced, remark: str = ""
    ) -> None:
        if found := self.criterion.disagreement(question, gold.measured, second.measured):
            values = f"{gold.name} gives {gold.measured} and {second.name} gives {second.measured}"
            raise self.fail(
                f"its solvers disagree on `{quantity}`",
                f"{values}. {found[0]}".strip(),
                f"{found[1]} {remark}".strip(),
            )

    def require_sure(self, quantity: str, question: Question, source: Sourced, gold: bool) -> None:
        if found := self.criterion.doubt(question, source.measured, gold):
            detail = f"it gives {source.measured}. {found[0]}".strip()
            raise self.fail(f"{source.name} is too unsure of `{quantity}`", detail, found[1])

    def require_sharp(
        self,
        quantity: str,
        question: Question,
        gold: Sourced,
        second: Sourced,
        traps: dict[str, Tree],
    ) -> None:
        if found := self.criterion.bluntness(question, gold.measured, second.measured, traps):
            raise self.fail(
                f"{second.name} is too unsure of `{quantity}` to exclude {found[0]}",
                f"it gives {second.measured} and {gold.name} gives {gold.measured}. "
                f"An error of {found[1]} would pass",
                "Take more samples, or exclude such points by a constraint.",
            )

    def _result(self, referee: Referee) -> Refereed:
        return self.solved["referees"][self.variant.point].referees[referee.folder.name]

    def referees(self, part: str, question: Question, gold: Sourced) -> list[Sourced]:
        """The value of each referee that has one. Raises if one contradicts the gold."""
        found = []
        for referee in self.family.referees:
            if part not in (result := self._result(referee)).values:
                continue
            measured = Measured(result.values[part], result.errors.get(part))
            verdict = self.criterion.grader.compare(measured.value, question)
            if verdict or self.criterion.compatible(question, gold.measured, measured):
                found.append(Sourced(referee.name, measured))
            elif verdict.verdict == "wrong":
                command = f"physassay referee {self.family.id} --model {referee.report.entry}"
                raise self.fail(
                    f"the referee {referee.name} {DISAGREES} `{part}`",
                    f"{gold.name} gives {gold.measured} and the referee gives {measured}",
                    f"Its derivation is {shown(referee.folder / DERIVATION)}. Correct the solver "
                    "or the statement, or if the referee is wrong run "
                    f'`{command} --set-aside "why"`.',
                )
        return found

    def any_referee(self, part: str, agreeing: list[Sourced]) -> Sourced:
        if not agreeing:
            said = (self._result(referee).failure for referee in self.family.referees)
            raise self.fail(
                f"no referee's program gives a value of `{part}`",
                next(filter(None, said), ""),
                "Ask another referee, raise timeout_seconds, or withdraw the variant.",
            )
        return agreeing[0]._replace(name=f"the referee {agreeing[0].name}")

    def by_referee(
        self, part: str, question: Question, gold: Sourced, agreeing: list[Sourced]
    ) -> Sourced:
        """For a family with no check: the first referee that is as good as a check must be."""
        failures = []
        for index in range(max(len(agreeing), 1)):
            named = self.any_referee(part, agreeing[index:])
            try:
                # An answer that need not be unique is right if the family's comparison says so.
                if not question.comparison:
                    self.require_agreement(part, question, gold, named)
                    self.require_sure(part, question, named, gold=False)
                return named
            except AssayError as error:
                failures.append(error)
        raise failures[0]

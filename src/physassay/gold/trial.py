"""Certifies some variants in memory, and goes on past a failure so as to report them all."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from physassay.corpus import asking, parameters
from physassay.corpus.schema import DERIVED, SOLVERS
from physassay.corpus.statement import Statement
from physassay.corpus.variants import Random, Variant, point_id
from physassay.errors import AssayError
from physassay.gold import agreement, anchors, independence, solving, stages, typed
from physassay.gold.evidence import Certifier
from physassay.gold.naming import GoldFiles
from physassay.grading import Grader, Verdict

NUDGE_DIGITS = 6  # each real parameter moves by about one part in 10⁶
MOST_LOST_DIGITS = 4
_SLOW_FACTOR = 5


@dataclass
class Finding:
    """What became of one variant."""

    variant: Variant
    seconds: dict[str, float] = field(default_factory=dict)
    evidence: dict[str, Any] = field(default_factory=dict)
    failure: AssayError | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def digits(self) -> int | str | None:
        found = [part["digits"] for part in self.evidence.get("parts", {}).values()]
        return agreement.fewest(found) if found and None not in found else None


class Trial:
    def __init__(self, files: GoldFiles, variants: list[Variant]) -> None:
        self.files, self.family = files, files.family
        self.findings = {variant.point: Finding(variant) for variant in variants}
        self.results: dict[str, dict[str, Any]] = defaultdict(dict)
        self.anchors: list[dict[str, Any]] = []
        self.seconds = 0.0
        self._failures: list[AssayError] = []  # of the family as a whole
        self._limit = solving.timeout(self.family, files.config)

    @property
    def failures(self) -> list[AssayError]:
        found = [*self._failures, *filter(None, (f.failure for f in self.findings.values()))]
        return list({str(failure): failure for failure in found}.values())

    def _sound(self) -> list[Finding]:
        return [finding for finding in self.findings.values() if not finding.failure]

    @contextmanager
    def _noted(self, finding: Finding | None = None) -> Iterator[None]:
        try:
            yield
        except AssayError as error:
            self._fail(finding, error)

    def _fail(self, finding: Finding | None, error: AssayError) -> None:
        if finding:
            finding.failure = finding.failure or error
        else:
            self._failures.append(error)

    def run(self, role: str) -> None:
        chosen = [f.variant for f in (self._sound() if role in DERIVED else self.findings.values())]
        points = stages.points(self.family, role, chosen, self.results.__getitem__)
        if not self.family.files(role) and role in DERIVED:
            return
        outcomes = solving.each(self.family, role, list(points.values()), self._limit)
        for name, result in zip(points, outcomes, strict=True):
            if isinstance(result, AssayError):
                self._fail(self.findings.get(name), result)
                continue
            self.results[role][name] = result
            self.seconds += result["seconds"]
            if name in self.findings:
                self.findings[name].seconds[role] = result["seconds"]

    def certify(self, grader: Grader) -> None:
        for role in self.files.roles:
            self.run(role)
        solved = not self._failures
        with self._noted():
            statement = Statement(self.family)
            for finding in self.findings.values():
                statement.render(finding.variant)
        if self.family.problem.fixed:
            for finding in self._sound():
                with self._noted(finding):
                    checked = self.results["check"]
                    finding.evidence = typed.evidence(self.family, finding.variant, checked, grader)
            return
        if not solved:
            return
        with self._noted():
            independence.require(self.family)
        with self._noted():
            both: dict[str, Any] = {role: self.results[role] for role in SOLVERS}
            if all(point_id(p) in both[role] for role in both for p in self.family.anchor_points):
                self.anchors = anchors.reproduce(self.family, both, grader)
        certifier = Certifier(self.family, self.results, grader)
        for finding in self._sound():
            with self._noted(finding):
                certifier.require_agreement(finding.variant)
                finding.evidence = certifier.evidence(finding.variant)

    def replies(
        self, variant: Variant, replies: dict[str, str], grader: Grader
    ) -> dict[str, Verdict]:
        """Grade replies to the parts of a variant that is certified."""
        parts = self.findings[variant.point].evidence["parts"]
        return {
            name: grader.grade(
                reply, asking.certified(self.family, name, variant.parameters, parts[name])
            )
            for name, reply in replies.items()
        }

    def probe(self, grader: Grader) -> None:
        """Warn of slow points, and of answers that a tiny change of the parameters moves far."""
        findings = [f for f in self._sound() if f.evidence and not self.family.problem.fixed]
        for role in SOLVERS:
            usual = statistics.median([f.seconds.get(role, 0) for f in findings] or [0])
            for finding in findings:
                seconds = finding.seconds.get(role, 0)
                if seconds > min(max(_SLOW_FACTOR * usual, 2), self._limit / 2):
                    finding.warnings.append(f"slow: {role} takes {seconds:.1f} s")
        parts = {
            name: part
            for name, part in self.family.problem.parts.items()
            if any(part.tightest()) and not part.comparison and not part.symbols
        }
        nudged = [self._nudged(finding.variant) for finding in findings] if parts else []
        certifier = Certifier(self.family, self.results, grader)
        outcomes = solving.each(self.family, "reference", nudged, self._limit)
        for finding, result in zip(findings, outcomes, strict=False):
            # A point may be defined only at exact values, which says nothing of its condition.
            values = {} if isinstance(result, AssayError) else result["values"]
            for name, part in parts.items():
                if part.quantity in values:
                    question = certifier.question(finding.variant, name)
                    kept = agreement.digits(grader, question, values[part.quantity])
                    if isinstance(kept, int) and NUDGE_DIGITS - kept > MOST_LOST_DIGITS:
                        finding.warnings.append(
                            f"ill-conditioned: moving the parameters by 1e-{NUDGE_DIGITS} leaves "
                            f"{kept} digits of `{part.quantity}`"
                        )

    def _nudged(self, variant: Variant) -> solving.Point:
        values, rng = dict(variant.parameters), Random(variant.point)
        for name, parameter in self.family.problem.parameters.items():
            if parameter.type == "real" and parameter.draw and not parameter.draw.choices:
                step = Fraction(rng.choice((-1, 1)) * rng.integer(5, 10), 10 ** (NUDGE_DIGITS + 1))
                values[name] = parameters.spell(parameters.number(values[name]) * (1 + step))
        return replace(stages.variant_point(variant), parameters=values)

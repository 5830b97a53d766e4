"""Certifies a family's variants: the gold is right, and each challenge is fair."""

from dataclasses import dataclass
from typing import Any

from physassay.corpus import asking
from physassay.corpus.schema import SOLVERS
from physassay.corpus.variants import Variant, point_id
from physassay.errors import AssayError
from physassay.files import shown, write_record
from physassay.gold import agreement, anchors, errata, independence, ledger, stages
from physassay.gold.guesses import guesses
from physassay.gold.naming import GoldFiles
from physassay.gold.rounding import as_asked
from physassay.grading import Grader, Question
from physassay.values.exact import NotExact, exact
from physassay.values.render import brief
from physassay.values.tree import Tree, heads, walk

UNSHIFTED = "unshifted"


def certify(files: GoldFiles) -> None:
    with Grader() as grader:
        certificate = draft(files, grader)
        errata.settle(files, certificate, grader)
    write_record(files.path("certificate"), "certificate", certificate)


def draft(files: GoldFiles, grader: Grader) -> dict[str, Any]:
    """All the evidence, before it is compared with the gold of earlier certificates."""
    family = files.family
    functions = independence.require(family)
    solved: dict[str, Any] = {role: stages.results(files, role) for role in SOLVERS}
    certifier = _Certifier(files, solved, stages.results(files, "traps"), grader)
    variants = stages.drawn(files)
    for variant in variants:
        certifier.require_agreement(variant)
    return {
        "family": family.id,
        "gold_key": files.gold_key,
        "errata": [record["id"] for record in ledger.errata(files.ledger)],
        "code": {role: family.hashes(role) for role in (*SOLVERS, "traps")},
        "libraries": {
            role: [dict(v) for v in sorted({tuple(r["libraries"].items()) for r in found.values()})]
            for role, found in solved.items()
        },
        "independence": {
            "shared_files": [],
            "functions_compared": functions,
            "copied_functions": [],
            "check_inputs": ["parameters", *family.files("check")],
        },
        "anchors": anchors.reproduce(family, solved, grader),
        "variants": {variant.name: certifier.evidence(variant) for variant in variants},
    }


@dataclass
class _Certifier:
    files: GoldFiles
    solved: dict[str, Any]
    traps: dict[str, Any]
    grader: Grader

    def value(self, role: str, point: str, quantity: str) -> Tree:
        values = self.solved[role][point]["values"]
        if quantity not in values:
            raise AssayError(
                f"{shown(self.files.family.program(role))}: returns no `{quantity}`, which "
                f"{self.files.family.place('parts')} asks for. It returns {', '.join(values)}."
            )
        tree: Tree = values[quantity]
        return tree

    def question(self, variant: Variant, name: str, quantity: str | None = None) -> Question:
        part = self.files.family.problem.parts[name]
        gold = self.value("reference", variant.point, quantity or part.quantity)
        others = [self.value("reference", variant.point, other) for other in part.alternatives]
        return asking.question(self.files.family, name, variant.parameters, gold, others)

    def fail(self, variant: Variant, summary: str, detail: str, remedy: str) -> AssayError:
        family = self.files.family
        where = f"{shown(family.folder)}: {family.id} is not certified"
        return stages.variant_point(variant).fail(where, summary, detail, remedy)

    def require_agreement(self, variant: Variant) -> None:
        for name, part in self.files.family.problem.parts.items():
            for quantity in (part.quantity, *part.alternatives):
                question = self.question(variant, name, quantity)
                second = self.value("check", variant.point, quantity)
                if not agreement.close(self.grader, question, second, agreement.MARGIN):
                    raise self.fail(
                        variant,
                        f"its solvers disagree on `{quantity}`",
                        f"reference.py gives {brief(question.gold, 600)} "
                        f"and check.py gives {brief(second, 600)}",
                        f"They must agree {agreement.MARGIN} times more closely than the "
                        "tolerance.",
                    )

    def evidence(self, variant: Variant) -> dict[str, Any]:
        parts = {name: self._part(variant, name) for name in self.files.family.problem.parts}
        return {**vars(variant), "parts": parts}

    def _part(self, variant: Variant, name: str) -> dict[str, Any]:
        family = self.files.family
        part, question = family.problem.parts[name], self.question(variant, name)
        second = self.value("check", variant.point, part.quantity)
        source = point_id(family.source_point)
        traps = {UNSHIFTED: self.value("reference", source, part.quantity)}
        for trap, values in self.traps[variant.point]["traps"].items():
            if part.quantity in values:
                traps[trap] = values[part.quantity]
            elif part.level == "challenge":
                program = shown(family.program("traps"))
                raise AssayError(f"{program}: {trap}() returns no `{part.quantity}`. Add it.")
        evidence = {
            "level": part.level,
            "gold": question.gold,
            "check": second,
            "digits": agreement.digits(self.grader, question, second),
            "errors": self._own_errors(variant, name, question),
            "alternatives": question.alternatives,
            "rounded": self._round_trip(variant, name, question),
            "traps": traps,
        }
        if part.level == "challenge":
            guessed = guesses(part, question.gold)
            wrong = [
                *(("trap", *t) for t in traps.items()),
                *(("guess", *g) for g in guessed.items()),
            ]
            for kind, label, value in wrong:
                self._require_miss(variant, question, kind, label, value)
            evidence |= {"failed_traps": list(traps), "failed_guesses": list(guessed)}
        return evidence

    def _own_errors(self, variant: Variant, name: str, question: Question) -> dict[str, Tree]:
        """A solver that doubts its own digits does not prove them by agreeing."""
        part, found = self.files.family.problem.parts[name], dict[str, Tree]()
        rtol, atol = part.tightest()
        for role in SOLVERS:
            if (error := self.solved[role][variant.point]["errors"].get(part.quantity)) is None:
                continue
            found[role] = error
            try:
                leaves = [n for n in walk(question.gold) if n[0] in ("Float", "Rational")]
                size = max((abs(exact(leaf)[0]) for leaf in leaves), default=0)
                fine = abs(exact(error)[0]) * agreement.MARGIN <= atol + rtol * size
            except NotExact:
                fine = error[0] in ("Float", "Rational")  # too extreme to check cheaply
            if not fine:
                raise self.fail(
                    variant,
                    f"{role}.py is too unsure of `{part.quantity}`",
                    f"it reports an error of {brief(error)}",
                    f"That must be under 1/{agreement.MARGIN} of the tolerance.",
                )
        return found

    def _round_trip(self, variant: Variant, name: str, question: Question) -> Tree:
        part = self.files.family.problem.parts[name]
        if not any(part.tightest()) and "Float" in heads(question.gold):
            raise AssayError(
                f"{self.files.family.place('parts', name)}: the gold is a float, but the part has "
                "no tolerance. Set rtol, or return an exact value."
            )
        rounded = as_asked(question.gold, *question.tolerances())
        verdict = self.grader.grade(asking.filled(part, rounded), question, trusted=True)
        if not verdict:
            raise self.fail(
                variant,
                f"the gold of `{name}` fails its own grader when rounded as asked",
                verdict.reason,
                "Check the part's kind, symbols and tolerance in problem.yaml.",
            )
        return rounded

    def _require_miss(
        self, variant: Variant, question: Question, kind: str, label: str, value: Tree
    ) -> None:
        if self.grader.compare(value, question).verdict != "wrong":
            name = f"withdraw {self.files.family.id} --variant {variant.name}"
            raise self.fail(
                variant,
                f"a {kind} passes the challenge",
                f"`{label}` gives {brief(value)} and the gold is {brief(question.gold)}",
                f"Exclude such points by a constraint, or run `physassay {name}`.",
            )

"""The certified questions of a plan, for whatever asks them outside the workflow."""

from physassay.corpus import layout
from physassay.errors import AssayError, suggest, warn
from physassay.gold import certification
from physassay.grading import Grader
from physassay.models.templates import Prompts
from physassay.records import Certificate, Statement
from physassay.scoring import answer_key
from physassay.scoring.reviews import Reviews
from physassay.scoring.tasks import Task, is_gradable, task
from physassay.workflow.inputs import render
from physassay.workflow.plan import Plan


def _narrow(plan: Plan, private: bool, how: str, wording: str) -> None:
    """Keep what may be given out in a wording. `how` is the way to ask for private variants."""
    if not private:
        plan.narrow("public")
        if not plan.families:
            raise AssayError(f"Only private variants are selected. To export them, add {how}.")
    families = [plan.corpus[name] for name in plan.families]
    plan.families = [family.id for family in families if family.has_wording(wording)]
    if not plan.families:
        known = dict.fromkeys(name for family in families for name in family.wordings)
        raise AssayError(
            f"No selected family has a wording `{wording}` in {layout.WORDINGS}/. "
            + suggest(wording, known)
        )


def certified(
    plan: Plan, private: bool, how: str, wording: str
) -> tuple[list[Certificate], list[Statement]]:
    """Narrow the plan, and certify what is left."""
    _narrow(plan, private, how, wording)
    with Grader() as grader:
        certificates = [certification.obtain(plan.gold(name), grader) for name in plan.families]
    rendered = (statement for name in plan.families for statement in render(plan, name))
    return certificates, [s.wordings[wording] for s in rendered if s.split in plan.splits]


class Tasks:
    """Of challenges and checkpoints alike, in every wording, made for one family at a time."""

    def __init__(self, plan: Plan, private: bool, grader: Grader) -> None:
        self._plan, self._grader = plan, grader
        self._splits = [split for split in plan.splits if private or split == "public"]
        self._prompts, self._reviews = Prompts(plan.workspace), Reviews(plan.workspace)
        self.left_out: set[str] = set()  # families that a server or a verifier grades

    def of_family(self, family: str) -> list[Task]:
        """Empty if the plan does not select it. Otherwise it is certified, if need be."""
        plan = self._plan
        selected = family in plan.listed and plan.asks(family)
        if not selected or plan.gold(family).seeds.keys().isdisjoint(self._splits):
            return []
        certificate = certification.obtain(plan.gold(family), self._grader)
        key = answer_key.build(plan.corpus, [certificate], self._splits)
        statements = [own for own in render(plan, family) if own.split in self._splits]
        found = []
        for statement in (worded for full in statements for worded in full.wordings.values()):
            for part in statement.parts:
                if is_gradable(item := key[family, statement.variant, part]):
                    found.append(task(item, statement, plan.config, self._prompts, self._reviews))
                else:
                    self.left_out.add(family)
        return found


def tasks(plan: Plan, private: bool, how: str, wording: str) -> list[Task]:
    """Those of every selected family."""
    _narrow(plan, private, how, wording)
    with Grader() as grader:
        made = Tasks(plan, private, grader)
        found = [
            own for name in plan.families for own in made.of_family(name) if own.wording == wording
        ]
    if count := len(made.left_out):
        warn(f"{count} problems are left out, since a server or a verifier grades them.")
    return found

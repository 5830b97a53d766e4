"""The certified questions of a plan, for whatever asks them outside the workflow."""

from physassay.corpus import layout
from physassay.errors import AssayError, warn
from physassay.gold import certification
from physassay.grading import Grader
from physassay.models.templates import Prompts
from physassay.records import Certificate, Statement
from physassay.scoring import answer_key
from physassay.scoring.reviews import Reviews
from physassay.scoring.tasks import Task, is_gradable, task
from physassay.workflow.inputs import render
from physassay.workflow.plan import Plan


def certified(plan: Plan, private: bool, how: str) -> tuple[list[Certificate], list[Statement]]:
    """Narrow the plan to what may be given out, and certify it. `how` asks for private ones."""
    if not private:
        plan.narrow("public")
        if not plan.families:
            raise AssayError(f"Only private variants are selected. To export them, add {how}.")
    with Grader() as grader:
        certificates = [certification.obtain(plan.gold(name), grader) for name in plan.families]
    rendered = (statement for name in plan.families for statement in render(plan, name))
    return certificates, [statement for statement in rendered if statement.split in plan.splits]


def require_terse(plan: Plan, how: str) -> None:
    """`how` asked for the terse wording."""
    if not any(plan.corpus[name].terse for name in plan.families):
        raise AssayError(f"No selected family has a {layout.TERSE}. Write one, or leave out {how}.")


def tasks(plan: Plan, private: bool, how: str) -> list[Task]:
    """Of challenges and checkpoints alike, in both wordings."""
    certificates, statements = certified(plan, private, how)
    key = answer_key.build(plan.corpus, certificates, plan.splits)
    prompts, reviews = Prompts(plan.workspace), Reviews(plan.workspace)
    wordings = [(statement, False) for statement in statements]
    wordings += [(statement.terse, True) for statement in statements if statement.terse]
    found, left_out = [], set()
    for statement, terse in wordings:
        for part in statement.parts:
            item = key[statement.family, statement.variant, part]
            if is_gradable(item):
                found.append(task(item, statement, plan.config, prompts, reviews, terse))
            else:
                left_out.add(item.family.id)
    if left_out:
        warn(f"{len(left_out)} problems are left out, since a server or a verifier grades them.")
    return found

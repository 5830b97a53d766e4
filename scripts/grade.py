"""Give every attempt its outcome."""

import contextlib
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from physassay.errors import warn
from physassay.records import Attempt, Graded
from physassay.scoring import attempts, controls
from physassay.scoring.answer_key import build
from physassay.scoring.grade_cache import GradeCache
from physassay.scoring.reviews import Reviews
from physassay.scoring.verdicts import Verdicts
from physassay.scoring.versions import Labels
from physassay.storage.derived import Derived, write_blocks
from physassay.storage.files import write_bytes
from physassay.workflow import inputs, job, keys
from physassay.workflow.plan import Plan


def lacks_overlays(plan: Plan, family: str) -> bool:
    drawn = any(part.comparison for part in plan.corpus[family].problem.parts.values())
    return drawn and not (plan.workspace.results / "overlays" / family).exists()


def main(
    plan: Plan,
    cores: int,
    table: Path,
    output: Path,
    *,
    answer_key: Path,
    statements: Path,
    replies: list[Path],
) -> None:
    plan.try_tasks()
    workspace = plan.workspace
    # Before anything is read, so that whatever is added meanwhile makes the output outdated.
    given = [keys.of_input(plan, path) for path in (answer_key, statements, *replies)]
    name, setting = keys.graded(plan, given), keys.grading(plan)
    reviews, verdicts = Reviews(workspace), Verdicts(workspace, plan.config)
    key = build(plan.corpus, inputs.certificates(plan, answer_key), plan.splits)
    labels = Labels(workspace, plan.config, key, inputs.statements(plan, statements))
    items = defaultdict(list)
    for item in key.values():
        items[item.family.id].append(item)
    for wording in plan.wordings:
        if not any(plan.corpus[name].has_wording(wording) for name in plan.families):
            warn(f"`protocols` names {wording}, but no family of this run has that wording.")
    with contextlib.ExitStack() as stack:
        paths = answer_key, statements, *replies
        files = [stack.enter_context(contextlib.closing(Derived(path))) for path in paths]
        own = keys.graded_families(plan, setting, files, reviews.history)
        cache = GradeCache(workspace.work / "grade_cache.jsonl", own, labels.gold)
        labels.gold = cache.stand_ins
        changed = [f for f in plan.families if not cache.is_current(f) or lacks_overlays(plan, f)]
        origins: list[int] = []

        def made() -> Iterator[Attempt]:
            for family in changed:
                verdicts.known |= cache.verdicts(family)
                sources = [file.records(family, Attempt) for file in files[2:]]
                built_in = list(controls.attempts(items[family], plan.config.runs, plan.wordings))
                sources.insert(len(plan.without_tools + plan.agents), built_in)  # before imports
                for number, source in enumerate(sources):
                    origins.extend([number] * len(source))
                    yield from source

        graded = attempts.grade(made(), key, labels, verdicts, reviews, cores)
    by_family, lasting = defaultdict[str, list[Graded]](list), True
    for number, attempt in zip(origins, graded, strict=True):
        by_family[attempt.family].append(replace(attempt, source=number))
    for family in changed:
        kept, whole = verdicts.lasting(family)
        cache.put(family, by_family.pop(family, []), kept, whole)
        lasting &= whole
    cache.save()
    blocks, rows, item_rows, count = cache.outputs()
    known = max(0, count - verdicts.new)
    print(f"Graded {verdicts.new} new answers; {known} were known.", file=sys.stderr)
    write_blocks(output, keys.header(plan, name if lasting else "", given), blocks)
    write_bytes(table.with_name("items.csv"), item_rows)
    write_bytes(table, rows)


if __name__ == "__main__":
    job.run(main)

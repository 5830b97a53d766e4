"""The commands that print conversations: try and transcript."""

from typing import Annotated

import typer

from physassay.cli import options
from physassay.errors import AssayError
from physassay.models.accounting import total
from physassay.terminal import plain, print_json
from physassay.workflow import preview
from physassay.workflow.plan import Plan
from physassay.workflow.preview import Preview
from physassay.workspace import Workspace


def _print(shown: Preview) -> None:
    lines = [f"=== {shown.entry} at {shown.id} ({shown.protocol}, {shown.track}, run {shown.run})"]
    for turn in shown.turns:
        sections = [("reasoning", turn.get("reasoning")), (turn["role"], turn.get("text"))]
        for call in turn.get("calls", ()):
            sections.append((f"call of {call['name']}", call["arguments"]))
            sections.append(("result", call.get("result")))
        for title, text in sections:
            if text:
                # Indented, so that no reply can pass for a verdict.
                body = (f"    {line}".rstrip() for line in str(text).splitlines())
                lines += [f"--- {' '.join(title.split())}", *body]
    facts = {
        "Verdict": f"{shown.outcome} ({shown.reason})" if shown.reason else shown.outcome,
        "Answer": shown.answer,
        "Served by": shown.served_by,
        "Date": shown.date,
        "Cost": "unknown" if shown.cost_usd is None else f"${shown.cost_usd:.4f}",
        "Note": shown.note,
    }
    lines += [f"{name}: {' '.join(value.split())}" for name, value in facts.items() if value]
    print(plain("\n".join(lines)) + "\n", flush=True)


def try_model(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model id, or an entry.")],
    count: Annotated[int, typer.Option(min=1, help="How many problems to ask.")] = 2,
    private: Annotated[bool, typer.Option("--private", help="Ask private problems.")] = False,
    overrides: options.Overrides = None,
) -> None:
    """Ask a couple of problems, and print each conversation, verdict and cost."""
    given = options.overrides(overrides) | {"models": [model], "protocols": ["challenge"]}
    plan = Plan(Workspace.require(), given | {"allow_incomplete": False})
    if model not in plan.config.selected():
        raise AssayError(f"`{model}` is a control, which asks no model. Name a model or an entry.")
    plan.narrow("private" if private else "public")
    if not plan.families:
        remedy = "Leave --private out." if private else "To print private ones, add --private."
        raise AssayError(f"No {'private' if private else 'public'} problem is selected. {remedy}")
    found = []
    for shown in preview.new_previews(plan, model, count):
        _print(shown)
        found.append(shown)
    if not found:
        raise AssayError(
            f"config.yaml: entry {model} is frozen with no answer to these problems, or has no "
            "track that they allow."
        )
    right = sum(own.outcome == "correct" for own in found)
    cost = total(own.cost_usd for own in found)
    spent = "an unknown cost" if cost is None else f"${cost:.4f}"
    print(f"{right} of {len(found)} correct, for {spent}. The replies are stored, and are reused.")


def transcript(
    entry: Annotated[str, typer.Argument(metavar="ENTRY")],
    attempt: Annotated[str, typer.Argument(metavar="FAMILY/VARIANT/PART")],
    run: Annotated[int | None, typer.Option(min=1, help="By default, every run.")] = None,
    protocol: Annotated[str | None, typer.Option(help="Only under this protocol.")] = None,
    track: Annotated[str | None, typer.Option(help="Only on this track.")] = None,
    wording: Annotated[str | None, typer.Option(help="One that `history` lists.")] = None,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Print an entry's stored attempts at one part. It makes no call."""
    plan = options.plan_or_last(overrides)
    if len(place := attempt.split("/")) != 3:
        raise AssayError(f"`{attempt}`: write it as in xxz-ring/public-0/challenge.")
    family, variant, _ = place
    if run and run > plan.config.runs:
        plan = Plan(plan.workspace, plan.overrides | {"runs": run})

    def chosen(found: list[Preview]) -> list[Preview]:
        wanted = {"id": attempt, "run": run, "protocol": protocol, "track": track}
        return [
            own for own in found if all(v in (None, getattr(own, n)) for n, v in wanted.items())
        ]

    found = [] if wording else chosen(preview.stored_previews(plan, entry, family, variant))
    found = found or chosen(
        preview.earlier_previews(plan.workspace, entry, family, variant, wording)
    )
    if not found:
        plan.corpus.require(family)
        raise AssayError(
            f"private/responses/: holds no such attempt of `{entry}` at {attempt}. "
            f"`physassay history {family}` lists the entries that have tried the family."
        )
    if as_json:
        print_json(found)
    for shown in () if as_json else found:
        _print(shown)

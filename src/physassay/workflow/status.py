"""What is solved, asked and spent. It only reads and takes no lock, so it works during a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from physassay.config import Entry
from physassay.corpus.schema import DERIVED
from physassay.gold import certification, known_points, stages
from physassay.models import accounting, store
from physassay.models.estimate import Forecast, estimate
from physassay.records import Amount, Call
from physassay.storage.lines import Reader
from physassay.workflow.inputs import render
from physassay.workflow.plan import Plan
from physassay.workflow.questions import Questions


@dataclass(frozen=True)
class Solving:
    family: str
    basis: str
    variants: int
    solved: dict[str, int]  # points, by program
    points: dict[str, int]
    certified: bool


@dataclass(frozen=True)
class Paid:
    """The calls in one store."""

    entry: str
    use: str  # no-tools, agent or referee
    calls: int
    cost_usd: Amount


def solving(plan: Plan, family: str) -> Solving:
    files = plan.gold(family)
    drawn = stages.Inputs(stages.draw(files))
    solved, points = {}, {}
    for role in files.roles:
        if role not in DERIVED:
            wanted = stages.points(files.family, role, drawn).keys()
            solved[role], points[role] = (
                len(wanted & known_points.known(files, role).keys()),
                len(wanted),
            )
    certified = files.path("certificate").exists()
    return Solving(family, files.family.basis, len(drawn.variants), solved, points, certified)


def forecasts(plan: Plan) -> list[Forecast]:
    """The calls that each selected entry has yet to make."""
    statements = (s for name in plan.families for s in render(plan, name, solving=False))
    stored = filter(Path.exists, (plan.gold(name).path("certificate") for name in plan.families))
    questions = Questions(plan, statements, map(certification.read, stored))
    config, rows = plan.config, []
    for name, entry in config.selected().items():
        if entry.without_tools:
            rows.append(estimate(name, questions.conversations, config, plan.workspace))
        if entry.agent_tracks:
            rows.append(questions.runner(store.label(name)).estimate())
    return rows


def paid(plan: Plan) -> Iterator[Paid]:
    """Of every store, whether or not its entry is selected."""
    entries = plan.config.entries | plan.config.selected()
    for folder in sorted(plan.workspace.responses.glob("*.*/")):
        reader, calls, settings = Reader(folder, "reply"), [], dict[str, Any]()
        for fields in reader.new():
            settings = fields.get("settings", settings)
            if "input_tokens" in fields:
                calls.append(reader.typed(fields, Call))
        if not calls:
            continue
        own = {key: value for key, value in settings.items() if key != "agent"}
        matching = (pair for pair in entries.items() if store.settings(pair[1]) == own)
        name, entry = next(matching, (own["model"], Entry(model=own["model"])))
        use = "agent" if "agent" in settings else "no-tools"
        cost = accounting.usage(calls, entry.prices).cost_usd
        yield Paid(name, "referee" if store.is_referees(settings) else use, len(calls), cost)

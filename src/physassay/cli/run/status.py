"""The commands that count a run's calls and their cost: estimate and status."""

import json
from collections import Counter

import msgspec

from physassay.cli import options
from physassay.errors import warn
from physassay.models.accounting import total
from physassay.models.spending import Spending
from physassay.terminal import print_json, print_table
from physassay.workflow.status import Status


def estimate(overrides: options.Overrides = None, as_json: options.Json = False) -> None:
    """Show the calls that a run would make, and their likely cost. It makes none."""
    from physassay.workflow.forecasts import Forecasts

    plan = options.plan(overrides)
    config, rows = plan.config, Forecasts(plan).priced()
    warnings = []
    if rows:
        from physassay.workflow.advice import on_entries

        warnings = [f"{name}: {found.text}" for name, found in on_entries(plan.workspace, config)]
    for text in warnings:
        warn(text)
    cost, spending = total(row.cost_usd for row in rows), Spending(plan.workspace, config)
    spent = round(spending.total, 9)
    if as_json:
        figures = {
            "cost_usd": cost,
            "spent_usd": spent,
            "budget_usd": config.budget_usd,
            "assumed_usd": round(spending.assumed, 9),
            "warnings": warnings,
        }
        print_json({"entries": rows, **figures})
        return
    if not rows:
        print("No model is selected, and controls are free. Try --config models=openai/gpt-6-sol")
        return
    print_table(
        "Calls not yet in the store",
        ("entry", "stored calls", "new calls", "input tokens", "output tokens", "cost", "lengths"),
        (
            [_dollars(v) if k == "cost_usd" or v is None else v for k, v in vars(row).items()]
            for row in rows
        ),
    )
    budget = "unlimited" if config.budget_usd is None else _dollars(config.budget_usd)
    print(f"Likely cost: {_dollars(cost)}. Spent so far: {_dollars(spent)}. Budget: {budget}.")
    if spending.assumed:
        print(
            f"Of the spending, {_dollars(spending.assumed)} is assumed, for calls with no figures."
        )
    known = sum(row.cost_usd or 0 for row in rows)
    if config.budget_usd is not None and known and spent + known > config.budget_usd:
        print("The run would probably stop at the budget. Raise budget_usd to finish it.")


def status(overrides: options.Overrides = None, as_json: options.Json = False) -> None:
    """Show what is solved, asked and spent, also during a run. It uses the last run's --config."""
    plan = options.plan_or_last(overrides)
    found, budget = Status(plan), plan.config.budget_usd
    families, left, spent = list(found.solving()), list(found.asking()), found.spent()
    if as_json:
        tables = {"families": families, "entries": left, **vars(spent), "budget_usd": budget}
        print(msgspec.json.format(json.dumps(tables, default=vars)))
        return
    rows: list[list[object]] = [
        [
            row.family,
            row.basis,
            row.variants,
            ", ".join(f"{role} {n}/{row.points[role]}" for role, n in row.solved.items()),
            "yes" if row.certified else "not yet",
        ]
        for row in families
        if row.points
    ]
    if rows:
        print_table("Solved", ("family", "basis", "variants", "points solved", "certified"), rows)
    if fixed := Counter(row.benchmark for row in families if not row.points):
        certified = Counter(row.benchmark for row in families if not row.points and row.certified)
        rows = [[name, count, certified[name]] for name, count in sorted(fixed.items())]
        print_table("Problems with no solver", ("benchmark", "problems", "certified"), rows)
    if left:
        rows = [
            [r.entry, r.stored_calls, "unknown" if r.new_calls is None else r.new_calls]
            for r in left
        ]
        print_table("Asked", ("entry", "calls stored", "calls left"), rows)
    if spent.stores:
        rows = [[row.entry, row.use, row.calls, _dollars(row.cost_usd)] for row in spent.stores]
        print_table("Stored calls", ("entry", "use", "calls", "cost"), rows)
    limit = "unlimited" if budget is None else _dollars(budget)
    print(f"Spent so far: {_dollars(spent.spent_usd)}. Budget: {limit}.")
    if spent.open_calls:
        print(f"That includes the most that {spent.open_calls} unfinished calls can cost.")


def _dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:.2f}"

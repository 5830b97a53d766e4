"""The leaderboard: one row for each entry, track, protocol and split."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from physassay.config import PROTOCOLS
from physassay.grading import OUTCOMES
from physassay.models.accounting import TOKENS, TOOL_CALLS, total
from physassay.report.attempts import Row
from physassay.stats import Score, score

GROUP = ("entry", "track", "protocol", "level", "split")
COLUMNS = (
    *GROUP,
    *("control", "rank", "families", "variants", "attempts", *OUTCOMES),
    *("accuracy", "ci_low", "ci_high", "consistent", "accepted_by_review", "rejected_by_review"),
    *(*TOKENS, "cost_usd", *TOOL_CALLS, "complete", "gold_version"),
)
DIGITS = 6


def grouped(attempts: Iterable[Row]) -> dict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for attempt in attempts:
        groups[tuple(attempt[column] for column in GROUP)].append(attempt)
    return groups


def scored(attempts: list[Row], outcome: Callable[[Row], str] = lambda a: a["outcome"]) -> Score:
    return score((a["family"], a["variant"], a["part"], outcome(a) == "correct") for a in attempts)


def build(attempts: list[Row]) -> list[Row]:
    rows = [_row(group) for group in grouped(attempts).values()]
    for row in rows:
        # Neither a control nor a row with missing attempts has a place among the models.
        if not row["control"] and row["complete"]:
            rivals = [
                r for r in rows if _board(r) == _board(row) and r["complete"] and not r["control"]
            ]
            row["rank"] = 1 + sum(rival["accuracy"] > row["accuracy"] for rival in rivals)
    return sorted(rows, key=lambda r: (_board(r), r["control"], -r["accuracy"], r["entry"]))


def _board(row: Row) -> tuple[Any, ...]:
    return PROTOCOLS.index(row["protocol"]), row["track"], row["split"]


def _row(attempts: list[Row]) -> Row:
    outcomes, reviews = (Counter(a[column] for a in attempts) for column in ("outcome", "review"))
    answered = [attempt for attempt in attempts if attempt["requests"] or attempt["control"]]
    figures = {
        name: total(attempt[name] for attempt in answered) if answered else None
        for name in (*TOKENS, "cost_usd", *TOOL_CALLS)
    }
    row: Row = {
        **{column: attempts[0][column] for column in (*GROUP, "control", "gold_version")},
        **scored(attempts)._asdict(),
        **{outcome: outcomes[outcome] for outcome in OUTCOMES},
        **figures,
        "attempts": len(attempts),
        "accepted_by_review": reviews["accept"],
        "rejected_by_review": reviews["reject"],
        "complete": all(attempt["complete"] for attempt in attempts),
    }
    return {name: round(v, DIGITS) if isinstance(v, float) else v for name, v in row.items()}


def metrics(rows: list[Row]) -> dict[str, Any]:
    """The scores as `dvc metrics` reads them."""
    nested: dict[str, Any] = {}
    for row in rows:
        board = nested.setdefault(row["entry"], {}).setdefault(row["track"], {})
        board.setdefault(row["protocol"], {})[row["split"]] = {"accuracy": row["accuracy"]}
    return nested

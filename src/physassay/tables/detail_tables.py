"""The tables that describe a run: its entries, problems, costs and failures."""

from collections import Counter
from collections.abc import Iterable

from pandas import DataFrame

from physassay.grading import OUTCOMES
from physassay.models.accounting import TOKENS, total
from physassay.tables import frames
from physassay.tables.results import PLACE, Results, place
from physassay.tables.standing import BOARD, title
from physassay.tables.table import UNKNOWN, Panel, Table, View, amount, dollars, panels, percent

_SETTINGS = ("model", "reasoning_effort", "thinking_budget", "max_tokens", "temperature")
_TALLY = ("correct", "attempts", "accuracy")


def tables(results: Results) -> list[Table]:
    makers = (_setups, _coverage, _grid, _checkpoints, _cost, _outcomes, _traps)
    return [make(results) for make in makers]


def _heading(column: str) -> str:
    return column.removeprefix("metadata.").replace("_", " ").capitalize()


def _view(rows: DataFrame, columns: Iterable[str]) -> View:
    return {_heading(column): rows[column] for column in columns}


def _setups(results: Results) -> Table:
    entries, found = results.config.selected(), []
    models = {a.entry: a.model for a in results.attempts if a.model is not None}
    ran = (entries[name] for name in set(results.rows.entry) & entries.keys())
    keys = sorted({key for entry in ran for key in entry.metadata})
    for (name,), group in frames.groups(results.rows.sort_values("entry"), ["entry"]):
        settings: list[object] = [models.get(name), None, None, None, None]
        harness: str | None = "control" if group.control.iloc[0] else "imported"
        metadata = {}
        if entry := entries.get(name):
            settings = [getattr(entry, setting) for setting in _SETTINGS]
            harness = entry.harness_name if entry.agent_tracks else None
            metadata = {key: str(value) for key, value in entry.metadata.items()}
        tracks = ", ".join(sorted(set(group.track)))
        found.append((name, *settings, harness, tracks, max(group.runs), *map(metadata.get, keys)))
    columns = ("entry", *_SETTINGS, "harness", "tracks", "runs", *(f"metadata.{k}" for k in keys))
    rows, headings = frames.frame(found, columns), list(map(_heading, columns))
    view: View = {
        column if "." in column and headings.count(heading) > 1 else heading: rows[column]
        for heading, column in zip(headings, columns, strict=True)
    }
    note = "A setting that is not shown was the provider's default."
    return Table("entries", "Entries", note, columns, rows, panels(rows, view, by=()))


def _coverage(results: Results) -> Table:
    scored, found = dict.fromkeys((a.benchmark, a.family) for a in results.attempts), []
    for benchmark, family in scored:
        problem = results.problems[family]
        kinds = [("field", name) for name in problem.fields]
        kinds.append(("research type", problem.research_type or "unclassified"))
        kinds += [("origin", problem.origin or "unclassified"), ("total", "all families")]
        if len(problem.fields) > 1:
            kinds.append(("total", "in several fields"))
        found += [(benchmark, *kind, 1, len(problem.checkpoints)) for kind in kinds]
    columns = ("benchmark", "kind", "name", "families", "checkpoints", "share")
    rows = frames.frame(found, columns[:-1]).groupby(list(columns[:3]), as_index=False).sum()
    rows = rows.sort_values(["benchmark", "kind", "families"], ascending=[True, True, False])
    sizes = rows.benchmark.map(Counter(benchmark for benchmark, _ in scored))
    rows = frames.rounded(rows.assign(share=rows.families / sizes))
    view = _view(rows, columns[1:-1]) | {"Share (%)": percent(rows.share)}
    note = "A family counts in each of its fields."
    return Table("coverage", "Coverage", note, columns, rows, panels(rows, view, ["benchmark"]))


def _tally(attempts: DataFrame, by: list[str]) -> DataFrame:
    """The right attempts of each row of the leaderboard, at each value of `by`."""
    marked = attempts.assign(right=attempts.outcome == "correct")
    groups = marked.groupby([*PLACE, *by], sort=False, as_index=False)
    counted = groups.agg(correct=("right", "sum"), attempts=("right", "size"))
    rows = frames.rounded(counted.assign(accuracy=counted.correct / counted.attempts))
    labels, fractions = [], []
    for row in frames.rows(rows):
        remarks = ", ".join(
            word for word in (row.track, row.caveat) if word not in ("", "no-tools")
        )
        labels.append(f"{row.entry} ({remarks})" if remarks else row.entry)
        fractions.append(f"{row.correct}/{row.attempts}")
    return rows.assign(label=labels, fraction=fractions)


def _crossed(rows: DataFrame, down: str, across: str) -> tuple[list[str], list[list[str]]]:
    """The headings, and a line of fractions for each value of `down`."""
    table = rows.pivot(index=down, columns=across, values="fraction")
    table = table.reindex(index=rows[down].unique(), columns=rows[across].unique()).fillna(UNKNOWN)
    return list(table.columns), list(map(list, table.itertuples()))


def _grid(results: Results) -> Table:
    rows = _tally(results.tried[results.tried.protocol == "challenge"], ["family"])
    rows = rows.sort_values("family", kind="stable")
    shown, solved = [], {}
    for key, board in sorted(frames.groups(rows, ("benchmark", "split")), key=lambda pair: pair[0]):
        # An entry with attempts missing cannot say what is solved by all, or by none.
        whole, right = board[board.caveat == ""].label.nunique(), board[board.correct > 0]
        some, surely = set(right.family), Counter(right[right.caveat == ""].family)
        heads, lines = _crossed(board, "family", "label")
        for line in lines:
            by = "all" if surely[line[0]] == whole else "some" if line[0] in some else "none"
            line.append(by if whole else UNKNOWN)
            solved[*key, line[0]] = (by == "all", by == "none") if whole else (None, None)
        sets = Counter(line[-1] for line in lines)
        caption = f"{title(key)} ({sets['all']} solved by all, {sets['none']} by none)"
        shown.append(Panel(caption, ["Family", *heads, "Solved by"], lines))
    names = ("solved_by_all", "solved_by_none")
    flags = [solved[row.benchmark, row.split, row.family] for row in frames.rows(rows)]
    rows = frames.plain(rows).join(frames.frame(flags, names))
    columns = (*PLACE, "family", *_TALLY, *names)
    note = "Correct attempts at each family's challenges. One is enough to count as solved."
    return Table("grid", "Problems by entry and track", note, columns, rows, shown, public=False)


def _checkpoints(results: Results) -> Table:
    rows, shown = _tally(results.tried[results.tried.level == "checkpoint"], ["family", "part"]), []
    for key, group in frames.groups(rows, (*BOARD, "family")):
        heads, lines = _crossed(group, "label", "part")
        shown.append(Panel(title(key), ["Entry", *heads], lines))
    columns = (*PLACE, "family", "part", *_TALLY)
    note = "Correct attempts at each checkpoint, in the order that they are asked."
    return Table("checkpoints", "Checkpoints", note, columns, rows, shown, public=False)


def _cost(results: Results) -> Table:
    found = []
    for row in frames.rows(results.rows):
        answered = row.attempts - row.provider_error
        units, figures = (answered / row.parts, answered, row.correct), []
        for spent in (row.cost_usd, total([row.input_tokens, row.output_tokens])):
            figures.append(spent)
            figures += [spent / count if count and spent is not None else None for count in units]
        found.append(figures)
    pers = ("", "_per_run", "_per_problem", "_per_solved")
    names = [f"{spent}{per}" for spent in ("cost_usd", "tokens") for per in pers]
    rows = frames.rounded(results.rows.drop(columns="cost_usd").join(frames.frame(found, names)))
    view: View = {"Entry": rows.entry}
    for name in names:
        cells = amount(rows[name]) if name.startswith("tokens") else map(dollars, rows[name])
        view[_heading(name).replace("Cost usd", "$")] = cells
    columns = (*PLACE, "runs", "attempts", "correct", "accuracy", *TOKENS, *names)
    note = "Tokens are input and output, with reasoning. Per problem is per attempt at one part."
    return Table("cost", "Tokens and cost", note, columns, rows, panels(rows, view))


def _outcomes(results: Results) -> Table:
    found = [
        (*place(row), outcome, getattr(row, outcome), getattr(row, outcome) / row.attempts)
        for row in frames.rows(results.graded)
        for outcome in OUTCOMES
        if outcome != "correct"
    ]
    columns, note = (*PLACE, "outcome", "attempts", "share"), "Every attempt has one outcome."
    shown = panels(results.graded, _view(results.graded, ("entry", "attempts", *OUTCOMES)))
    rows = frames.rounded(frames.frame(found, columns))
    return Table("outcomes", "Failures by outcome", note, columns, rows, shown)


def _traps(results: Results) -> Table:
    tried, found = results.tried, []
    for where, group in frames.groups(
        tried[(tried.trap != "") & (tried.outcome == "wrong")], PLACE
    ):
        counted = group.groupby(["family", "trap"], as_index=False).size()
        found += [(*where, *row) for row in frames.rows(DataFrame(counted))]
    columns = (*PLACE, "family", "trap", "attempts")
    rows = frames.frame(found, columns)
    note = "Wrong answers that equal a named, tempting solution."
    shown = panels(rows, _view(rows, columns[4:]))
    return Table("traps", "Failures by trap", note, columns, rows, shown, public=False)

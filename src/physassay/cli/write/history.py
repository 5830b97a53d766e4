"""The history command."""

import difflib

from physassay.cli import options
from physassay.corpus.family import Corpus
from physassay.history.revisions import revisions_of
from physassay.records import FULL
from physassay.terminal import plain, print_json, print_table
from physassay.workspace import Workspace


def history(name: options.FamilyName, as_json: options.Json = False) -> None:
    """Show each wording that a family has had, with every entry's score on it."""
    found = revisions_of(Corpus(Workspace.require()), name)
    if as_json:
        print_json(found)
        return
    earlier: dict[str, list[str]] = {}
    for own in found:
        label = own.wording if own.name == FULL else f"{own.wording} ({own.name})"
        when = f"first scored on {own.date}" if own.date else "not yet scored"
        print(plain(f"Wording {label}, {when}{' (the present one)' if own.present else ''}\n"))
        lines = own.text.splitlines()
        if own.name in earlier:
            lines = list(difflib.unified_diff(earlier[own.name], lines, n=0, lineterm=""))
            lines = [line for line in lines[2:] if not line.startswith("@@")]
        earlier[own.name] = own.text.splitlines()
        print(plain("".join(f"    {line}".rstrip() + "\n" for line in lines)))
        rows = [
            [
                score.entry,
                f"{score.protocol}, {score.track}, {score.split}",
                "awaiting grading" if score.accuracy is None else f"{score.accuracy:.1%}",
                ", ".join(f"{count} {outcome}" for outcome, count in score.outcomes.items()),
                score.prompts_version,
                score.date,
                "graded before the last erratum" if score.before_erratum else "",
            ]
            for score in own.scores
        ]
        if rows:
            print_table("", ("entry", "on", "accuracy", "attempts", "prompts", "date", ""), rows)

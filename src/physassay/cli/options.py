"""Options that several commands share."""

import contextlib
from typing import Annotated, Any

import typer
import yaml

from physassay import config
from physassay.corpus.family import Corpus
from physassay.errors import AssayError
from physassay.gold.keys import GoldFiles
from physassay.workflow.keys import last_overrides
from physassay.workflow.plan import Plan
from physassay.workspace import Workspace

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="Override config.yaml, as for Snakemake."),
]
FamilyName = Annotated[str, typer.Argument(metavar="FAMILY")]
WordingName = Annotated[
    str | None,
    typer.Option("--wording", metavar="NAME", help="Use wordings/NAME.md, and not the statement."),
]
Terse = Annotated[bool, typer.Option("--terse", help="The same as --wording terse.")]


def pairs(items: list[str] | None, option: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in items or []:
        name, equals, value = item.partition("=")
        if not equals:
            raise AssayError(f"{option} {item}: write it as NAME=VALUE.")
        if name.strip() in found:
            raise AssayError(f"{option}: `{name}` is given twice. Keep one.")
        found[name.strip()] = value
    return found


def _value(text: str) -> object:
    """The same readings, in the same order, as Snakemake tries."""
    for read in (int, float, {"True": True, "False": False}.__getitem__):
        with contextlib.suppress(ValueError, KeyError):
            return read(text)
    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return text


def overrides(items: list[str] | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for item in items or []:
        ((key, text),) = pairs([item], "--config").items()
        found = config.overlaid(found, {key: _value(text.strip("'\""))})
    return found


def plan(items: list[str] | None, workspace: Workspace | None = None) -> Plan:
    made = Plan(workspace or Workspace.find(), given := overrides(items))
    config.warn_of_foreign(given)
    return made


def plan_or_last(items: list[str] | None) -> Plan:
    """With no --config, it takes that of the last run."""
    workspace = Workspace.require()
    return plan(items) if items else Plan(workspace, last_overrides(workspace))


def gold_files(name: str, items: list[str] | None) -> GoldFiles:
    """One family's. Unlike a plan, it needs no secret seed for a private family."""
    workspace = Workspace.find()
    settings = config.load(workspace.config, overrides(items))
    return GoldFiles(Corpus(workspace)[name], settings)

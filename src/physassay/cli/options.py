"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

from physassay.errors import AssayError
from physassay.workspace import Workspace

if TYPE_CHECKING:
    from physassay.workflow.plan import Plan

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="Override config.yaml. May be repeated."),
]
FamilyName = Annotated[str, typer.Argument(metavar="FAMILY")]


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


def plan(overrides: list[str] | None, workspace: Workspace | None = None) -> "Plan":
    from physassay.workflow.plan import Plan

    return Plan(workspace or Workspace.find(), pairs(overrides, "--config"))

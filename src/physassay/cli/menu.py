"""The commands under their headings, as `--help` lists them."""

from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperGroup

Commands = dict[str, Callable[..., None] | typer.Typer]


def build(headings: dict[str, Commands]) -> typer.Typer:
    class Menu(TyperGroup):
        # Typer's own headings need Rich, whose import would triple the time of `--help`.
        def format_commands(self, ctx: Any, formatter: Any) -> None:
            width = max(map(len, self.commands))
            for heading, names in headings.items():
                with formatter.section(heading):
                    formatter.write_dl(
                        [(n.ljust(width), self.commands[n].get_short_help_str(200)) for n in names]
                    )

    app = typer.Typer(cls=Menu, add_completion=False, no_args_is_help=True, rich_markup_mode=None)
    app.pretty_exceptions_enable = False  # a traceback with local variables could show a key
    for commands in headings.values():
        for name, command in commands.items():
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name)
            else:
                app.command(name)(command)
    return app

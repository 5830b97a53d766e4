"""Moving problems and answers in and out."""

from physassay.cli.menu import Commands
from physassay.cli.move import exports, imports, submit, tasks

COMMANDS: Commands = {
    "import": imports.app,
    "export": exports.app,
    "submit": submit.app,
    "check-tasks": tasks.check_tasks,
}

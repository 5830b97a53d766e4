"""Releasing a benchmark, and keeping its private side private."""

from physassay.cli.menu import Commands
from physassay.cli.publish import private, releases

COMMANDS: Commands = {
    "release": releases.app,
    "private": private.app,
    "leaks": private.leaks,
}

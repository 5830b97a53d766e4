"""What the first release left out of its exports and imports."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from physassay.errors import warn
from physassay.migrations.format_1 import Fields

_WORDS = 8  # characters of the hash of a question's words
_ADDED = ".added.tar"


def exported_version(given: str, attached: str) -> str:
    """A question's version in an export, which named the words and not the attachments."""
    return given + attached if len(given) == _WORDS else given


def warn_of_unknown_attachments(attempts: Iterable[tuple[Any, str]]) -> None:
    """Takes each imported attempt with the hash of its question's attachments."""
    if count := sum(bool(attached) for attempt, attached in attempts if attempt.attached is None):
        warn(
            f"{count} imported answers do not record their attachments, and count even if those "
            "have changed. If they have not, import the same answers again."
        )


def completed_trial(
    stored: Any, fields: Fields, attached: str, make: Callable[[Fields], Any]
) -> list[Any]:
    """The attempt to store for a Harbor trial that was imported without its reward or files."""
    if stored.trial_reward is None and "trial_reward" in fields:
        return [make(fields | {"run": stored.run, "entry": stored.entry})]
    return [replace(stored, attached=attached)] if stored.attached is None and attached else []


def added_original(path: Path) -> Path:
    """Where a Harbor task's archive goes if the task was imported without one."""
    return path.with_suffix(_ADDED)


def is_added(path: Path) -> bool:
    """Such an archive enters no key, so that the task's stored attempts stay valid."""
    return path.name.endswith(_ADDED)

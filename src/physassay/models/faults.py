"""The three things that can be done about a call that fails."""

import re

from physassay.errors import AssayError


def quoted(status: object, text: str) -> str:
    """Marks a provider's own words, which may repeat a private statement."""
    return f"status {status} «{text.replace('»', '')}»"


def unquoted(message: str) -> str:
    return re.sub(" «[^»]*»", "", message)


class Transient(Exception):
    """Try the call again, after at least `retry_after` seconds."""

    def __init__(self, text: str, retry_after: float = 0, unreachable: bool = False) -> None:
        super().__init__(text)
        self.retry_after = retry_after
        self.unreachable = unreachable


class Failed(Exception):
    """Give up this call for now. It is not stored, so a rerun tries it again."""


class EntryStopped(AssayError):
    """Make no further call for this entry."""

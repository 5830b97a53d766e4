"""The errors that users meet."""


class AssayError(Exception):
    """A problem that the user can fix. Its text names the file, the cause and the remedy."""


class DomainError(ValueError):
    """Raised by a solver at parameters for which its physics is not defined."""


class PrivateError(AssayError):
    """An error about private data. Its text is safe to log, and `detail` is not."""

    def __init__(self, summary: str, detail: str) -> None:
        super().__init__(summary)
        self.detail = detail

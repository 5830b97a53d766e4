"""The errors that users meet."""


class AssayError(Exception):
    """A problem that the user can fix. Its text names the file, the cause and the remedy."""


class DomainError(ValueError):
    """Raised by a solver at parameters for which its physics is not defined."""

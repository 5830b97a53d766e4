"""Turns what earlier releases stored into today's records, so that no other module knows of them.

A record is converted as it is read, after its checksum passes. Nothing stored is rewritten, since
stores are append-only and may be read-only. This package lies below `storage`, so its callers give
it whatever it needs of the workspace.
"""

from typing import Any

from physassay.errors import AssayError
from physassay.migrations import format_1

FORMAT = 2
_STEPS = {1: format_1.STEPS}  # by format and kind of record, each to the next format


def later_format(version: object, where: str) -> AssayError:
    return AssayError(
        f"{where}: format {version} is not one that this physassay reads. Upgrade physassay."
    )


def require_known(version: object, where: str) -> None:
    """Call this before testing a checksum, which a later format may compute in another way."""
    if version not in (*_STEPS, FORMAT):
        raise later_format(version, where)


def upgraded(kind: str, fields: dict[str, Any], version: Any, where: str) -> dict[str, Any]:
    """Today's fields of a record that was stored in the format `version`."""
    require_known(version, where)
    for number in range(int(version), FORMAT):
        if step := _STEPS[number].get(kind):
            fields = step(fields)
    return fields

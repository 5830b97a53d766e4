"""Records of format 1, as format 2 has them.

Two releases wrote format 1, both as version 0.1.0. The second added records and fields, so a step
tells them apart by what a record lacks.
"""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]

# By the kind that a record's reader names. A kind with no step has kept its shape.
STEPS: dict[str, Callable[[Fields], Fields]] = {}

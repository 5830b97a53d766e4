"""Grading with no model as judge. `grade` serves as a reward function; see docs/grading.md."""

import os
import threading
from typing import Any

from physassay.grading.grader import Grader
from physassay.grading.question import Kind, Question
from physassay.grading.verdict import OUTCOMES, Verdict
from physassay.sandbox import Limits, SandboxUnavailable

__all__ = ["OUTCOMES", "Grader", "Limits", "Question", "SandboxUnavailable", "Verdict", "grade"]

_local = threading.local()


def grade(reply: str, gold: Any, kind: Kind = "number", **options: Any) -> Verdict:
    """Grade one reply. The options are those of `Grader.question`. Safe to call from threads."""
    # A forked child must not share its parent's helper processes.
    graders: dict[int, Grader] = _local.__dict__.setdefault("graders", {})
    if os.getpid() not in graders:
        graders[os.getpid()] = Grader()
    grader = graders[os.getpid()]
    return grader.grade(reply, grader.question(gold, kind, **options))

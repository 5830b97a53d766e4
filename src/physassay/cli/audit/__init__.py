"""Grading answers, and correcting verdicts and gold."""

from physassay.cli.audit import errata, grade, review, set_aside
from physassay.cli.menu import Commands

COMMANDS: Commands = {
    "grade": grade.grade,
    "score": grade.score,
    "review": review.review,
    "erratum": errata.erratum,
    "withdraw": errata.withdraw,
    "set-aside": set_aside.set_aside,
}

"""Fail if any gold has moved. It is a job apart, since a failed job would lose its table."""

import sys
from pathlib import Path

from physassay.errors import AssayError, shown
from physassay.storage.spreadsheet import read_csv
from physassay.workflow import job
from physassay.workflow.plan import Plan


def main(plan: Plan, table: Path) -> None:
    rows = read_csv(table)
    if moved := [row for row in rows if row["status"] != "ok"]:
        families = ", ".join(dict.fromkeys(row["family"] for row in moved))
        raise AssayError(
            f"{shown(table)}: {len(moved)} of {len(rows)} parts have moved from the stored gold, "
            f"in {families}. Check library_changes there, and fix the solver or pin the library."
        )
    print(f"All {len(rows)} parts reproduce the stored gold.", file=sys.stderr)


if __name__ == "__main__":
    job.run(main)

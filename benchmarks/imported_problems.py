"""The CPU time to certify, grade and tabulate many imported problems, each with one answer.

    ./run python benchmarks/imported_problems.py [COUNT…]

The problems are in CritPt's format, with SymPy expressions as gold. No two share a
template, so no result of the sandbox can be reused. Half of the answers are right.
"""

import argparse
import csv
import json
import shutil
import tempfile
from pathlib import Path

from measure import run

TEMPLATE = """\
import sympy as sp

r{n} = sp.symbols('r{n}')

def answer(r{n}):
    value = {value}
    return value"""


def build(root: Path, count: int) -> None:
    run(["physassay", "init", root])
    shutil.rmtree(root / "problems")
    for folder in ("problems", "source"):
        (root / folder).mkdir()
    answers = ["id,answer"]
    for n in range(1, count + 1):
        problem = {
            "problem_id": f"power{n}_main",
            "problem_type": "main",
            "problem_description": f"Find the moment of body {n}.",
            "code_template": TEMPLATE.format(n=n, value="..."),
            "answer_code": TEMPLATE.format(n=n, value=f"r{n}**{n % 9 + 2} / {n + 1}"),
        }
        challenge = {"dataset_name": f"power{n}", "problems": [problem]}
        (root / "source" / f"{n}.json").write_text(json.dumps(challenge))
        answers.append(f"critpt-power{n}/private-0/challenge,r{n}^{n % 9 + 2}/{n + n % 2}")
    (root / "answers.csv").write_text("\n".join(answers))


def measure(root: Path, count: int) -> None:
    build(root, count)
    importing = run(["physassay", "import", "critpt", "source"], root).cpu
    importing += run(["physassay", "import", "answers", "answers.csv", "--entry", "a"], root).cpu
    make = ["snakemake", "--cores", "2", "results/leaderboard.csv"]
    first, idle = run(make, root), run(make, root)
    with (root / "results" / "leaderboard.csv").open() as stream:
        (row,) = (row for row in csv.DictReader(stream) if row["entry"] == "a")
    assert (int(row["attempts"]), int(row["correct"])) == (count, count // 2), row
    print(
        f"{count:,} problems: {first.cpu:.0f} CPU s and {first.peak_mb:,} MB for the run, "
        f"{importing:.0f} s to import, {idle.cpu:.1f} s with nothing to do",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[1000, 10_000])
    for count in parser.parse_args().counts:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), count)


if __name__ == "__main__":
    main()

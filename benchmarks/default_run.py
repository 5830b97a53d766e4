"""Times the default workspace: cold on one core and on two, with nothing to do, and `--help`."""

import os
import statistics
import tempfile
from pathlib import Path

from measure import run

ROUNDS = 9


def cold(root: Path, cores: list[int]) -> float:
    run(["physassay", "init", root])
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    return run([*pinned, "snakemake", "--cores", len(cores), "results/leaderboard.csv"], root).wall


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch:
        root, empty = Path(scratch, "two"), Path(scratch)
        one, two = cold(Path(scratch, "one"), cores[:1]), cold(root, cores[:2])
        print(f"Cold: {two:.0f} s on two cores, {one:.0f} s on one, a ratio of {one / two:.2f}")
        # A rule with no input would be run each time, which takes longer than doing nothing.
        (empty / "Snakefile").write_text('rule all:\n    input: "Snakefile"\n')
        run(["snakemake", "--cores", "2"], empty)
        rounds = [
            (
                run(["snakemake", "--cores", "2", "results/leaderboard.csv"], root).wall,
                run(["snakemake", "--cores", "2"], empty).wall,
                run(["physassay", "--help"]).wall,
            )
            for _ in range(ROUNDS)
        ]
    idle, floor, usage = map(statistics.median, zip(*rounds, strict=True))
    print(f"Nothing to do: {idle:.2f} s, {idle / floor:.2f} times an empty Snakefile")
    print(f"physassay --help: {usage:.2f} s")


if __name__ == "__main__":
    main()

"""The distances that the limits of fractional-delay-inverse have to separate.

    ./run python benchmarks/inverse_threshold.py [--variants 30] [--effort 1]

An effort above 1 gives the simpler fits more starts and rounds than certification does.
"""

import argparse
import importlib
import io
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from physassay.corpus.variants import Random

PROBLEMS = Path(__file__).parents[1] / "problems"
sys.path[:0] = [str(PROBLEMS / "fractional-delay-inverse"), str(PROBLEMS)]
comparison, draw, figures, reference, traps, witnesses = map(
    importlib.import_module, ("comparison", "draw", "figures", "reference", "traps", "witnesses")
)


def changed(value: Any, change: Callable[[float], float]) -> Any:
    """An equation with a function applied to each of its numbers."""
    if isinstance(value, dict):
        return {key: changed(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [changed(item, change) for item in value]
    return value if isinstance(value, str) else change(float(value))


def answers(
    gold: dict[str, Any], p: dict[str, Any], seed: int, effort: int
) -> Iterator[tuple[str, Any]]:
    true, png, rng = gold["equation"], io.BytesIO(), np.random.default_rng(seed)
    figures.plot(gold, **p).savefig(png, format="png")
    yield "true equation", true
    yield "rounded to 3 digits", changed(true, lambda x: float(f"{x:.3g}"))
    yield (
        "refit from image",
        witnesses.refit_from_image({"plot.png": png.getvalue()}, **p)["equation"],
    )
    for size in (0.001, 0.003, 0.01, 0.03):
        factors = [1 - size, 1 + size]
        yield f"all numbers ±{size:.1%}", changed(true, lambda x: x * rng.choice(factors))  # noqa: B023
    yield "no fractional term", traps.no_fractional_term(gold, effort, **p)["equation"]
    yield "no delay", traps.no_delay(gold, effort, **p)["equation"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=30)
    parser.add_argument("--effort", type=int, default=1)
    options = parser.parse_args()

    distances = defaultdict(list)
    for seed in range(options.variants):
        p = draw.draw(Random("threshold", seed)) | {"steps": 800, "halvings": 12}
        gold = reference.solve(**p)
        gold["curve"] = np.array(gold["curve"].value, dtype=float)
        window = comparison.Window.of(p)
        for name, answer in answers(gold, p, seed, options.effort):
            found = comparison.measure(comparison.read(answer), gold["curve"], window)
            distances[name].append(found.distance)

    print(f"| Equation | Least | Median | Most | ≤ {comparison.PASS} | Borderline | Wrong |")
    print("|---" * 7 + "|")
    for name, values in distances.items():
        spread = [f"{pick(values):.5f}" for pick in (min, statistics.median, max)]
        bands = np.searchsorted([comparison.PASS, comparison.BORDERLINE], values)
        print("|", " | ".join([name, *spread, *map(str, np.bincount(bands, minlength=3))]), "|")


if __name__ == "__main__":
    main()

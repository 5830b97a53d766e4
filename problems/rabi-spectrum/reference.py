"""The two parity chains of the anisotropic Rabi–Stark model, by Sturm bisection.

    H = a†a + Δ σz + U σz a†a + g (a σ+ + a† σ−) + λ g (a† σ+ + a σ−),    P = σz (−1)^(a†a).

λ = 1 and U = 0 give the plain Rabi model. See parity_chain.py. Every error is the change when the
chain is made longer.
"""

import re
from fractions import Fraction

from parity_chain import Model, best_squeezing, crossings, eigenvalue, splitting, squeezing

from physassay import DomainError, Estimate


def energy(model: Model, g: float, parity: int, level: int) -> Estimate:
    rounding = 1e-15 * (level + g * g + abs(model.delta))
    short = eigenvalue(model.chain(parity, level, g, 1), g, level)
    for doublings in range(1, 9):
        long = eigenvalue(model.chain(parity, level, g, 2**doublings), g, level)
        if (error := abs(long - short)) <= 1e-12 * abs(long) + 10 * rounding + 1e-21:
            return Estimate(long if abs(long) > rounding + 1e-21 else 0.0, error + rounding)
        short = long
    raise DomainError("the level does not converge with the length of the chain")


def orderings(model: Model, probes: str) -> list[bool]:
    answers = []
    for probe in probes.split(","):
        if not (match := re.fullmatch(r"\s*(\d+):(-?\d+(?:\.\d+)?)\s*", probe)):
            raise DomainError("probes must be level:coupling pairs, such as 7:0.85,12:1.2")
        even, odd = (energy(model, float(match[2]), p, int(match[1])) for p in (1, -1))
        if abs(even.value - odd.value) <= 100 * (even.error + odd.error) + 1e-10:
            raise DomainError(f"the two levels of the probe {probe} are too close to order")
        answers.append(even.value < odd.value)
    return answers


def derived(model: Model, g: float, level: int) -> dict[str, Estimate]:
    """Those of the derived values that exist and converge."""
    pairs = {}
    (short, _, gap), (long, _, _) = squeezing(model, g), squeezing(model, g, 2)
    if gap > 1e-4:
        pairs["variance"] = long, long - short
    for name, root in zip(
        ("first_crossing", "second_crossing"), crossings(model, level, 1.3), strict=False
    ):
        slope = (splitting(model, level, root + 1e-5) - splitting(model, level, root - 1e-5)) / 2e-5
        pairs[name] = root, splitting(model, level, root, 2) / slope
    if (best := best_squeezing(model, 1.3)) is not None:
        bend = (squeezing(model, best + 1e-4)[1] - squeezing(model, best - 1e-4)[1]) / 2e-4
        pairs["best_coupling"] = best, squeezing(model, best, 2)[1] / bend
    return {name: Estimate(v, abs(e)) for name, (v, e) in pairs.items() if abs(e) < 1e-8 * v}


def solve(
    g: Fraction,
    delta: Fraction,
    parity: int,
    level: int,
    anisotropy: Fraction,
    stark: Fraction,
    probes: str,
) -> dict[str, object]:
    model = Model(float(delta), float(anisotropy), float(stark))
    values: dict[str, object] = {"energy": energy(model, float(g), parity, level)}
    if probes != "none":
        values["orderings"] = orderings(model, probes)
    # Beyond these bounds the scans would be slow, or too coarse to trust.
    if level <= 10 and max(abs(g), abs(delta), 2 * abs(anisotropy), 8 * abs(stark)) <= 4:
        values |= derived(model, float(g), level)
    return values

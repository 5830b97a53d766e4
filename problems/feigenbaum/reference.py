"""Universal constants as eigenvalues at the renormalisation fixed point.

With g^p(x/α) = g(x)/α and y_t = g^t(x/α), a change h of the map is renormalised to

    α Σ_{t=1..p} (g^{p−t})'(y_t) h(y_{t−1}).

On functions of |x|^z the leading eigenvalue is δ. Independent stable noises of index s add in the
s-th power of their widths, so κ(s)^s is the leading eigenvalue of the same operator with each
weight replaced by |α (g^{p−t})'(y_t)|^s. The challenge is the root of ln κ(s) = target · ln δ,
which is unique because κ falls with s. Errors are the change with the number of nodes.
"""

from fractions import Fraction
from math import exp, log

import numpy as np
from fixed_point import Array, Passage, continued, refine, resized

from physassay import DomainError, Estimate

ACCURACY = 1e-8


def leading(passage: Passage, power: float | None = None) -> float:
    operator = np.linalg.solve(passage.at_nodes, passage.response(power))
    eigenvalues = np.linalg.eigvals(operator)
    return float(np.abs(eigenvalues).max())


def log_noise_factor(passage: Passage, index: float) -> float:
    return log(leading(passage, index)) / index - log(-passage.scale)


def levy_index(passage: Passage, log_factor: float) -> float | None:
    """The s ≤ 2 with this ln κ. In 1/s, ln κ is convex, so secants converge from any start."""
    old, new = 0.5, 1.0
    old_excess = log_noise_factor(passage, 1 / old) - log_factor
    if old_excess > 0:
        return None
    for _ in range(40):
        excess = log_noise_factor(passage, 1 / new) - log_factor
        if abs(excess) < 1e-13 * log_factor:
            return 1 / new
        old, new, old_excess = new, new - excess * (new - old) / (excess - old_excess), excess
    return None


def constants(state: Array, z: float, period: int, target: float) -> dict[str, float]:
    passage = Passage(state, z, period)
    values = {
        "delta": leading(passage) / -passage.scale,
        "alpha": 1 / passage.scale,
        "noise_factor": exp(log_noise_factor(passage, 2)),
    }
    index = levy_index(passage, target * log(values["delta"])) if target else None
    return values if index is None else values | {"levy_index": index}


def solve(z: Fraction, period: int, target: Fraction) -> dict[str, object]:
    order = float(z)
    if order <= 1:
        raise DomainError("there is no cascade unless z > 1")
    state = continued(order, period)
    coarse: dict[str, float] = {}
    result: dict[str, object] = {}
    for size in (24, 32, 48, 72):
        refined = refine(resized(state, size), order, period)
        if refined is None:
            break
        state = refined
        fine = constants(state, order, period, float(target))
        result |= {
            name: Estimate(value, abs(value - coarse[name]))
            for name, value in fine.items()
            if name in coarse and abs(value / coarse[name] - 1) < ACCURACY
        }
        if result.keys() == fine.keys():
            break
        coarse = fine
    if not {"delta", "alpha"} <= result.keys():
        raise DomainError(f"collocation does not reach 8 digits at z = {order:g}")
    return result

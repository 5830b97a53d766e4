"""The submitted equation: its grammar, and its form as arrays."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

NAMES = ("1", "f", "f^2", "RL", "Caputo", "delay")
ONE, LINEAR, SQUARE, RIEMANN, CAPUTO, DELAY = range(len(NAMES))
MAX_TERMS = 5
MAX_COEFFICIENT = 1000
MAX_VALUE = 10**6


class GrammarError(ValueError):
    """The answer is not an equation of the grammar."""


class Equations(NamedTuple):
    """Several equations, so that a fit can solve all its trials together. Rows are terms."""

    kinds: NDArray[np.int64]  # indices into NAMES
    coefficients: Array
    arguments: Array  # the order or the delay; unused by other terms
    f0: Array
    history: Array


def read(answer: Any) -> Equations:
    """One equation from untrusted plain data. Raises GrammarError, which says what is wrong."""
    if not isinstance(answer, dict):
        raise GrammarError('the answer must be a dict with "terms", "f0" and "history", or 0')
    for key in answer:
        if key not in ("terms", "f0", "history"):
            raise GrammarError(f"the key {str(key)[:30]!r} is not terms, f0 or history")
    for key in ("terms", "f0"):
        if key not in answer:
            raise GrammarError(f'"{key}" is missing')
    terms = answer["terms"]
    if not isinstance(terms, list | tuple):
        raise GrammarError('"terms" must be a list')
    if len(terms) > MAX_TERMS:
        raise GrammarError(f"it has {len(terms)} terms, and at most {MAX_TERMS} are allowed")
    rows = [_term(term, f"term {i}") for i, term in enumerate(terms, 1)] or [(ONE, 0.0, 0.0)]
    if "history" not in answer and any(kind == DELAY for kind, _, _ in rows):
        raise GrammarError('a delayed term needs "history"')
    f0, history = (_bounded(answer.get(key, 0), key, MAX_VALUE) for key in ("f0", "history"))
    kinds, coefficients, arguments = (np.array(x)[:, None] for x in zip(*rows, strict=True))
    return Equations(kinds, coefficients, arguments, np.array([f0]), np.array([history]))


def written(equations: Equations, column: int) -> dict[str, Any]:
    """One of the equations as a submission."""
    kinds, coefficients, arguments, f0, history = (x[..., column].tolist() for x in equations)
    terms = [
        [coefficient, NAMES[kind], argument][: 3 if kind >= RIEMANN else 2]
        for kind, coefficient, argument in zip(kinds, coefficients, arguments, strict=True)
    ]
    return {"terms": terms, "f0": f0, "history": history}


def _term(term: Any, place: str) -> tuple[int, float, float]:
    if not isinstance(term, list | tuple) or len(term) not in (2, 3):
        raise GrammarError(f"{place} must be [coefficient, name] or [coefficient, name, number]")
    coefficient = _bounded(term[0], f"the coefficient of {place}", MAX_COEFFICIENT)
    name = "1" if _is_real(term[1]) and term[1] == 1 else term[1]
    if not isinstance(name, str) or name not in NAMES:
        raise GrammarError(f"the name of {place} is not one of {', '.join(NAMES)}")
    kind = NAMES.index(name)
    if kind < RIEMANN:
        if len(term) == 3:
            raise GrammarError(f'{place} is "{name}", which takes no third entry')
        return kind, coefficient, 0.0
    what = "delay" if kind == DELAY else "order"
    if len(term) == 2:
        raise GrammarError(f"{place} needs its {what} as a third entry")
    argument = _real(term[2], f"the {what} of {place}")
    # The clamps keep a number inside its range when it becomes a double.
    if kind == DELAY:
        if argument <= 0:
            raise GrammarError(f"the delay of {place} must be positive")
        return kind, coefficient, float(min(max(argument, 1e-100), 1e100))
    if not 0 < argument < 1:
        raise GrammarError(f"the order of {place} must lie strictly between 0 and 1")
    return kind, coefficient, float(min(max(argument, 1e-15), 1 - 1e-15))


def _is_real(value: Any) -> bool:
    return isinstance(value, int | float | Fraction) and not isinstance(value, bool)


def _real(value: Any, what: str) -> float | Fraction:
    if not _is_real(value) or not -np.inf < value < np.inf:
        raise GrammarError(f"{what} must be a real number, as an integer, decimal or fraction")
    real: float | Fraction = value
    return real


def _bounded(value: Any, what: str, limit: int) -> float:
    if not -limit <= _real(value, what) <= limit:
        raise GrammarError(f"{what} must lie in [-{limit}, {limit}]")
    return float(value)

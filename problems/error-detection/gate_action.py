"""Gate lists, and the action of their gates on amplitudes in the computational basis."""

from string import ascii_uppercase, digits

import numpy as np
from numpy.typing import NDArray

from physassay import DomainError

# Arrays of Python integers, which are exact at any size.
Exact = NDArray[np.object_]
Step = tuple[str, list[int]]

ARITY = {"H": 1, "X": 1, "Y": 1, "Z": 1, "CX": 2, "CNOT": 2, "CZ": 2}


def read_steps(text: str, wires: int) -> list[Step]:
    """Split a gate list into names and wire numbers, ignoring case and white space."""
    steps = []
    for token in "".join(text.upper().split()).split(","):
        labels = token.lstrip(ascii_uppercase)
        kind = token.removesuffix(labels)
        if ARITY.get(kind) != len(labels) or not set(labels) <= set(digits):
            raise DomainError(
                f"malformed gate {token!r}: expected a comma-separated list such as H1,CX12, "
                f"with one digit per qubit and names among {', '.join(ARITY)}"
            )
        on = [digits.index(label) for label in labels]
        if any(wire >= wires for wire in on):
            raise DomainError(
                f"gate {token!r} has a qubit out of range: the last is the ancilla, {wires - 1}"
            )
        if on[1:] == on[:1]:
            raise DomainError(f"gate {token!r} needs two different qubits")
        steps.append((kind, on))
    return steps


def act(step: Step, amplitudes: Exact) -> Exact:
    """Apply a gate along the last axis, whose index holds wire q in bit q.

    H stands for √2 H and Y for ZX = iY, which keeps every entry a real integer.
    """
    kind, on = step
    index = np.arange(amplitudes.shape[-1])
    target = 1 << on[-1]
    flipped = index ^ target
    sign = np.where(index & target, -1, 1)
    if len(on) == 2:
        control = index & (1 << on[0])
        flipped = np.where(control, flipped, index)
        sign = np.where(control, sign, 1)

    result: Exact
    if kind == "H":
        result = amplitudes[..., flipped] + sign * amplitudes
    elif kind == "Y":
        result = sign * amplitudes[..., flipped]
    elif kind in ("Z", "CZ"):
        result = sign * amplitudes
    else:
        result = amplitudes[..., flipped]
    return result

"""Gate lists, and the way that their gates conjugate Pauli operators."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from physassay import DomainError

GATE = re.compile(r"([HXYZ])([0-9])|(CX|CZ)([0-9])([0-9])")


class Gate(NamedTuple):
    name: str
    sites: tuple[int, ...]


class Pauli(NamedTuple):
    """The operator sign · X^x Z^z, where bit q of each mask refers to qubit q."""

    x: int = 0
    z: int = 0
    sign: int = 1


def parse(gates: str, ancilla: int) -> list[Gate]:
    """Read a list such as "H1, cx12" on the qubits 0 to `ancilla`."""
    circuit = []
    for word in gates.split(","):
        match = GATE.fullmatch(re.sub(r"\s", "", word).upper().replace("CNOT", "CX"))
        if match is None:
            raise DomainError(
                f"malformed gate {word.strip()!r}: write H, X, Y or Z and one digit, or CX or CZ "
                "and two digits, with commas between gates, as in H1,CX12"
            )
        name, *digits = filter(None, match.groups())
        sites = tuple(map(int, digits))
        if max(sites) > ancilla:
            raise DomainError(
                f"gate {word.strip()!r} has a qubit out of range: use 0 to {ancilla - 1}, "
                f"or {ancilla} for the ancilla"
            )
        if len(set(sites)) < len(sites):
            raise DomainError(f"gate {word.strip()!r} needs two different qubits")
        circuit.append(Gate(name, sites))
    return circuit


def conjugate(pauli: Pauli, circuit: Iterable[Gate]) -> Pauli:
    """Return U P U†. Every gate is its own inverse, so the reversed list gives U† P U."""
    x, z, sign = pauli
    for name, sites in circuit:
        a, b = sites[0], sites[-1]
        xa, za, xb, zb = x >> a & 1, z >> a & 1, x >> b & 1, z >> b & 1
        if name == "H":
            x ^= (xa ^ za) << a
            z ^= (xa ^ za) << a
        elif name == "CX":
            x ^= xa << b
            z ^= zb << a
        elif name == "CZ":
            z ^= xa << b | xb << a
        # H and CZ pay a sign for moving each X back to the left of each Z.
        if {"H": xa & za, "CX": 0, "CZ": xa & xb, "X": za, "Y": xa ^ za, "Z": xa}[name]:
            sign = -sign
    return Pauli(x, z, sign)


def anticommute(first: Pauli, second: Pauli) -> int:
    """Return 1 if the two operators anticommute and 0 if they commute."""
    return ((first.x & second.z) ^ (first.z & second.x)).bit_count() % 2

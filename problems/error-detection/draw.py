"""Draws a circuit: an encoder of a code state, then one parity check by the ancilla.

The data qubits are split into blocks of even size, and each block is put in a cat state,
|0…0⟩ + |1…1⟩ (basis Z) or |+…+⟩ + |−…−⟩ (basis X). Either is fixed by X and by Z on the whole
block, so the product lies in the code space. The ancilla measures another stabiliser of that
product, so it reads 0 without noise.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, Protocol, TypeVar

T = TypeVar("T")

# Splits with a large block are listed twice because their encoders have more shapes.
BLOCK_SIZES = [(4,), (4,), (2, 2), (6,), (6,), (4, 2), (4, 2), (2, 2, 2)]


class Random(Protocol):
    def choice(self, options: Sequence[T], /) -> T: ...
    def shuffled(self, items: Sequence[T], /) -> Sequence[T]: ...


class Block(NamedTuple):
    basis: str
    sites: Sequence[int]


def encoder(rng: Random, block: Block) -> list[str]:
    """Grow a cat state along a random tree. Basis X is the Hadamard image of basis Z."""
    root, *others = block.sites
    gates = [f"H{q}" for q in ([root] if block.basis == "Z" else sorted(others))]
    for grown, child in enumerate(others, start=1):
        parent = rng.choice(block.sites[:grown])
        gates.append(f"CX{parent}{child}" if block.basis == "Z" else f"CX{child}{parent}")
    return gates


def fixes(basis: str, support: Sequence[int], block: Block) -> bool:
    """Whether the product of the Pauli `basis` over `support` fixes the block's cat state."""
    shared = len(set(support) & set(block.sites))
    return shared % 2 == 0 if basis == block.basis else shared in (0, len(block.sites))


def parity_check(rng: Random, blocks: Sequence[Block], ancilla: int) -> list[str]:
    """Measure a stabiliser of the state that is lighter than those of the code."""
    basis, support = rng.choice(
        [
            (basis, support)
            for basis in "XZ"
            for weight in range(2, ancilla, 2)
            for support in combinations(range(ancilla), weight)
            if all(fixes(basis, support, block) for block in blocks)
        ]
    )
    order = rng.shuffled(support)
    if basis == "Z":
        return [f"CX{q}{ancilla}" for q in order]
    return [f"H{ancilla}", *(f"CX{ancilla}{q}" for q in order), f"H{ancilla}"]


def draw(rng: Random) -> dict[str, str]:
    sizes = rng.choice(BLOCK_SIZES)
    qubits = sum(sizes)
    labels = iter(rng.shuffled(range(qubits)))
    blocks = [Block(rng.choice("XZ"), [next(labels) for _ in range(size)]) for size in sizes]
    gates = [gate for block in blocks for gate in encoder(rng, block)]
    gates += parity_check(rng, blocks, ancilla=qubits)
    return {"qubits": str(qubits), "gates": ",".join(gates)}

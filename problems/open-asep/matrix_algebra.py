"""The quadratic algebra of the matrix ansatz, and its boundary functional.

With D a particle, A an impurity and E a hole,

    DE − qED = D + E,   DA − qAD = A,   AE − qEA = A,
    ⟨W|(αE − γD) = ⟨W|,   (βD − δE)|V⟩ = |V⟩.

The bulk relations reduce every word to the monomials E^i A^k D^j, stored as (i, k, j).
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from flint import fmpq, fmpq_poly

Monomial = tuple[int, int, int]
Element = dict[Monomial, Any]


def combine(terms: Iterable[tuple[Any, Element]]) -> Element:
    total: Element = defaultdict(fmpq)
    for weight, element in terms:
        if weight:
            for monomial, coefficient in element.items():
                total[monomial] += weight * coefficient
    return total


class Algebra:
    def __init__(self, q: Any) -> None:
        self.q = q
        self._products: dict[tuple[Monomial, str], Element] = {}

    def times(self, element: Element, letters: str) -> Element:
        """The element times the sum of the letters, in normal order."""
        return combine((c, self.product(m, x)) for m, c in element.items() for x in letters)

    def product(self, monomial: Monomial, letter: str) -> Element:
        if (monomial, letter) not in self._products:
            self._products[monomial, letter] = self._reorder(monomial, letter)
        return self._products[monomial, letter]

    def _reorder(self, monomial: Monomial, letter: str) -> Element:
        i, k, j = monomial
        if letter == "D":
            return {(i, k, j + 1): 1}
        if j:
            passed = self.product((i, k, j - 1), letter)
            left_behind = {monomial: 1} if letter == "E" else {}
            return combine([(self.q, self.times(passed, "D")), (1, passed), (1, left_behind)])
        if letter == "A":
            return {(i, k + 1, 0): 1}
        return {(i + 1, k, 0): self.q**k, monomial: sum(self.q**n for n in range(k))}

    def moments(self, degree: int, k: int, rates: tuple[Any, Any, Any, Any]) -> Element:
        """⟨W|E^i A^k D^j|V⟩ for i + j ≤ degree, as polynomials with a common factor.

        The boundary relations on a monomial of degree n are two equations for the moments with one
        more E or D. Their determinant αβ − q^(n+2k) γδ multiplies the lower moments instead of
        dividing the new ones, so nothing is singular where it vanishes.
        """
        alpha, beta, gamma, delta = rates
        known: Element = {(0, k, 0): fmpq_poly([1])}
        leading_d: list[Element] = [{(0, 0, 1): 1}]  # D E^i
        for _ in range(degree):
            leading_d.append(self.times(leading_d[-1], "E"))
        for _ in range(k):
            leading_d = [self.times(element, "A") for element in leading_d]

        def lower(element: Element, shift: int = 0) -> Any:
            """The part that is known already, after a further D^shift on the right."""
            return sum(c * known.get((a, b, d + shift), 0) for (a, b, d), c in element.items())

        for n in range(degree):
            new: Element = {}
            for i in range(n + 1):
                j = n - i
                left = known[i, k, j] + gamma * lower(leading_d[i], j)
                right = known[i, k, j] + delta * lower(self.product((i, k, j), "E"))
                new[i + 1, k, j] = beta * left + gamma * self.q ** (i + k) * right
                new[i, k, j + 1] = alpha * right + delta * self.q ** (j + k) * left
            determinant = alpha * beta - self.q ** (n + 2 * k) * gamma * delta
            known = {m: value * determinant for m, value in known.items()} | new
        return known

"""The stationary state from the matrix ansatz.

A configuration's weight is its word in D, A and E between ⟨W| and |V⟩. Let Z_L sum the words of
length L with r impurities. Across a bond the particle current is DE − qED + DA − qAD = D + E + A,
so J = Z_{L−1}/Z_L. The impurities' centre of mass weights each A with its site.

The ansatz is singular where αβ = q^n γδ, but the stationary state is continuous in the rates. So
the rates are moved along a line with parameter t, the weights are exact polynomials in t, and
common factors are cancelled before t is set to 0. Lines along α and β give the derivatives in

    dX/dα at fixed J = ∂X/∂α − (∂X/∂β)(∂J/∂α)/(∂J/∂β).
"""

from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly
from matrix_algebra import Algebra, Element, combine

from physassay import DomainError

LONGEST_SYMBOLIC = 8


def word_sums(algebra: Algebra, sites: int, impurities: int) -> list[Element]:
    """The sums of words for Z_{L−1}, for Z_L, and for Z_L weighted by the impurities' sites."""

    def extended(element: Element, letters: str) -> Element:
        return {m: c for m, c in algebra.times(element, letters).items() if m[1] <= impurities}

    letters = "DEA" if impurities else "DE"
    words: Element = {(0, 0, 0): 1}
    shorter: Element = {}
    weighted: Element = {}
    for site in range(1, sites + 1):
        if impurities:
            weighted = combine([(1, extended(weighted, letters)), (site, extended(words, "A"))])
        shorter, words = words, extended(words, letters)
    return [{m: c for m, c in e.items() if m[1] == impurities} for e in (shorter, words, weighted)]


class Ratio:
    """A rational function of t, in lowest terms."""

    def __init__(self, top: Any, bottom: Any) -> None:
        common = top.gcd(bottom)
        self.top, self.bottom = top // common, bottom // common

    def value(self) -> Fraction:
        return Fraction(str(self.top[0] / self.bottom[0]))

    def slope(self) -> Fraction:
        cross = self.top[1] * self.bottom[0] - self.top[0] * self.bottom[1]
        return Fraction(str(cross / self.bottom[0] ** 2))

    def expression(self, origin: Any) -> Any:
        """The function of alpha = origin + t, with whole coefficients."""
        import sympy

        top, bottom = (p(fmpq_poly([-origin, 1])) for p in (self.top, self.bottom))
        scale = top.denom().lcm(bottom.denom())
        above, below = (
            sympy.Poly([int(c) for c in (p * scale).numer().coeffs()[::-1]], sympy.Symbol("alpha"))
            for p in (top, bottom)
        )
        return above.as_expr() / below.as_expr()


def solve(
    sites: int,
    q: Fraction,
    alpha: Fraction,
    beta: Fraction,
    gamma: Fraction,
    delta: Fraction,
    impurities: int,
) -> dict[str, object]:
    if not 0 <= impurities <= sites:
        raise DomainError("the impurities must fit on the sites")
    hop, a, b, c, d = (fmpq(*x.as_integer_ratio()) for x in (q, alpha, beta, gamma, delta))
    algebra = Algebra(hop)
    sums = word_sums(algebra, sites, impurities)
    t = fmpq_poly([0, 1])

    def along(entry: Any, leave: Any) -> tuple[Ratio, Ratio]:
        moments = algebra.moments(sites - impurities, impurities, (entry, leave, c, d))
        shorter, full, weighted = (
            sum((w * moments[m] for m, w in element.items()), fmpq_poly()) for element in sums
        )
        return Ratio(shorter, full), Ratio(weighted, full * max(impurities, 1))

    # Without both α and β the stationary state need not be unique, though the current is.
    if not (a and b) or sites > LONGEST_SYMBOLIC:
        singular = any(a * b == hop**n * c * d for n in range(sites + impurities))
        return {"current": (along(a + t, b + t) if singular else along(a, b))[0].value()}

    current, position = along(a + t, b)
    result = {"current": current.value(), "current_of_alpha": current.expression(a)}
    if impurities:
        current_beta, position_beta = along(a, b + t)
        result |= {
            "position": position.value(),
            "position_by_alpha": position.slope(),
            "position_by_beta": position_beta.slope(),
        }
        if current_beta.slope():
            tuning = -current.slope() / current_beta.slope()
            result |= {"tuning": tuning, "drift": position.slope() + tuning * position_beta.slope()}
    return result

"""Frobenius series of the modular differential equation, from Eisenstein series.

Let D be the Serre derivative and G = E4³ − pΔ = (j − p)Δ. At Wronskian index 6 the equations are

    G D²χ + E4²E6 Dχ + (μ1 E4³ + b1 Δ) E4 χ = 0,
    G D³χ + E4²E6 D²χ + (μ1 E4³ + b1 Δ) E4 Dχ + (μ2 E4³ + b2 Δ) E6 χ = 0.

At index 0, p and the b's vanish, the second term is absent, and E4³ divides out. The exponents fix
the μ's. The first coefficient c1 puts one linear condition on p and the b's, and the absence of
logarithms at j = p gives the others.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly

from physassay import DomainError

PARTNER_TERMS = 4


def eisenstein(weight: int, size: int) -> Any:
    factor = {2: -24, 4: 240, 6: -504}[weight]
    sums = (sum(d ** (weight - 1) for d in range(1, n + 1) if n % d == 0) for n in range(1, size))
    return fmpq_poly([1, *(factor * s for s in sums)])


@dataclass
class Equation:
    mu: list[Any]
    index: int
    pole: Any = 0
    accessory: tuple[Any, ...] = (0, 0)
    weight_step: int = 2  # each D raises the weight by 2

    def series(self, exponent: Any, terms: int) -> list[Any]:
        """c1, c2, …, each chosen to cancel the lowest term that the earlier ones leave."""
        size = terms + 1
        e2, e4, e6 = (eisenstein(weight, size) for weight in (2, 4, 6))
        cube = e4**3
        cusp = (cube - e6**2) / 1728
        factors = [cube - self.pole * cusp, e4**2 * e6 * (self.index // 6)]
        for mu, b, form in zip(self.mu, self.accessory, (e4, e6), strict=False):
            factors.append((mu * cube + b * cusp) * form)

        def image(power: Any) -> Any:
            """The left side for χ = q^power, divided by q^power."""
            total, f = fmpq_poly(), fmpq_poly([1])
            for k, factor in enumerate(reversed(factors)):
                total += factor.mul_low(f, size)
                drag = e2.mul_low(f, size) * fmpq(self.weight_step * k, 12)
                f = power * f + f.derivative().left_shift(1) - drag
            return total

        left, coefficients = image(exponent), []
        for n in range(1, size):
            column = image(exponent + n)
            coefficients.append(-left[n] / column[0])
            left += coefficients[-1] * column.left_shift(n)
        return coefficients


def indicial_constants(exponents: list[Any]) -> list[Any]:
    """μ1 and μ2. At the cusp, D^k q^x starts with x(x − 1/6)…(x − (k − 1)/6)."""
    rest: Any = prod(fmpq_poly([-a, 1]) for a in exponents)
    digits = []
    for k in range(len(exponents) - 1):
        rest, remainder = divmod(rest, fmpq_poly([fmpq(-k, 6), 1]))
        digits.append(remainder[0])
    return digits[::-1]


def without_logarithms(exponents: list[Any], c1: Any) -> Equation:
    """The equation of index 6 whose first solution starts with 1 + c1 q.

    Write it as Σ A_k D^k χ = 0. Its solutions are regular at G = 0 if its Serre derivative is
    proportional to it there: (DA_k + A_{k−1}) A_{n−1} = (DA_{n−1} + A_{n−2}) A_k. Ramanujan's
    identities turn these into conics in p, B = μ1 p + b1 and C = μ2 p + b2.
    """
    mu, third_order = indicial_constants(exponents), len(exponents) == 3
    offset, *probes = (
        Equation(mu, 6, p, (b1, b2)).series(exponents[0], 1)[0]
        for p, b1, b2 in ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1))
    )
    by_p, by_b1, by_b2 = (probe - offset for probe in probes)
    p, big_b = fmpq_mpoly_ctx.get(("p", "B")).gens()
    b1 = big_b - mu[0] * p
    mismatch = offset - c1 + by_p * p + by_b1 * b1
    b2 = -mismatch / by_b2 if third_order else 0 * p
    big_c = mu[1] * p + b2 if third_order else 0
    common = 1152 - 7 * p / 6 + big_b
    first = (p - 1728) * (big_b / 3 + mu[0] * p - big_c) + common * big_b
    second = p * (big_c / 2 + mu[1] * (p - 1728)) + common * big_c if third_order else mismatch

    # At order 3 the conics also meet at p = 1728, B = 0, where logarithms remain.
    eliminated = first.resultant(second, "B") / (p - 1728 if third_order else 1)
    pole = root_sum(eliminated)
    shared = first.subs({"p": pole}).gcd(second.subs({"p": pole}))
    value = root_sum(shared)  # if the spurious root is among them, it adds nothing
    return Equation(mu, 6, pole, (b1(pole, value), b2(pole, value)))


def root_sum(polynomial: Any) -> Any:
    """The sum of the roots of a polynomial in which only one variable occurs."""
    by_degree = {sum(powers): c for powers, c in polynomial.terms()}
    degree = max(by_degree)
    return -by_degree.get(degree - 1, 0) / by_degree[degree]


def read(text: str, index: int) -> list[Any]:
    try:
        exponents = [Fraction(item.replace("−", "-").replace(" ", "")) for item in text.split(",")]
    except (ValueError, ZeroDivisionError):
        raise DomainError(
            "exponents must be comma-separated fractions, as in -7/60,17/60"
        ) from None
    order = len(exponents)
    if order not in (2, 3):
        raise DomainError("give two or three exponents")
    total = Fraction(order * (order - 1) // 2 - index, 6)
    if sum(exponents) != total:
        raise DomainError(f"{order} exponents must sum to {total} at Wronskian index {index}")
    if index and any((6 * a).denominator == 1 for a in exponents):
        raise DomainError("at index 6 no exponent may be a multiple of 1/6")
    return [fmpq(*a.as_integer_ratio()) for a in exponents]


def resonant(exponent: Any, exponents: list[Any]) -> bool:
    return any(other > exponent and (other - exponent).q == 1 for other in exponents)


def fractions(values: list[Any]) -> list[Fraction]:
    return [Fraction(int(x.p), int(x.q)) for x in values]


def solve(exponents: str, index: int, c1: Fraction, terms: int) -> dict[str, object]:
    powers = read(exponents, index)
    if resonant(powers[0], powers):
        raise DomainError("an exponent exceeds the first by an integer, so its series is not fixed")
    result: dict[str, object] = {}
    if index:
        if any((a - b).q == 1 for i, a in enumerate(powers) for b in powers[:i]):
            raise DomainError("at index 6 no two exponents may differ by an integer")
        first = fmpq(*c1.as_integer_ratio())
        for k in range(1, len(powers)):
            raised = [a + (i == k) for i, a in enumerate(powers)]
            if Equation(indicial_constants(raised), 0).series(powers[0], 1) == [first]:
                raise DomainError("this c1 raises another exponent by 1, and the index drops to 0")
        equation = without_logarithms(powers, first)
        result["wronskian_zero"] = fractions([equation.pole])[0]
    else:
        equation = Equation(indicial_constants(powers), 0)
    series = fractions(equation.series(powers[0], max(terms, 4)))
    result |= {"coefficients": series[:terms], "next_three": series[1:4]}
    if not resonant(powers[1], powers):
        result["partner"] = fractions(equation.series(powers[1], PARTNER_TERMS))
    return result

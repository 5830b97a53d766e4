"""The characters as hypergeometric functions of x = 1728/j, with no differential equation solved.

For n exponents a_i, let H_a = j^(−a) nF(n−1)(a, a + 1/3, …; 1 + a − a_i; x), with one lower
parameter for each other exponent. At Wronskian index 0, the characters are the H_a.

At index 6 the same H_a have the local exponent 3/2 at x = 1, in place of 1/2. With θ = x d/dx,
both H and θH are then holomorphic in τ, and they span the forms with these exponents. So
χ_a ∝ (u θ + v) H_a with the same u and v for every a, and c1 fixes their ratio. The Wronskian
vanishes where u θ + v annihilates a local solution: j = 1728 Π(v − u k/3) / Π(v + u a_i), k < n.

j comes from the product for the Hauptmodul t = (η(2τ)/η(τ))^24, as j = (1 + 256 t)³/t.
"""

from fractions import Fraction
from itertools import combinations
from math import prod

from physassay import DomainError

Series = list[Fraction]


def multiply(f: Series, g: Series) -> Series:
    return [sum((f[k] * g[n - k] for k in range(n + 1)), Fraction(0)) for n in range(len(f))]


def power(f: Series, exponent: Fraction | int) -> Series:
    """f^exponent for f = 1 + O(q), by Miller's recurrence."""
    g = [Fraction(1)]
    for n in range(1, len(f)):
        terms = (((exponent + 1) * k - n) * f[k] * g[n - k] for k in range(1, n + 1))
        g.append(sum(terms, Fraction(0)) / n)
    return g


def inverse_j(size: int) -> Series:
    """1/(q j) = 1 − 744 q + …"""
    distinct_parts = [Fraction(n == 0) for n in range(size)]
    for part in range(1, size):
        for n in range(size - 1, part - 1, -1):
            distinct_parts[n] += distinct_parts[n - part]
    t_over_q = power(distinct_parts, 24)
    return multiply(t_over_q, power([Fraction(1), *(256 * c for c in t_over_q[:-1])], -3))


def hypergeometric(a: Fraction, exponents: list[Fraction], size: int) -> Series | None:
    """The coefficients of j^(−a−m) in H_a, or None if a lower parameter is 0, −1, −2, …"""
    if any((other - a).denominator == 1 and other > a for other in exponents):
        return None
    h = [Fraction(1)]
    for m in range(size - 1):
        ratios = ((a + m + Fraction(k, 3)) / (a + m + 1 - b) for k, b in enumerate(exponents))
        h.append(1728 * h[-1] * prod(ratios))
    return h


def character(a: Fraction, h: Series, u: Fraction, v: Fraction) -> Series:
    """c1, c2, … of (u θ + v) H_a."""
    base = inverse_j(len(h))
    total = [Fraction(0)] * len(h)
    for m in reversed(range(len(h))):
        total = [h[m] * (u * (a + m) + v), *multiply(total[:-1], base)]
    return [c / total[0] for c in multiply(total, power(base, a))[1:]]


def parse(text: str, index: int) -> list[Fraction]:
    exponents = []
    for item in "".join(text.split()).replace("−", "-").split(","):
        try:
            exponents.append(Fraction(item))
        except (ValueError, ZeroDivisionError):
            raise DomainError(f"the exponent {item!r} is not a fraction") from None
    expected = {2: Fraction(1 - index, 6), 3: Fraction(3 - index, 6)}.get(len(exponents))
    if expected is None:
        raise DomainError("the order must be 2 or 3")
    if sum(exponents) != expected:
        raise DomainError(f"the exponents sum to {sum(exponents)}; index {index} needs {expected}")
    gaps = [a - b for a, b in combinations(exponents, 2)]
    if index and any(x.denominator == 1 for x in gaps + [6 * a for a in exponents]):
        raise DomainError("index 6 needs non-integer gaps, and no exponent a multiple of 1/6")
    return exponents


def solve(exponents: str, index: int, c1: Fraction, terms: int) -> dict[str, object]:
    powers = parse(exponents, index)
    a, b = powers[:2]
    h = hypergeometric(a, powers, max(terms, 4) + 1)
    if h is None:
        raise DomainError("another exponent lies an integer above the first, so no series is fixed")
    result: dict[str, object] = {}
    u, v = Fraction(0), Fraction(1)
    if index:
        u = (c1 + 744 * a) / h[1] - 1
        v = 1 - u * a
        leading = prod(v + u * exponent for exponent in powers)
        if not leading:
            raise DomainError("at this c1 another character loses its leading term")
        upper = prod(v - u * Fraction(k, 3) for k in range(len(powers)))
        result["wronskian_zero"] = 1728 * upper / leading
    series = character(a, h, u, v)
    result |= {"coefficients": series[:terms], "next_three": series[1:4]}
    if partner := hypergeometric(b, powers, 5):
        result["partner"] = character(b, partner, u, v)
    return result

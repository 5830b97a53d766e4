"""Fits to numerical tails of the series, with no expansion of its terms.

The term t(n) is continued to real n and evaluated in ball arithmetic. Its tail is

    Σ_(n>N) t(n) = ∫_(N+1/2)^∞ t(n) dn + t′(N + 1/2)/24 + O(t‴),

and the integral is a Gauss–Laguerre sum in ln n. N is taken so large, 2^100 or more, that a line in
ln N through two tails gives the 1/N order. Each scheme is applied to the tails as it is written,
which is allowed since it commutes with adding a constant to every partial sum. The exponent is the
measured slope of ln|t|. All is done twice, at different N and with different rules, for the error.

`remainder` is the tail itself and never uses π, so it also tests that the series sums to π.
"""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq
from numpy.polynomial.laguerre import laggauss

from physassay import DomainError, Estimate


class Tails:
    def __init__(self, lam: Any, far: int, nodes: int) -> None:
        self.lam = lam
        slope = (self.term(far) / self.term(2 * far)).log() / arb(2).log()
        excess = slope - 1 - lam
        whole = round(float(excess))
        if not abs(excess - whole) < 1e-15:
            raise DomainError("the terms do not settle to a power lam + integer")
        self.p = lam + whole
        places, weights = (list(map(arb, column.tolist())) for column in laggauss(nodes))
        # Weights that sum to 1 at full precision integrate the leading power exactly.
        total = sum(weights)
        self.rule = [
            ((u / self.p).exp(), w / total * u.exp()) for u, w in zip(places, weights, strict=True)
        ]

    def term(self, index: Any) -> Any:
        n = arb(index)
        x = (2 * n + 1) ** 2 / (4 * (n + self.lam)) - n
        factor = 1 / (n + self.lam) - 4 / (2 * n + 1)
        return factor * (x + n - 1).gamma() * x.rgamma() * (n + 1).rgamma()

    def beyond(self, last: int) -> Any:
        start = arb(last) + 0.5
        integral = sum(w * start * grow * self.term(start * grow) for grow, w in self.rule) / self.p
        return integral + (self.term(last + 1) - self.term(last)) / 24

    def extrapolated(self, n: int, scheme: str, ratio: int, offset: int) -> Any:
        """π − T_n."""
        m = ratio * n + offset
        first, second = self.beyond(n), self.beyond(m)
        if scheme == "aitken":
            third = self.beyond(ratio * m + offset)
            return (first * third - second * second) / (first - 2 * second + third)
        if scheme == "levin":
            near, distant = n * self.term(n), m * self.term(m)
            return (near * second - distant * first) / (near - distant)
        gain = arb(ratio) ** self.p
        return (gain * second - first) / (gain - 1)


def _line(samples: dict[int, Any]) -> list[Any]:
    """The slope and intercept against ln N."""
    (n1, y1), (n2, y2) = samples.items()
    slope = (y2 - y1) / (arb(n2) / n1).log()
    return [slope, y1 - slope * arb(n1).log()]


def _measure(tails: Tails, n: int, scheme: str, ratio: int, offset: int) -> dict[str, list[Any]]:
    def scaled(last: int) -> Any:
        return tails.beyond(last) * arb(last) ** tails.p

    amplitude, window = scaled(n * n), (n, 16 * n)
    left = {N: tails.extrapolated(N, scheme, ratio, offset) for N in window}
    return {
        "amplitude": [amplitude],
        "correction": _line({N: (scaled(N) / amplitude - 1) * N for N in window}),
        "accelerated": _line({N: left[N] * arb(N) ** (tails.p + 1) for N in window}),
    }


def _decimal(ball: Any, digits: int = 17) -> Decimal:
    return Decimal(ball.mid().str(digits, radius=False))


def _settled(coarse: list[Any], fine: list[Any]) -> Estimate | None:
    """The finer values if they converged. One that shrank to nothing as N grew is zero."""
    values, errors = [], []
    for old, new in zip(coarse, fine, strict=True):
        error = (abs(new - old) + abs(new) * 1e-16).upper()
        vanishes = abs(new) < 1e-4 * abs(old)
        if not (vanishes or error < 1e-9 * abs(new)):
            return None
        values.append(Decimal(0) if vanishes else _decimal(new))
        errors.append(_decimal(error, 2))
    return Estimate(values, max(errors)) if any(values) else None


def _remainder(tails: Tails, switch: int) -> Any:
    """The terms from 21 on, added one by one up to `switch`."""
    with ctx.workprec(300):
        return sum(tails.term(n) for n in range(21, switch + 1)) + tails.beyond(switch)


def solve(lam: Fraction, scheme: str, ratio: int, offset: int) -> dict[str, Estimate]:
    # The power law sets in late if λ is large, and a coefficient is small if 2λ is nearly whole.
    gap = abs(2 * lam - round(2 * lam)) or 1
    n = 2 ** (100 + int((lam + 2) ** 6 * (1 + offset) / gap**2).bit_length())
    exact = fmpq(lam.numerator, lam.denominator)
    with ctx.workprec(6 * (n * ratio**2).bit_length() + 500):
        coarse, fine = Tails(exact, n, 20), Tails(exact, n << 30, 26)
        old, new = (
            _measure(t, N, scheme, ratio, offset) for t, N in ((coarse, n), (fine, n << 30))
        )
        if lam <= 12:  # beyond this the terms are far from a power at the switch
            old["remainder"], new["remainder"] = (
                [_remainder(coarse, 1000)],
                [_remainder(fine, 1500)],
            )
        found = {name: fit for name in new if (fit := _settled(old[name], new[name]))}
    if "amplitude" not in found:
        raise DomainError("the amplitude of the tail did not converge")
    for name in found.keys() & {"amplitude", "remainder"}:
        found[name] = Estimate(found[name].value[0], found[name].error)
    if "accelerated" in found:
        (b, c), error = found["accelerated"]
        sign, side = (1, "below") if (b or c) > 0 else (-1, "above")
        found["accelerated"] = Estimate((fine.p + 1, sign * b + 0, sign * c, side), error)
    return {"exponent": fine.p, **found}

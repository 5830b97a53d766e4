"""Tempting wrong asymptotics. Each changes q, or b, or c by an amount that cannot vanish."""

from typing import Any

from reference import Expansion, accelerated, expansion, real


def _answer(series: Expansion, p: dict[str, Any]) -> dict[str, object]:
    return {"accelerated": accelerated(series, p["scheme"], p["ratio"], p["offset"])}


def pure_powers(**p: Any) -> dict[str, object]:
    """Sets n^ε to 1 as ε → 0, which loses the logarithm."""
    series = expansion(p["lam"])
    beta, kappa = series.tail
    tail = (0, kappa - beta / real(series.p + 1))
    return _answer(series._replace(term=(0, series.term[1]), tail=tail), p)


def tail_as_integral(**p: Any) -> dict[str, object]:
    """Replaces the sum over n > N by the integral from N, without the half term at its end."""
    series = expansion(p["lam"])
    beta, kappa = series.tail
    return _answer(series._replace(tail=(beta, kappa + real(series.p) / 2)), p)


def decay_of_terms(**p: Any) -> dict[str, object]:
    """Takes the expansion of the first omitted term for that of the whole tail."""
    series = expansion(p["lam"])
    power, lead = series.p + 1, series.amplitude * real(series.p)
    tail = (series.term[0], series.term[1] - real(power))
    return _answer(Expansion(power, lead, series.term, tail), p)

"""Tempting wrong solutions. draw.py rejects a point at which one comes near any challenge."""

from typing import Any

from parity_chain import Model
from rabi_mistakes import answers, mistaken


def _solved(mistake: str, p: dict[str, Any]) -> dict[str, object]:
    model = Model(float(p["delta"]), float(p["anisotropy"]), float(p["stark"]))
    pairs = (probe.split(":") for probe in p["probes"].split(","))
    probes = [(int(n), float(g)) for n, g in pairs]
    return answers(mistaken(model)[mistake], p["level"], probes)._asdict()


def half_splitting(**p: Any) -> dict[str, object]:
    """Takes Δ for the qubit's whole splitting, as in the convention Δσz/2."""
    return _solved("half_splitting", p)


def isotropic(**p: Any) -> dict[str, object]:
    """Couples through g σx (a + a†), as in the textbook model."""
    return _solved("isotropic", p)


def stark_sign(**p: Any) -> dict[str, object]:
    """Lets the Stark shift of the upper state have the sign of the lower state's."""
    return _solved("stark_sign", p)

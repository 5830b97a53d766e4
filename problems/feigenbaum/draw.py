"""Draws the cascade, and an order z that suits it."""

from typing import Any


def draw(rng: Any) -> dict[str, object]:
    period = rng.choice([2, 3])
    # Beyond z = 2.6 the tripling ratios need orbits of period 3^9, which are slow to follow.
    hundredths = rng.integer(210, 389 if period == 2 else 259)
    # The final 5 steps over the tabulated orders.
    return {"period": period, "z": f"{hundredths // 100}.{hundredths % 100:02d}5"}

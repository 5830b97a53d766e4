"""The black-string family: check values, scaling laws and the edges of its range."""

import math
from collections.abc import Callable

import pytest

from physassay import AssayError

Solve = Callable[..., dict[str, str]]
METHODS = ["reference", "check"]


def numbers(
    solve: Solve, method: str, d: int, theta: str, temperature: str = "1/(2*pi)"
) -> dict[str, float]:
    printed = solve("black-string-page-time", method, d=d, theta=theta, temperature=temperature)
    return {name: float(text) for name, text in printed.items()}


@pytest.mark.parametrize("method", METHODS)
def test_values_and_their_scaling_with_temperature(solve: Solve, method: str) -> None:
    # The model-computed values for u_h = 1, at a temperature that makes u_h = 1/3.
    expected = {
        "critical_angle": 0.647406391317,
        "page_angle": 0.647406391317,
        "u_brane": 0.948308513934,
        "area_difference": 2.48242656883 * 3,
        "page_time": 5.49769294792 / 3,
    }
    assert numbers(solve, method, 3, "pi/10", "3/(2*pi)") == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_island_lies_on_the_horizon_at_small_angles(solve: Solve, method: str) -> None:
    theta, u_h = 1e-4, 2.0
    found = numbers(solve, method, 5, "0.0001")
    horizon_area = (1 / math.tan(theta) + 1 / (3 * math.tan(theta) ** 3)) / u_h**3
    assert found["u_brane"] == pytest.approx(1, rel=1e-10)
    assert found["area_difference"] == pytest.approx(horizon_area, rel=1e-10)
    assert found["page_time"] == pytest.approx(2 * u_h**4 * horizon_area, rel=1e-10)


@pytest.mark.parametrize(
    ("d", "theta", "has_page_curve"),
    [
        pytest.param(3, "0.64740639", True, id="just-below-critical-angle"),
        pytest.param(4, "0.97049836", True, id="just-below-page-angle"),
        pytest.param(5, "1.1449286", False, id="between-page-and-critical-angles"),
    ],
)
def test_methods_agree_at_the_edges(solve: Solve, d: int, theta: str, has_page_curve: bool) -> None:
    reference, check = (numbers(solve, method, d, theta) for method in METHODS)
    assert check == pytest.approx(reference, rel=5e-9, abs=0)
    assert (reference["area_difference"] > 0) == has_page_curve
    assert (reference["page_time"] != 0) == has_page_curve


@pytest.mark.parametrize("method", METHODS)
def test_no_island_above_the_critical_angle(solve: Solve, method: str) -> None:
    with pytest.raises(AssayError, match=r"0\.6474063"):
        numbers(solve, method, 3, "0.6475")

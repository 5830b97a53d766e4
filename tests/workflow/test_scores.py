import pytest
from scipy.stats import binomtest

from physassay.stats import score, wilson


@pytest.mark.parametrize(("solved", "count"), [(49, 50), (0, 70), (8, 8), (4, 5)])
def test_the_interval_is_wilsons(solved, count):
    expected = binomtest(solved, count).proportion_ci(method="wilson")
    assert wilson(solved / count, count) == pytest.approx(tuple(expected), abs=1e-12)


def test_each_family_counts_once_and_four_of_five_is_consistent():
    runs = {("a", "0"): 5, ("a", "1"): 4, ("a", "2"): 3, ("b", "0"): 1}
    result = score((*where, "challenge", run < n) for where, n in runs.items() for run in range(5))
    assert (result.families, result.variants) == (2, 4)
    assert result.accuracy == pytest.approx((0.8 + 0.2) / 2)
    assert result.consistent == pytest.approx((2 / 3 + 0) / 2)
    assert (result.ci_low, result.ci_high) == pytest.approx(wilson(0.5, 2))

"""The published figures of both papers, and agreement with SciPy and statsmodels."""

import itertools
import runpy
from statistics import fmean

import numpy as np
import pytest
from scipy.stats import binom, binomtest, hypergeom, permutation_test
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import NormalIndPower
from support.project import REPOSITORY

from physassay.stats.paired import difference, families_needed, holm, sign_flip, widened
from physassay.stats.scores import Runs, clopper_pearson, pass_all, pass_any, wilson


@pytest.mark.parametrize(("solved", "count"), [(49, 50), (0, 70), (8, 8), (4, 5)])
def test_the_interval_is_wilsons(solved, count):
    expected = binomtest(solved, count).proportion_ci(method="wilson")
    assert wilson(solved / count, count) == pytest.approx(tuple(expected), abs=1e-12)
    exact = binomtest(solved, count).proportion_ci(method="exact")
    assert clopper_pearson(solved / count, count) == pytest.approx(tuple(exact), abs=1e-9)


def score(attempts):
    return Runs(attempts).score()


def test_each_family_counts_once_and_four_of_five_is_consistent():
    runs = {("a", "0"): 5, ("a", "1"): 4, ("a", "2"): 3, ("b", "0"): 1}
    result = score((*where, "challenge", run < n) for where, n in runs.items() for run in range(5))
    assert (result.families, result.variants) == (2, 4)
    assert result.accuracy == pytest.approx((0.8 + 0.2) / 2)
    assert result.consistent == pytest.approx((2 / 3 + 0) / 2)
    assert (result.ci_low, result.ci_high) == pytest.approx(wilson(0.5, 2))


@pytest.mark.parametrize(
    ("solved", "count", "low", "high"),
    [
        *[(49, 50, 89.5, 99.6), (46, 50, 81.2, 96.8), (34, 50, 54.2, 79.2), (31, 50, 48.2, 74.1)],
        *[(27, 50, 40.4, 67.0), (25, 50, 36.6, 63.4), (21, 50, 29.4, 55.8), (26, 50, 38.5, 65.2)],
        *[(3, 70, 1.5, 11.9), (6, 70, 4.0, 17.5), (7, 70, 4.9, 19.2), (0, 70, 0, 5.2)],
        *[(4, 5, 37.6, 96.4), (8, 8, 67.6, 100)],
    ],
)
def test_published_intervals(solved, count, low, high):
    result = score((str(family), "0", "c", family < solved) for family in range(count))
    assert (round(100 * result.ci_low, 1), round(100 * result.ci_high, 1)) == (low, high)


@pytest.mark.parametrize(
    ("correct", "parts", "percent"),
    [
        *zip(
            (44, 37, 20, 6, 4, 3, 1), [70] * 7, (12.6, 10.6, 5.7, 1.7, 1.1, 0.9, 0.3), strict=True
        ),
        *zip((200, 187, 143, 76, 69), [187] * 5, (21.4, 20.0, 15.3, 8.1, 7.4), strict=True),
        *zip((52, 48, 38), [187] * 3, (5.6, 5.1, 4.1), strict=True),
    ],
)
def test_published_means_of_five_runs(correct, parts, percent):
    result = score((str(n % parts), "0", "c", n < correct) for n in range(5 * parts))
    assert round(100 * result.accuracy, 1) == percent


@pytest.mark.parametrize(("wins", "p"), [(3, 0.25), (15, 6.1e-5), (22, 4.8e-7), (28, 7.5e-9)])
def test_published_paired_tests(wins, p):
    assert difference([1] * wins + [0] * (50 - wins)).p_value == pytest.approx(p, rel=0.01)


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (1, 1), (2, 9), (30, 17)])
def test_whole_differences_give_mcnemars_test(wins, losses):
    expected = mcnemar([[5, wins], [losses, 5]], exact=True).pvalue
    assert sign_flip([1] * wins + [-1] * losses + [0] * 10) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_fractional_differences_give_scipys_permutation_test(seed):
    steps = np.random.default_rng(seed).integers(-8, 16, 11)
    expected = permutation_test([steps], np.sum, permutation_type="samples", n_resamples=np.inf)
    assert sign_flip(list(steps / 15)) == pytest.approx(expected.pvalue)


def test_the_correction_is_holms():
    values = [0.04, 0.001, 0.5, 0.03, 0.03, 0.9]
    assert holm(values) == pytest.approx(multipletests(values, method="holm")[1])


def test_pass_at_k_is_hypergeometric_and_four_of_five_is_another_figure():
    for correct, k in itertools.product(range(6), range(1, 6)):
        assert pass_all(correct, 5, k) == pytest.approx(hypergeom(5, correct, k).pmf(k))
        assert pass_any(correct, 5, k) == pytest.approx(hypergeom(5, correct, k).sf(0))
    with pytest.raises(ValueError, match="undefined"):
        pass_all(3, 3, 4)
    met = [score(("f", "0", "c", run < right) for run in range(5)).consistent for right in range(6)]
    assert round(100 * binom(5, 0.6).pmf(range(6)) @ met, 1) == 33.7


def test_the_families_needed_give_the_stated_power():
    expected = NormalIndPower().solve_power(0.1 / 0.5, alpha=0.05 / 3, power=0.8, ratio=0)
    assert families_needed(0.1, 0.5, tests=3) == pytest.approx(expected, abs=1)
    assert (families_needed(0, 0.5), families_needed(1, 0.01)) == (None, 6)
    count, rng = families_needed(0.2, 0.46**0.5), np.random.default_rng(1)
    draws = rng.choice([1, -1, 0], (400, count), p=[0.35, 0.15, 0.5])
    assert 0.7 < fmean(sign_flip(list(row)) <= 0.05 for row in draws) < 0.87


@pytest.mark.parametrize("families", [5, 12, 17, 70])
def test_the_intervals_cover_on_clustered_data(families):
    simulation = runpy.run_path(REPOSITORY / "benchmarks/coverage.py")
    covered = simulation["coverage"](families, repeats=20_000)
    assert min(covered["accuracy"].values()) >= 0.93
    assert min(covered["difference"].values()) >= 0.93


@pytest.mark.parametrize("gap", [0.05, 0.1, 0.2])
@pytest.mark.parametrize("wins", [0, 3])
def test_the_size_for_a_larger_gap_has_the_power_under_the_exact_test(wins, gap):
    count = families_needed(gap, widened(difference([1] * wins + [0] * (50 - wins)).spread, gap))
    assert binom.sf(5, count, gap) >= 0.79  # with no losses, six wins are significant

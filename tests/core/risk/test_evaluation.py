from itertools import permutations

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn import metrics

from core.risk.evaluation import auc, calibration_slope, log_loss, percent_bins
from core.risk.policy import recovery_curve, recovery_intervals, threshold_for_hits
from core.uncertainty import jackknife_margin


@pytest.fixture(scope="module")
def scored():
    random = np.random.default_rng(0)
    clusters = random.integers(40, size=6000)
    risk = expit(random.normal(-2, 1, 6000)).round(2).clip(0.01)
    return risk, random.random(6000) < expit(0.7 * logit(risk) + random.normal(0, 0.5, 40)[clusters]), clusters


def statsmodels_slope(hits, risk):
    return sm.GLM(hits, sm.add_constant(logit(risk)), sm.families.Binomial()).fit().params[1]


@pytest.mark.parametrize(
    ("ours", "reference"),
    [(auc, metrics.roc_auc_score), (log_loss, metrics.log_loss), (calibration_slope, statsmodels_slope)],
)
def test_value_and_margin_match_refitting_without_each_cluster(scored, ours, reference):
    risk, hits, clusters = scored
    result = ours(risk, hits, clusters)
    refits = [reference(hits[clusters != c], risk[clusters != c]) for c in range(40)]
    assert result.value == pytest.approx(reference(hits, risk), abs=1e-8)
    assert result.high - result.value == pytest.approx(jackknife_margin(refits), rel=0.03)


def test_too_few_hits_give_no_value(scored):
    risk, hits, _ = scored
    assert np.isnan([auc(risk[:20], hits[:20]).value, calibration_slope(risk, risk > 0.3).value]).all()


def test_bins_are_ordered_and_large_enough(scored):
    bins, labels = percent_bins(scored[0], 100)
    assert np.bincount(bins).min() >= 100
    assert len(set(labels)) == bins.max() + 1 > 15
    assert (np.diff(bins[np.argsort(scored[0])]) >= 0).all()


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=5))
def test_the_curve_is_the_mean_over_all_orders_of_ties(rows):
    rows = [*rows, (1, True)]
    orders = [np.cumsum([hit for _, hit in sorted(order, key=lambda row: -row[0])]) for order in permutations(rows)]
    expected = np.mean(orders, axis=0) / orders[0][-1]
    curve = recovery_curve(*zip(*rows, strict=True))
    shares = np.arange(1, len(rows) + 1) / len(rows)
    np.testing.assert_allclose(curve.recovered(shares), expected)
    needed = curve.stops_needed([0.5, 1])
    np.testing.assert_allclose(curve.recovered(needed), [0.5, 1])
    assert (curve.recovered(needed - 1e-6) < [0.5, 1]).all()


def test_recovery_intervals_surround_the_plain_curve(scored):
    risk, hits, clusters = scored
    (recovered,), (needed,) = recovery_intervals(risk, hits, clusters, [0.2], [0.5], seed=0)
    assert recovered.value == pytest.approx(recovery_curve(risk, hits).recovered(0.2))
    assert needed.low < recovery_curve(risk, hits).stops_needed(0.5) < needed.high < needed.low + 0.1


def test_a_threshold_keeps_at_least_its_share():
    assert threshold_for_hits(np.array([5.0, 4, 3, 2, 1]), np.array([1, 0, 1, 1, 1], bool), 0.5) == 3


def test_a_few_high_risks_among_many_low_ones_give_a_slope():
    risk = np.r_[np.full(2000, 0.002), np.full(2000, 0.004), np.full(20, 0.9)]
    hits = np.r_[np.arange(2000) < 4, np.arange(2000) < 8, np.arange(20) < 18]
    assert calibration_slope(risk, hits).value == pytest.approx(1, abs=1e-4)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from core.uncertainty import bootstrap, mean_interval, rate_interval


@given(st.integers(0, 200), st.integers(1, 200))
def test_independent_rows_get_wilsons_interval(hits, misses):
    result = rate_interval(np.arange(hits + misses) < hits)
    assert (result.low, result.high) == pytest.approx(proportion_confint(hits, hits + misses, method="wilson"))


def test_independent_rows_get_students_interval():
    values = np.random.default_rng(0).normal(size=12)
    result = mean_interval(values)
    assert (result.low, result.high) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def clustered_hits(random):
    clusters = np.repeat(np.arange(50), random.integers(20, 200, 50))
    return random.random(len(clusters)) < random.beta(3, 27, 50)[clusters], clusters


def test_clustered_intervals_cover_where_plain_ones_do_not():
    random = np.random.default_rng(0)
    samples = [clustered_hits(random) for _ in range(1000)]
    clustered, plain = (
        np.mean(
            [(r := rate_interval(hits, clusters if use else None)).low < 0.1 < r.high for hits, clusters in samples]
        )
        for use in (True, False)
    )
    assert 0.93 < clustered < 0.975
    assert plain < 0.8


def test_the_bootstrap_resamples_whole_clusters():
    hits, clusters = clustered_hits(np.random.default_rng(1))
    (drawn,) = bootstrap(lambda weights: np.average(hits, weights=weights), len(hits), clusters, seed=0, draws=2000)
    exact = mean_interval(hits, clusters)
    assert drawn.value == pytest.approx(exact.value)
    assert drawn.high - drawn.low == pytest.approx(exact.high - exact.low, rel=0.1)

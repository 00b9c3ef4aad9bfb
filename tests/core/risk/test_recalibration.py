import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

from core.risk.recalibration import Timeline, monthly_lines


def stops(size):
    random = np.random.default_rng(0)
    dates = pd.Series(pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(730, size=size), "D"))
    risk = expit(random.normal(-2, 1.2, size))
    return dates, risk, random.random(size) < expit(-0.3 + 0.7 * logit(risk))


def test_a_months_line_is_the_logit_of_the_twelve_before():
    dates, risk, hits = stops(100_000)
    lines = monthly_lines(risk, Timeline.of(dates, hits))
    before, in_june = dates.between("2015-06-01", "2016-05-31"), dates.between("2016-06-01", "2016-06-30")
    fit = sm.Logit(hits[before], sm.add_constant(logit(risk[before]))).fit(disp=False)
    assert lines.intercepts[in_june] == pytest.approx(fit.params[0], abs=0.002)
    assert lines.slopes[in_june] == pytest.approx(fit.params[1], abs=0.002)
    assert lines.applied_to(risk)[dates < "2015-02"] == pytest.approx(risk[dates < "2015-02"])


@settings(max_examples=15)
@given(st.dates(pd.Timestamp("2015-01-01").date(), pd.Timestamp("2016-12-31").date()))
def test_no_outcome_informs_its_own_or_an_earlier_stops_risk(day):
    dates, risk, hits = stops(2000)
    dates[:200] = pd.NaT
    flipped = hits ^ ((dates >= pd.Timestamp(day)) | dates.isna()).to_numpy()
    first, second = (monthly_lines(risk, Timeline.of(dates, own, years=2015)) for own in (hits, flipped))
    by_then = ~(dates > pd.Timestamp(day))
    np.testing.assert_array_equal(first.applied_to(risk)[by_then], second.applied_to(risk)[by_then])

from datetime import date

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from patrols import people, work_on

from core.disparity.benchmarks import area_regression, benchmark_ratio
from core.disparity.darkness import darkness_coefficient
from core.disparity.twilight import evenings
from core.disparity.veil import contradicts
from core.uncertainty import Interval
from geo.sun import evening, time_zone


def test_the_sun_sets_by_the_local_clock():
    """The Open Policing tutorial's times for Philadelphia. Its library runs about a minute late."""
    place = 39.9526, -75.1652
    for day, times in ((date(2017, 6, 27), (1234.7, 1267.4, -240)), (date(2017, 12, 7), (996.9, 1027.2, -300))):
        assert evening(day, *place, time_zone(*place)) == pytest.approx(times, abs=2.5)
    sky = evenings(pd.Series(pd.to_datetime(["2017-03-11", "2017-03-12"])), *place, "America/New_York")
    assert (sky["dusk"].diff().iloc[1], sky["days_after"].tolist()) == (61, [-1, 0])
    assert evenings(pd.Series(pd.to_datetime(["2017-03-12"])), 33.4, -112, "America/Phoenix")["days_after"].isna().all()


def test_darkness_that_only_follows_the_clock_gives_no_estimate():
    random = np.random.default_rng(0)
    minute = random.choice([1080.0, 1200.0], 4000)
    arguments = (
        random.random(4000) < 0.4,
        minute > 1100,
        minute,
        pd.DataFrame(index=range(4000)),
        [np.arange(4000) % 50],
    )
    assert np.isnan(darkness_coefficient(*arguments).value)


def test_planted_effects_are_recovered(tmp_path):
    results = work_on(people(150_000, officers=400, disparity=0.03, darkness=-0.5, delay=2), tmp_path).results
    gap = results.get("adjusted_difference", measure="search_rate", race="black", adjusted_for="officer")
    assert gap.value == pytest.approx(0.03, abs=0.005)
    assert results.get("difference", measure="search_rate", race="black").value > 0.05
    frisks = {"measure": "frisk_rate", "race": "black"}
    assert results.get("adjusted_difference", **frisks, adjusted_for="officer").value == pytest.approx(0, abs=0.01)
    assert results.get("difference", **frisks).value > 0.03
    assert results.get("veil_of_darkness", model="controls").value == pytest.approx(-0.5, abs=0.1)
    tested = results.get("veil_of_darkness", model="seasons")
    assert -0.8 < tested.low < -0.5 < tested.high < -0.3
    assert results.get("finding", of="veil_of_darkness", race="black").value == -1
    assert results.get("duration_difference", race="black", stops="not_searched").value == pytest.approx(2, abs=0.15)


def test_seasons_fool_the_basic_model_and_not_the_finding(tmp_path):
    results = work_on(
        people(150_000, seasonal=-0.4)[["date", "time", "race", "latitude", "longitude", "stop_type"]], tmp_path
    ).results
    assert results.get("veil_of_darkness", model="basic").high < -0.3
    assert results.get("veil_of_darkness", model="seasons").value == pytest.approx(0, abs=0.15)
    assert results.get("finding", of="veil_of_darkness", race="black").value == 0


def test_the_clock_changes_contradict_only_an_effect_that_they_rule_out():
    assert contradicts(near_clock_changes=Interval(0.0, -0.2, 0.2), seasons=Interval(-0.3, -0.4, -0.2))
    assert contradicts(near_clock_changes=Interval(0.0, -0.2, 0.2), seasons=Interval(0.3, 0.2, 0.4))
    for near in (Interval(-0.1, -0.4, 0.2), Interval(-0.9, -1.1, -0.7), Interval()):
        assert not contradicts(near_clock_changes=near, seasons=Interval(-0.3, -0.4, -0.2))


def test_capped_and_binned_times_are_censored(tmp_path):
    stops = people(20_000, delay=4)[["race", "duration"]]
    true = stops["duration"].astype(float)

    def black_mean(durations):
        results = work_on(stops.assign(duration=durations), tmp_path).results
        return results.get("mean_duration", race="black", stops="all").value, results.get("duration_limit").value

    black = stops["race"] == "black"
    assert black_mean(true.clip(upper=20)) == (pytest.approx(true.clip(upper=20)[black].mean()), 20)
    bins = pd.cut(true, [0, 5, 10, 15, 30, np.inf], labels=["0-5 min", "6-10 min", "11 to 15", "16-30 min", "31+ min"])
    assert black_mean(bins)[0] == pytest.approx(true.clip(upper=60)[black].mean(), abs=0.4)
    # Some officers' forms stop at 15 minutes. Taking those at face value would fall short by over a minute.
    cut_short = (true > 15) & (stops.index % 2 == 0)
    mixed = true.mask(cut_short, 15).astype(int).astype(str) + np.where(cut_short, "+", "")
    assert black_mean(mixed)[0] == pytest.approx(true.clip(upper=60)[black].mean(), abs=0.3)


def test_the_area_regression_matches_a_formula_fit():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"area": np.arange(120) // 3, "year": np.arange(120) % 3, "x": random.random(40).repeat(3)})
    frame["heads"] = random.integers(2000, 9000, 40).repeat(3).astype(float)
    frame["stops"] = random.poisson(frame["heads"] * np.exp(-3 + frame["x"] + random.normal(0, 0.3, 40).repeat(3)))
    ours = area_regression(
        *(frame[n].to_numpy() for n in ("stops", "heads")),
        frame[["x"]],
        frame["area"].to_numpy(),
        frame["year"].to_numpy(),
    )["x"]
    fit = smf.poisson("stops ~ x + C(year)", frame, exposure=frame["heads"]).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": frame["area"]}
    )
    assert ours.value == pytest.approx(fit.params["x"], abs=1e-6)
    assert (ours.high - ours.value) / 2.02 == pytest.approx(fit.bse["x"], rel=0.15)


def test_a_sampled_benchmark_widens_the_ratio():
    in_group = np.arange(3000) < 2000
    census, sampled = (benchmark_ratio(in_group, None, 50, 100, sampled=sampled) for sampled in (False, True))
    assert (census.value, sampled.value) == pytest.approx((4, 4))
    assert np.log(sampled.high / 4) == pytest.approx(1.96 * np.sqrt(1 / 2000 + 1 / 1000 + 1 / 50 + 1 / 100), rel=0.01)

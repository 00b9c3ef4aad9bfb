"""What goes with place, officer and account, and who stands out."""

import numpy as np
import pandas as pd
import pytest
from patrols import people, run_on, summary

from studies.monitor.controls import for_comparing

pytestmark = pytest.mark.usefixtures("blank_figures")

BLACK = {"measure": "search_rate", "race": "black"}


def test_a_gap_that_comes_from_who_makes_the_stop_is_shown_to_go_with_the_officer():
    random = np.random.default_rng(0)
    officer = random.integers(40, size=12_000)
    stops = pd.DataFrame(
        {
            "officer": officer,
            "district": random.choice(list("abc"), 12_000),
            "race": np.where(random.random(12_000) < np.where(officer < 20, 0.75, 0.25), "black", "white"),
            "searched": random.random(12_000) < np.where(officer < 20, 0.3, 0.1),
        }
    )
    results = run_on(stops).estimates
    falls = [results.get("explained_difference", **BLACK, adjusted_for=part).value for part in ("where", "officer")]
    assert falls == pytest.approx([0, 0.1], abs=0.015)
    assert results.get("adjusted_difference", **BLACK, adjusted_for="officer").value == pytest.approx(0, abs=0.02)
    assert results.get("finding", of="adjusted_difference", **BLACK).value == 0
    assert not any("officer" in term.by["term"] for term in results.select("imbalance", "race", "term", "weighting"))


def test_a_gap_that_the_officers_account_removes_is_still_in_the_summary():
    stops = people(5000, disparity=0.2)[["race", "district", "sex", "searched"]]
    excused = stops["searched"].astype(bool) ^ (np.random.default_rng(0).random(5000) < 0.03)
    run = run_on(stops.assign(reason=np.where(excused, "suspicion", "speeding")))
    before = run.estimates.get("difference_before_account", **BLACK)
    assert before.value == pytest.approx(0.2, abs=0.03)
    assert run.estimates.get("explained_difference", **BLACK, adjusted_for="account").value > 0.15
    assert f"account is counted, the gap among like stops is {100 * before.value:.1f} points" in summary(run)


def test_an_officer_with_a_gap_and_an_ordinary_rate_is_listed_without_counts():
    stops = people(12_000, officers=24)[["race", "district", "officer", "searched"]]
    own = stops["officer"] == stops["officer"].mode()[0]
    chance = np.where(stops["race"].isin(["black", "hispanic"]), 0.2, 0.005)
    stops["searched"] = stops["searched"].mask(own, np.random.default_rng(0).random(12_000) < chance)
    run = run_on(stops, name_officers=True)
    (flag,) = run.estimates.select("peer_flag", "measure", "officer", kind="gap")
    assert str(stops["officer"].mode()[0]) in flag.by["officer"]
    assert not run.estimates.select("peer_flag", "measure", "officer")
    rate = run.estimates.get("peer_gap_rate", **flag.by | {"kind": "group"})
    assert (rate.value, rate.n, rate.count) == (pytest.approx(0.2, abs=0.04), None, None)
    assert "1 of the 24 officers compared stands out" in summary(run)


def test_places_and_officers_are_not_adjusted_for_where_they_are_what_is_compared():
    random = np.random.default_rng(0)
    x, y, officer = random.random(4000), random.random(4000), random.integers(20, size=4000)
    controls = {
        "where": pd.DataFrame({"x_km": x, "y_km": y}),
        "officer": pd.DataFrame({"officer": pd.Categorical(officer)}),
    }

    def rungs(name, groups):
        return list(for_comparing(controls, pd.Series(groups, name=name)))

    assert rungs("zone", x + y > 1) == ["officer"]
    assert rungs("unit", (officer < 10) ^ (random.random(4000) < 0.1)) == ["where"]
    assert rungs("race", x + y > 1) == rungs("shift", random.random(4000) < 0.5) == ["where", "officer"]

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
    assert f"the gap in searches for Black people is {100 * before.value:.1f} (" in summary(run)


def test_so_is_one_that_the_raw_rates_hide_and_one_with_nothing_else_to_adjust_for():
    heavy, who, ticked, luck = np.random.default_rng(0).random((4, 8000))
    black = who < np.where(heavy < 0.5, 0.25, 0.75)
    nervous = ticked < np.where(black, 0.5, 0.15)
    stops = pd.DataFrame({"race": np.where(black, "black", "white"), "reason": np.where(nervous, "nervous", "other")})
    masked = run_on(
        stops.assign(district=1 + (heavy < 0.5), searched=luck < 0.02 + 0.2 * (heavy < 0.5) + 0.29 * nervous)
    )
    assert masked.estimates.get("finding", of="difference", **BLACK).value == 0
    for run in (masked, run_on(stops.assign(searched=luck < 0.02 + 0.29 * nervous))):
        assert run.estimates.get("difference_before_account", **BLACK).value == pytest.approx(0.1, abs=0.02)
        assert "before allowing for the officer's own account" in summary(run)


def test_a_partners_badge_is_not_printed():
    stops = people(3000, officers=12)[["race", "officer", "searched"]]
    stops["officer"] = "BADGE" + stops["officer"].astype(str)
    stops["partner"] = stops["officer"].to_numpy()[::-1]
    mapping = {"columns": {role: role for role in ("race", "officer", "searched")}, "covariates": ["partner"]}
    results = run_on(stops, mapping=mapping).estimates
    assert results.has("adjusted_difference")
    assert "badge" not in str([estimate.by for estimate in results]).lower()


def test_an_officer_with_a_gap_and_an_ordinary_rate_is_listed_and_a_small_count_hidden():
    stops = people(12_000, officers=24)[["race", "district", "officer", "searched"]]
    own = stops["officer"] == stops["officer"].mode()[0]
    chance = np.where(stops["race"].isin(["black", "hispanic"]), 0.2, 0.01)
    stops["searched"] = stops["searched"].mask(own, np.random.default_rng(0).random(12_000) < chance)
    run = run_on(stops, name_officers=True)
    (flag,) = run.estimates.select("peer_flag", "measure", "officer", kind="gap")
    assert str(stops["officer"].mode()[0]) in flag.by["officer"]
    assert not run.estimates.select("peer_flag", "measure", "officer")
    side = flag.by | {"kind": "group"}
    assert run.estimates.get("peer_gap_rate", **side).status == "suppressed"  # the other side has under ten searches
    shown = run_on(stops, name_officers=True, min_cell=0).estimates
    assert shown.get("peer_gap_rate", **side).value == pytest.approx(0.2, abs=0.04)
    assert "1 of the 24 officers compared stands out, on their gap between groups" in summary(run)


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
    controls["officer"] = pd.DataFrame({"officer": pd.Categorical(np.arange(4000) // 2)})
    assert rungs("race", x + y > 1) == ["where"]

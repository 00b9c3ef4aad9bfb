from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

from core.records import read_nypd
from core.records.stops import PAPER_CIRCUMSTANCES
from core.risk.integer_search import best_integer_points, settle_heuristics
from core.risk.policy import expected_recovery_curve, recovery_curve, threshold_for_hits
from core.risk.scoring_rule import RuleData, fit_reduced_model
from core.simulate import City


def parts(stops):
    areas = stops[["precinct", "location"]].astype("category")
    return stops[list(PAPER_CIRCUMSTANCES)], areas, stops.weapon_found.to_numpy(bool)


def settle(stops):
    return settle_heuristics(*parts(stops), stops.date.dt.day_of_year.to_numpy() % 5)


def scoring(rule):
    return rule.points[rule.points > 0].to_dict()


@pytest.fixture(scope="module")
def real(nypd):
    return read_nypd(nypd.glob("sqf-201[456]*")).stops.query("suspected == 'weapon'")


def test_the_reduced_model_agrees_with_an_independent_constrained_fit(real):
    stops = real.query("year == 2014")
    ours = fit_reduced_model(RuleData(*parts(stops))).points
    # A precinct where every stop or none found a weapon has no finite effect and says nothing of the rest.
    mixed = stops[stops.groupby("precinct").weapon_found.transform("nunique") == 2]
    items, areas, hits = parts(mixed)
    x = np.column_stack([items.astype(float), pd.get_dummies(areas.precinct.cat.remove_unused_categories())])
    x = np.column_stack([x, pd.get_dummies(areas.location, drop_first=True)])
    reference = minimize(
        lambda b: ((np.logaddexp(0, x @ b) - hits * (x @ b)).sum(), x.T @ (expit(x @ b) - hits)),
        np.zeros(x.shape[1]),
        jac=True,
        bounds=[(0, None)] * 18 + [(None, None)] * (x.shape[1] - 18),
        options={"ftol": 1e-16, "gtol": 1e-8, "maxcor": 60},
    )
    assert len(stops) == 12_452
    np.testing.assert_allclose(ours, reference.x[:18], rtol=0, atol=1e-4)
    assert ours[["suspicious_object", "suspicious_bulge"]].round(2).tolist() == [2.65, 1.03]


def test_shuffling_the_rows_changes_neither_rule_nor_curve(real):
    curves = []
    for stops in (real, real.sample(frac=1, random_state=0)):
        settled = settle(stops.query("year == 2014"))
        items, areas, hits = parts(stops.query("year > 2014"))
        curves.append(recovery_curve(settled.rules[settled.kept].score(items, areas), hits))
    grid = np.linspace(0, 1, 500)
    np.testing.assert_allclose(curves[0].recovered(grid), curves[1].recovered(grid), rtol=0, atol=1e-12)


def test_planted_weights_come_back():
    weights = {"suspicious_object": 3, "casing": 2, "sights_and_sounds": 1}
    settled = settle(City(stops=100_000, years=(2012,), weapon_share=1.0, weights=weights).year(2012))
    assert scoring(settled.rules["rounded"]) == scoring(settled.rules["searched"]) == weights


def test_the_search_wins_where_rounding_loses_everything():
    weights = {"furtive_movements": 0.4, "high_crime_area": 0.4}
    settled = settle(City(stops=150_000, years=(2012,), weapon_share=1.0, weights=weights).year(2012))
    assert scoring(settled.rules["rounded"]) == {}
    assert (settled.kept, scoring(settled.rules["searched"]).keys()) == ("searched", weights.keys())


@given(st.integers(0, 10**6))
def test_the_search_matches_trying_every_rule(seed):
    random = np.random.default_rng(seed)
    curvature = 200 * np.cov(random.normal(size=(4, 30)))
    truth = random.exponential(0.6, 4) * (random.random(4) < 0.7)
    pull = curvature @ truth

    def worth(points):
        return max(pull @ points, 0) ** 2 / max(2 * points @ curvature @ points, 1e-9) - 4 * np.count_nonzero(points)

    best = max(worth(np.array(points)) for points in product(range(6), repeat=4))
    assert worth(best_integer_points(curvature, pull, truth, 4)) == pytest.approx(best)


@pytest.fixture(scope="module")
def small():
    stops = City(stops=8000, years=(2012,), weapon_share=1.0, precincts=8).year(2012)
    stops.loc[stops.precinct == 1, "weapon_found"] = False
    return stops


@pytest.mark.parametrize("name", ["rounded", "searched"])
def test_the_cards_thresholds_pick_the_same_stops_as_the_score(small, name):
    rule, (items, areas, hits) = settle(small).rules[name], parts(small)
    score = rule.score(items, areas)
    for share in (0.2, 0.5, 0.9):
        threshold = threshold_for_hits(score, hits, share)
        np.testing.assert_array_equal(items @ rule.points >= rule.points_needed(threshold, areas), score >= threshold)


def test_a_precinct_without_hits_never_qualifies_and_a_new_one_is_average(small):
    rule = fit_reduced_model(RuleData(*parts(small))).rounded()
    areas = pd.DataFrame({"precinct": [1, 121, *range(2, 9)], "location": "neither"}).astype("category")
    without_hits, new, *others = rule.score(parts(small)[0][:9] & False, areas)
    assert without_hits < min(others) < new < max(others)
    assert rule.points_needed(min(others), areas)[0] == np.inf


def test_expected_finds_split_ties_in_proportion():
    curve = expected_recovery_curve(np.array([3.0, 2, 2, 1]), np.array([0.8, 0.6, 0.2, 0.4]))
    assert curve.recovered([0.25, 0.5, 0.75]) == pytest.approx([0.4, 0.6, 0.8])


def test_collinear_areas_are_fitted_at_millions_of_rows():
    random, rows = np.random.default_rng(0), 3_000_000
    items = pd.DataFrame({"bulge": random.random(rows) < 0.3})
    areas = pd.DataFrame({name: pd.Categorical(random.integers(2, size=rows)) for name in ("precinct", "location")})
    hits = random.random(rows) < expit(items["bulge"].to_numpy() - 1)
    assert fit_reduced_model(RuleData(items, areas, hits)).points["bulge"] == pytest.approx(1, abs=0.01)

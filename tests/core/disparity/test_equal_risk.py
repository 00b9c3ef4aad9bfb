import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from matplotlib.figure import Figure

from core.disparity import risk_adjusted_bounds, risk_adjusted_regression
from core.errors import InputError
from core.simulate import Department

COLUMNS = {"group": "race", "reference": "white", "searched": "searched", "draws": 40}
READY = COLUMNS | {"risk": "true_risk"}
LEARNT = COLUMNS | {"found": "found", "covariates": ["reason", "city", "suspicious_object", "drug_transaction"]}


@pytest.fixture(scope="module")
def stops():
    return Department(stops=4000, disparity=0.15).people()


def test_with_a_ready_risk_it_is_least_squares_with_clustered_errors(stops):
    random = np.random.default_rng(0)
    officer = random.integers(60, size=len(stops))
    habit = random.uniform(0, 0.5, 60)[officer] * (stops.race == "black")
    rows = stops.assign(officer=officer, searched=1 * (stops.searched | (random.random(len(stops)) < habit)))
    model, term = smf.ols("searched ~ C(race, Treatment('white')) + true_risk", rows), "C(race, Treatment('white'))"
    for cluster, fit in (
        (None, model.fit(cov_type="HC1")),
        ("officer", model.fit(cov_type="cluster", cov_kwds={"groups": officer})),
    ):
        result = risk_adjusted_regression(rows, **READY | {"draws": 1000}, cluster=cluster)
        table = result.to_frame().set_index("group")
        terms = [f"{term}[T.{race}]" for race in table.index]
        assert table.value.tolist() == pytest.approx(fit.params[terms].tolist())
        assert ((table.high - table.low) / 3.92).tolist() == pytest.approx(fit.bse[terms].tolist(), rel=0.12)
        assert result.slope.value == pytest.approx(fit.params["true_risk"])


def test_learnt_risks_are_calibrated_and_recover_the_planted_disparity(stops):
    before = stops.copy()
    result = risk_adjusted_regression(stops, **LEARNT)
    black = result.disparity("black").line
    assert 0 < black.low < 0.15 < black.high
    means = stops.assign(risk=result.risk)[stops.searched].groupby("race", observed=True)[["risk", "found"]].mean()
    assert means.risk.tolist() == pytest.approx(means.found.tolist())
    swapped = risk_adjusted_regression(stops, **LEARNT | {"reference": "black"}).disparity("white").line
    assert (-swapped.value, -swapped.high) == pytest.approx((black.value, black.low))
    pd.testing.assert_frame_equal(stops, before)


@pytest.mark.parametrize("spelling", [{True: 1, False: 0}, {True: "Y", False: "n"}])
def test_any_spelling_and_any_index_give_the_same_table(stops, spelling):
    other = stops.assign(race=stops.race.astype(str), searched=stops.searched.map(spelling)).set_index("stop")
    pd.testing.assert_frame_equal(*(risk_adjusted_regression(rows, **READY).to_frame() for rows in (stops, other)))


def test_incomplete_rows_and_small_groups_are_left_out_and_counted(stops):
    rows = stops.astype({"race": object, "searched": "boolean"})
    rows.loc[0, "race"], rows.loc[1, "searched"], rows.loc[2, "true_risk"] = None, None, None
    rows.loc[3:14, "race"] = "rare"
    result, cut = (risk_adjusted_regression(part, **READY) for part in (rows, rows[15:]))
    table = result.to_frame().set_index("group")
    assert (result.dropped, table.n["rare"], np.isnan(table.value["rare"])) == (15, 0, True)
    pd.testing.assert_frame_equal(table.drop("rare"), cut.to_frame().set_index("group"))


def test_its_bounds_are_those_of_the_arrays_and_both_are_drawn(stops):
    result = risk_adjusted_regression(stops, **READY)
    ours = result.bounds([0, 0.01, 1])
    arrays = risk_adjusted_bounds(stops.race, stops.searched, stops.true_risk, reference="white", epsilons=[0, 0.01, 1])
    pd.testing.assert_frame_equal(ours.to_frame(), arrays.to_frame(), atol=1e-6)
    legend = ours.plot(Figure().add_subplot()).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["black", "hispanic", "other", "No bound"]
    assert np.isinf(result.bounds(ours.unbounded_from * np.array([0.99, 1])).to_frame()["high"][:2]).tolist() == [0, 1]
    assert result.plot(Figure().add_subplot()).get_title("left") == "Searches at equal risk"


def test_a_risk_that_searches_do_not_follow_is_not_valid(stops):
    result = risk_adjusted_regression(stops.assign(true_risk=1 - stops.true_risk), **READY)
    assert not result.to_frame().valid.any()
    assert result.chart().title == "Not valid: searches fall with risk"


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({}, COLUMNS, "Give either found and covariates"),
        ({}, LEARNT | READY, "Give either found and covariates"),
        ({}, READY | {"draws": 5}, "needs at least 40"),
        ({}, LEARNT | {"covariates": ["race"]}, "race is being compared"),
        ({"true_risk": 35}, READY, "true_risk must be a chance from 0 to 1, but it holds 35"),
        ({"true_risk": 0.3}, READY, "true_risk: risk does not vary"),
        ({"searched": False}, READY, "race: the reference and one other group each need 10 searches"),
        ({"found": False}, LEARNT, "found: learning risk needs 30 searches"),
        ({"city": "one"}, LEARNT | {"covariates": "city"}, "none varies among the searches"),
    ],
)
def test_bad_input(stops, change, arguments, message):
    with pytest.raises(InputError, match=message):
        risk_adjusted_regression(stops.assign(**change), **arguments)

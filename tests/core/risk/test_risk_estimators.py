import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from core.errors import InputError
from core.risk import hit_rate_model, integer_scores
from core.simulate import City

ITEMS = ["suspicious_object", "suspicious_bulge", "casing"]
MODEL = {"outcome": "weapon_found", "covariates": [*ITEMS, "location"], "date": "date", "model": "logit"}
RULE = {"outcome": "weapon_found", "items": ITEMS, "areas": ["location"], "date": "date"}
FORMULA = "found ~ suspicious_object + suspicious_bulge + casing + C(location)"


@pytest.fixture(scope="module")
def stops():
    stops = City(12_000, years=(2015,), weapon_share=1, precincts=10).year(2015)
    return stops.set_axis(np.arange(len(stops))[::-1] // 2)  # an index that is neither sorted nor unique


@pytest.fixture(scope="module")
def logit(stops):
    numbers = stops.astype(dict.fromkeys(ITEMS, int)).assign(found=stops["weapon_found"].astype(int))
    return smf.logit(FORMULA, numbers.reset_index()).fit(disp=0)


@pytest.fixture(scope="module")
def fit(stops):
    return hit_rate_model(stops, **MODEL)


@pytest.fixture(scope="module")
def rule(stops):
    return integer_scores(stops, **RULE)


def test_risks_agree_with_an_ordinary_logit(stops, fit, logit):
    assert fit.risk.index.equals(stops.index)
    assert np.abs(fit.risk.to_numpy() - logit.predict()).mean() < 0.005
    assert fit.auc.value == pytest.approx(roc_auc_score(stops["weapon_found"], fit.risk))
    table = fit.to_frame()
    assert (table["n"].sum(), table["count"].sum()) == (len(stops), stops["weapon_found"].sum())
    assert table["expected"] @ table["n"] == pytest.approx(fit.risk.sum())


def test_rows_outside_training_are_scored_by_earlier_outcomes_alone(stops):
    marked = stops.assign(early=stops["date"].dt.month < 9)
    seen = hit_rate_model(marked, **MODEL, train="early")
    unseen = hit_rate_model(
        marked.assign(weapon_found=marked["weapon_found"].where(marked["early"])), **MODEL, train="early"
    )
    # Later months are recalibrated on September's outcomes, where there are any.
    assert (seen.risk != unseen.risk).equals(stops["date"].dt.month != 9)
    assert seen.risk.isna().equals(marked["early"])
    assert (unseen.missing_outcomes, len(unseen.to_frame())) == ((~marked["early"]).sum(), 0)


def test_points_agree_with_an_ordinary_logit_and_the_planted_weights(rule, logit):
    table = rule.to_frame().set_index("item")
    assert table["coefficient"].tolist() == pytest.approx(logit.params[ITEMS].clip(0).tolist(), abs=0.01)
    assert table["rounded"].tolist() == [3, 1, 0]


def test_the_points_needed_keep_half_the_hits(stops, rule):
    points = stops[ITEMS].to_numpy() @ rule.to_frame()["value"].to_numpy()
    made = points >= rule.points_needed(stops).to_numpy()
    np.testing.assert_array_equal(made, rule.score(stops) >= rule.threshold)
    hits = stops["weapon_found"].to_numpy()
    assert (rule.score(stops) > rule.threshold)[hits].mean() < 0.5 <= made[hits].mean()


@pytest.mark.parametrize("spelling", [{True: 1, False: 0}, {True: "Y", False: "N"}], ids=["0 and 1", "text"])
def test_any_spelling_gives_the_same_and_is_left_unchanged(stops, fit, rule, spelling):
    frame = stops.assign(weapon_found=stops["weapon_found"].map(spelling), date=stops["date"].astype(str))
    frame = frame.astype({"location": str})
    before = frame.copy()
    np.testing.assert_allclose(hit_rate_model(frame, **MODEL).risk, fit.risk, rtol=1e-5)
    ticks = {name: stops[name].map(spelling) for name in ITEMS}
    pd.testing.assert_frame_equal(integer_scores(frame.assign(**ticks), **RULE).to_frame(), rule.to_frame(), atol=1e-5)
    pd.testing.assert_frame_equal(frame, before)


def test_missing_values_are_counted_and_never_taken_for_no(stops):
    place = np.arange(len(stops))
    gaps = stops.assign(
        weapon_found=stops["weapon_found"].mask(place < 900), casing=stops["casing"].mask(place >= 11_900)
    )
    rule, complete = integer_scores(gaps, **RULE), integer_scores(stops[900:11_900], **RULE)
    assert rule.incomplete_rows == 1000
    assert rule.to_frame()["coefficient"].tolist() == pytest.approx(complete.to_frame()["coefficient"].tolist())
    fit = hit_rate_model(gaps, **MODEL)
    assert (fit.missing_outcomes, fit.risk.count(), fit.to_frame()["n"].sum()) == (900, 12_000, 11_100)


def test_each_draws_its_table(fit, rule):
    drawn = fit.plot(Figure().add_subplot()).collections[-1].get_offsets()
    np.testing.assert_allclose(drawn, fit.to_frame()[["expected", "value"]])
    assert [name.get_text() for name in rule.plot(Figure().add_subplot()).get_yticklabels()] == ITEMS


@pytest.mark.parametrize(
    ("estimator", "change", "message"),
    [
        (hit_rate_model, {"covariates": ["casing", "weapon_found"]}, "is the outcome"),
        (hit_rate_model, {"model": "tree"}, "Choose from blend"),
        (hit_rate_model, {"date": "location"}, "must hold dates"),
        (hit_rate_model, {"outcome": "race"}, "must be yes or no"),
        (integer_scores, {"items": ["age"]}, "must be yes or no"),
        (integer_scores, {"items": []}, "at least one"),
        (integer_scores, {"share_of_hits": 50}, "at most 1"),
    ],
)
def test_refusals(stops, estimator, change, message):
    with pytest.raises(InputError, match=message):
        estimator(stops, **(MODEL if estimator is hit_rate_model else RULE) | change)


@pytest.mark.parametrize("rows", [0, 50])
@pytest.mark.parametrize(("estimator", "arguments"), [(hit_rate_model, MODEL), (integer_scores, RULE)])
def test_too_few_rows_are_refused(stops, estimator, arguments, rows):
    with pytest.raises(InputError, match="to train on"):
        estimator(stops[:rows], **arguments)

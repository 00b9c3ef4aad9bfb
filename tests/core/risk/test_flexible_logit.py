import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

from core.disparity import like_stops
from core.risk.flexible_logit import FlexibleLogit
from core.risk.held_out import Design

ROWS = 30_000
FOLDS = np.arange(ROWS) % 10


@pytest.fixture(scope="module")
def stops():
    """Log odds that no main effect holds: a hot spot, two crossed circumstances and 300 officers' habits."""
    random = np.random.default_rng(0)
    x, y, officer = random.random(ROWS), random.random(ROWS), random.integers(300, size=ROWS)
    night, on_foot = random.random((2, ROWS)) < 0.5
    pattern = 1.5 * (np.hypot(x - 0.4, y - 0.6) < 0.2) + (night ^ on_foot) + random.normal(0, 0.6, 300)[officer]
    frame = pd.DataFrame({"x": x, "y": y, "night": night, "on_foot": on_foot, "officer": pd.Categorical(officer)})
    return frame, pattern, random.random((2, ROWS))


def test_it_learns_what_main_effects_miss_as_well_as_boosted_trees_do(stops):
    frame, pattern, luck = stops
    truth = expit(pattern - 2)
    hits, held_out = luck[0] < truth, FOLDS == 0
    ours = expit(FlexibleLogit(frame).held_out_log_odds(hits, 4, FOLDS))
    main_effects = expit(Design(frame).held_out_log_odds(hits, 4, FOLDS))
    ranked = frame.assign(
        officer=pd.Series(hits).where(~held_out).groupby(frame["officer"].cat.codes).transform("mean")
    )
    trees = HistGradientBoostingClassifier(max_iter=60, random_state=0).fit(ranked[~held_out], hits[~held_out])

    def error(chances):
        return np.abs(chances - truth[held_out]).mean()

    assert error(ours[held_out]) < 0.6 * error(main_effects[held_out])
    assert error(ours[held_out]) < 1.25 * error(trees.predict_proba(ranked[held_out])[:, 1])


def test_it_finds_nothing_in_noise(stops):
    frame, _, luck = stops
    assert expit(FlexibleLogit(frame).held_out_log_odds(luck[0] < 0.2, 4, FOLDS)).std() < 0.012


def test_a_supposed_value_replaces_its_interactions_too(stops):
    frame, _, luck = stops
    group = pd.Categorical(np.where(luck[1] < 0.5, "a", "b"))
    hits = luck[0] < np.where((group == "a") & frame["night"], 0.5, 0.1)
    model = FlexibleLogit(frame[["night"]].assign(group=group), supposing={"group": "b"})
    assert expit(model.held_out_log_odds(hits, 4, FOLDS)) == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("stops_each", [5, 10])
def test_officers_with_few_stops_each_do_not_confound_like_stops(stops_each):
    random = np.random.default_rng(0)
    officer = random.integers(ROWS // stops_each, size=ROWS)
    is_keen, (who, luck) = officer % 3 == 0, random.random((2, ROWS))
    table = pd.DataFrame({"group": who < np.where(is_keen, 0.75, 0.25), "officer": pd.Categorical(officer)})
    table["searched"] = luck < np.where(is_keen, 0.35, 0.08) + 0.05 * table["group"]
    result = like_stops(table, outcome="searched", group="group", reference=False, covariates=["officer"])
    assert result.to_frame()["value"].item() == pytest.approx(0.05, abs=0.02)  # without matching, it is 0.09 or more


@pytest.mark.parametrize("gap", [0, 0.05])
def test_like_stops_is_not_fooled_by_a_pattern_that_both_group_and_outcome_follow(stops, gap):
    frame, pattern, luck = stops
    in_group = luck[0] < expit(pattern - 1)
    table = frame.assign(group=in_group, searched=luck[1] < expit(pattern - 2) + gap * in_group)
    result = like_stops(table, outcome="searched", group="group", reference=False, covariates=list(frame))
    assert np.diff(table.groupby("group")["searched"].mean()) > gap + 0.1
    assert result.to_frame()["value"].item() == pytest.approx(gap, abs=0.015)

from dataclasses import replace

import numpy as np
import pytest

from core.risk.covariates import LOCAL_RATE
from core.risk.recipes import default_recipe, published_recipe
from core.run.parallel import SERIAL
from studies.stop_frisk.options import Options
from studies.stop_frisk.questions import WEAPONS
from studies.stop_frisk.sample import select_sample
from studies.stop_frisk.scoring import mean_risk, score_stops
from studies.stop_frisk.sources import read_records
from studies.stop_frisk.years import Years

LATER = Years((2014,), (2015, 2016))


def score(records, years, model="logit", flip=None):
    stops = records.stops
    if flip is not None:
        stops = stops.assign(weapon_found=stops.weapon_found ^ flip)
        # Nothing else that is known only after a stop may matter either.
        stops = stops.assign(**{name: ~stops[name] for name in ("frisked", "searched", "arrested", "gun_found")})
    sample = select_sample(replace(records, stops=stops), WEAPONS, years, Options())
    return score_stops(sample, default_recipe(model, len(sample.training)), 0, SERIAL)


@pytest.fixture(scope="module")
def records(city_files):
    return read_records(city_files, None, Options(), SERIAL)


@pytest.fixture(scope="module")
def plain(records):
    return score(records, LATER)


def test_flipping_outcomes_from_july_2016_changes_no_risk_until_august_on_the_real_files(nypd):
    records = read_records(nypd.glob("sqf-201[456]*"), None, Options(), SERIAL)
    # The trees' cost is in the training year, and any leak would be from a later one.
    records = replace(records, stops=records.stops[(records.stops.year > 2014) | (records.stops.index % 3 == 0)])
    plain, flipped = (score(records, LATER, "blend", flip) for flip in (None, records.stops.date >= "2016-07"))
    np.testing.assert_array_equal(plain.risk != flipped.risk, plain.test.frame["date"] >= "2016-08")


def test_a_test_years_outcomes_reach_only_later_months_and_the_next_years_local_rates(records, plain):
    flipped = score(records, LATER, flip=records.stops.year == 2015)
    np.testing.assert_array_equal(plain.risk != flipped.risk, plain.test.frame["date"] >= "2015-02")
    changed = ~np.isclose(*(s.model.covariates[LOCAL_RATE] for s in (plain, flipped)), equal_nan=True)
    located_in_2016 = (plain.test["year"] == "2016") & ~np.isnan(plain.test["x_km"])
    np.testing.assert_array_equal(changed, located_in_2016)


def test_as_published_the_risks_are_one_fits_and_their_intervals_count_its_sample(records):
    sample = select_sample(records, WEAPONS, LATER, Options())
    recipe = published_recipe("logit")
    whole, bare = (score_stops(sample, own, 0, SERIAL) for own in (recipe, replace(recipe, for_refits=None)))
    np.testing.assert_allclose(whole.risk, bare.risk)
    wide, narrow = (mean_risk(scored.test, scored.prediction) for scored in (whole, bare))
    # The mean risk is about the training stops' hit rate, so it cannot be known much better than that.
    rate, size = sample.training["hit"].mean(), len(sample.training)
    added = np.sqrt((wide.high - wide.value) ** 2 - (narrow.high - narrow.value) ** 2)
    assert 1 < added / np.sqrt(rate * (1 - rate) / size) < 6


def test_cross_fitting_never_uses_a_stops_own_fold(records):
    alone = Years((2014,), (2014,))
    plain = score(records, alone)
    fold = plain.model.split_of == 2
    flipped = score(records, alone, flip=records.stops.index.isin(plain.test.frame.index[fold]))
    np.testing.assert_array_equal(plain.risk == flipped.risk, fold)


def test_out_of_fold_predictions_never_use_their_own_fold(records, plain):
    fold = plain.sample.splits[0].folds == 1
    flipped = score(records, LATER, flip=records.stops.index.isin(plain.sample.training.frame.index[fold]))
    first, second = (scored.model.ensembles[0].out_of_fold["logit"] for scored in (plain, flipped))
    np.testing.assert_array_equal(first == second, fold)

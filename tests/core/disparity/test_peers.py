import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, ndtr
from scipy.stats import binom, hypergeom

from core.disparity import peer_comparison
from core.disparity.departures import SCORES, Tally, in_gap, in_rate


def one_unit(hits, stops, log_odds=-2.5):
    return Tally.of(np.full(stops, log_odds), np.arange(stops) < hits, np.zeros(stops, int), 1)


def tail_at_no_departure(departures):
    return ndtr(np.interp(0, departures.quantiles[0], SCORES))


def compared(unit, hits, **columns):
    frame = pd.DataFrame({"unit": unit, "hit": hits, **columns})
    side = {"in_group": "in_group"} if "in_group" in frame else {}
    return peer_comparison(frame, outcome="hit", unit="unit", covariates=["place"], alike_in=["place"], **side)


def test_a_departure_is_the_intercept_of_a_logit_with_an_offset():
    random = np.random.default_rng(0)
    log_odds = random.normal(-2, 2, 4000)
    hits = random.random(4000) < expit(log_odds + 1)
    fit = sm.GLM(hits, np.ones(4000), sm.families.Binomial(), offset=log_odds).fit()
    ours = in_rate(Tally.of(log_odds, hits, np.zeros(4000, int), 1))
    expected = fit.params[0] + fit.bse[0] * np.array([-1, 0, 1])
    assert np.interp([-1, 0, 1], SCORES, ours.quantiles[0]) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(("hits", "stops"), [(12, 60), (30, 200), (110, 1000)])
def test_a_rates_tail_is_the_binomials(hits, stops):
    exact = binom(stops, expit(-2.5))
    mid_p = exact.sf(hits) + exact.pmf(hits) / 2
    assert tail_at_no_departure(in_rate(one_unit(hits, stops))) == pytest.approx(mid_p, rel=0.25)


@pytest.mark.parametrize(("group", "reference"), [((67, 372), (12, 186)), ((15, 372), (0, 186)), ((6, 30), (15, 300))])
def test_a_gaps_tail_is_fishers(group, reference):
    exact = hypergeom(group[1] + reference[1], group[0] + reference[0], group[1])
    mid_p = exact.sf(group[0]) + exact.pmf(group[0]) / 2
    assert 0.5 < tail_at_no_departure(in_gap(one_unit(*group), one_unit(*reference))) / mid_p < 2


def test_p_values_are_uniform_among_the_innocent_and_shrunken_intervals_cover():
    random = np.random.default_rng(0)
    unit = random.integers(1000, size=300_000)
    place = (unit + (random.random(len(unit)) < 0.3)) % 5
    habit = np.r_[2.2, random.normal(0, 0.4, 999)]
    hits = random.random(len(unit)) < expit(-3 + 0.5 * place + habit[unit])
    table = compared(unit, hits, place=pd.Categorical(place)).units
    assert table["p_value"].idxmin() == 0
    assert table["p_value"][0] < 1e-5
    assert 0.025 < (table["p_value"] < 0.05).mean() < 0.065
    assert table["expected"].sum() == pytest.approx(hits.sum(), rel=0.002)
    truth = np.exp(habit - 0.065)  # the peers' mean rate is a little above the median peer's
    assert 0.93 < ((table["odds_ratio_low"] < truth) & (truth < table["odds_ratio_high"])).mean() < 0.975
    assert table["odds_ratio_low"][0] > 5  # an outlier is not shrunk like the rest
    assert np.log(table["odds_ratio"][1:]).std() < habit[1:].std()


def test_a_gap_is_flagged_at_an_ordinary_rate_and_a_habit_is_no_gap():
    random = np.random.default_rng(0)
    unit, in_group = np.arange(24_000) % 30, random.random(24_000) < 0.6
    chance = np.select([unit == 0, unit == 1], [np.where(in_group, 0.15, 0.02), 0.4], 0.1)
    result = compared(unit, random.random(24_000) < chance, place=random.choice(list("ab"), 24_000), in_group=in_group)
    assert result.to_frame().query("flagged")["unit"].tolist() == [1]
    (gap,) = result.gaps_frame().query("flagged").itertuples()
    assert (gap.unit, gap.odds_ratio_low < 8.6 < gap.odds_ratio_high) == (0, True)
    assert (gap.group_rate, gap.reference_rate, gap.group_expected) == pytest.approx((0.15, 0.02, 0.11), abs=0.025)


def test_a_gap_must_be_wider_than_the_peers_whichever_way_it_runs():
    random = np.random.default_rng(0)
    unit, in_group = np.arange(24_000) % 20, random.random(24_000) < 0.5
    rates = {0: (0.12, 0.12), 1: (0.01, 0.5)}  # even-handed, and far more lopsided than the peers' 8% and 20%
    chance = np.array([rates.get(number, (0.08, 0.2)) for number in range(20)])[unit, 1 - in_group]
    result = compared(unit, random.random(24_000) < chance, place=random.choice(list("ab"), 24_000), in_group=in_group)
    assert result.gaps_frame().query("flagged")["unit"].tolist() == [1]


def test_the_odds_ratio_rises_with_the_count_to_the_very_end():
    unit, luck = np.arange(10_000) % 20, np.random.default_rng(0).random(10_000)
    tables = [
        compared(
            unit, np.where(unit == 0, np.arange(10_000) < 20 * hits, luck < 0.1), place=np.arange(10_000) // 20 % 2
        ).units
        for hits in (300, 490, 499, 500)
    ]
    assert (np.diff([table["odds_ratio"][0] for table in tables]) > 0).all()
    assert tables[-1]["odds_ratio_low"][0] > 100


def test_a_hot_spot_within_a_district_is_no_gap():
    random = np.random.default_rng(0)
    unit, (x, y, luck, who) = np.arange(12_000) % 12, random.random((4, 12_000))
    hot = (unit == 0) & (x < 0.35)
    frame = pd.DataFrame({"unit": unit, "x": x + unit, "y": y, "hit": luck < np.where(hot, 0.35, 0.06), "one": y < 0.5})
    frame["in_group"] = who < np.where(hot, 0.85, 0.35)
    columns = {"outcome": "hit", "unit": "unit", "covariates": ["one"], "in_group": "in_group"}
    assert peer_comparison(frame, **columns).gaps_frame()["flagged"].any()
    assert not peer_comparison(frame, **columns, within_units=["x", "y"]).gaps_frame()["flagged"].any()


def test_an_officer_whose_stops_have_no_like_is_not_compared():
    unit = np.arange(4000) % 20
    hits = np.random.default_rng(0).random(4000) < np.where(unit == 0, 0.9, 0.1)
    assert compared(unit, hits, place=unit == 0).units.index.tolist() == [*range(1, 20)]


def test_a_few_peers_who_by_chance_found_nothing_accuse_no_one():
    unit = np.r_[np.arange(6000) % 30, np.ones(25, int)]
    hits = np.r_[np.random.default_rng(0).random(6000) < 0.1, np.zeros(25, bool)]
    alone = (unit == 0) | (np.arange(len(unit)) >= 6000)
    assert not compared(unit, hits, place=alone).to_frame()["flagged"].any()

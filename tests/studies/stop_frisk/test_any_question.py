"""Filters, other comparisons and DataFrames."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from statsmodels.stats.multitest import multipletests

from core.report.document import Finding, Paragraph, Table
from core.risk import hit_rate_model
from core.run.parallel import SERIAL
from core.simulate import City
from studies import stop_frisk, verify
from studies.stop_frisk.analyses import hit_rates, later_period, like_stops
from studies.stop_frisk.analysis import prepare
from studies.stop_frisk.options import Options
from studies.stop_frisk.sources import load_records, read_records
from studies.stop_frisk.years import Years

# A common circumstance that finds much gives a small city enough hits.
WEIGHTS = {"suspicious_object": 3, "furtive_movements": 2.5}
CITY = City(5000, years=(2014, 2015), weapon_share=0.95, precincts=6, weights=WEIGHTS)
QUICK = {"model": "logit", "jobs": 1, "formats": "none"}
FILTER = {"where": "age < 35 and offunif = 'Y'", "from_": "2014-02-01", "to": "2015-11-30"}
GAP = "similarly_situated_gap"


@pytest.fixture(scope="module")
def rows(tmp_path_factory, as_text):
    """With two columns of the agency's own. `shift` is unrelated to all else, and `borough` follows the precinct."""
    rows = pd.concat(map(as_text, CITY.write(tmp_path_factory.mktemp("city"))), ignore_index=True)
    rows["shift"] = np.random.default_rng(0).choice(["Day", "Late", "Night"], len(rows), p=[0.5, 0.3, 0.2])
    rows.loc[rows.index[-3:], "shift"] = "Sgt Doe's detail"
    rows.loc[rows.index[-6:-3], ["shift", "sex"]] = ""
    return rows.assign(borough=np.where(rows["pct"].astype(int) <= 3, "North", "South"))


@pytest.fixture(scope="module")
def filtered(rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("filtered")
    rows.to_csv(folder / "all.csv", index=False)
    return stop_frisk.run(
        files=[folder / "all.csv"], out=folder / "out", compare="shift", min_cell=0, **FILTER, **QUICK
    )


@pytest.fixture(scope="module")
def by_shift(rows):
    return stop_frisk.run(files=rows, compare="shift", **QUICK)


def prepared(rows, **given):
    options = Options(model="logit", **given)
    return prepare(read_records(rows, None, options, SERIAL), options, SERIAL)


@pytest.fixture(scope="module")
def by_race(rows):
    return prepared(rows)


def table_of(run, name):
    return next(block for block in run.document.blocks() if isinstance(block, Table) and block.name == name)


def test_a_filter_on_a_file_equals_a_frame_cut_beforehand(rows, filtered, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dates = pd.to_datetime(rows["datestop"].str.zfill(8), format="%m%d%Y")
    cut = rows[(rows["age"].astype(int) < 35) & (rows["offunif"] == "Y") & dates.between("2014-02-01", "2015-11-30")]
    before = cut.copy()
    run = stop_frisk.run(files=cut, compare="shift", min_cell=0, **QUICK)
    pd.testing.assert_frame_equal(run.estimates.to_frame(), filtered.estimates.to_frame())
    assert run.estimates.get("hit_rate").n == ((cut["year"] == "2015") & (cut["detailCM"] == "20")).sum()
    pd.testing.assert_frame_equal(cut, before)
    assert (run.folder, list(tmp_path.iterdir())) == (None, [])


def test_a_filter_is_stated_recorded_and_verified(filtered):
    assert "Only stops from 1 February 2014 to 30 November 2015 in which" in filtered.document.subtitle
    assert "findings cover those of 2015 only" in filtered.document.sections[0].blocks[0].text
    assert "Not asked about: does not meet the filter" in [row[0] for row in table_of(filtered, "ledger").rows]
    options = json.loads((filtered.folder / "manifest.json").read_text())["options"]
    assert [options[name] for name in ("where", "from", "reference")] == [FILTER["where"], "2014-02-01", "Day"]
    assert verify.run(filtered.folder, jobs=1).status == 0


def test_the_simulated_city_is_filtered_too():
    records, _ = load_records(Options(simulated_stops=1000, where="sex = 'male'", from_="2011-01-01"), SERIAL)
    assert len(records.stops) == sum((City(1000).year(year)["sex"] == "male").sum() for year in (2011, 2012))


def test_after_a_filter_a_small_total_is_hidden_everywhere(rows):
    finds = rows.index[(rows["year"] == "2015") & ((rows["pistol"] == "Y") | (rows["knifcuti"] == "Y"))]
    few = rows.drop(finds[7:]).query("detailCM == '20'")
    run = stop_frisk.run(files=few, where="age > 13", **QUICK)
    assert run.estimates.get("hit_rate").status == "suppressed"
    assert not [e for e in run.estimates if e.count and 0 < min(e.count, e.n - e.count) < 10]
    assert not [e for e in run.estimates if e.n and e.n < 10]
    assert table_of(run, "years").rows[-1][-1].status == "suppressed"
    assert run.document.subtitle.startswith("Stops on suspicion")


def test_every_large_group_is_compared_and_no_rare_value_is_named(rows, by_shift):
    weapon_stops = rows.query("year == '2015' and detailCM == '20'")
    assert [e.by["shift"] for e in by_shift.estimates.select("hit_rate_ratio", "shift")] == ["Late", "Night"]
    assert by_shift.estimates.get("hit_rate", shift="Late").n == (weapon_stops["shift"] == "Late").sum()
    assert "Doe" not in repr(by_shift.document.sections) + by_shift.estimates.to_json("", True).decode()


def test_the_papers_exhibits_belong_to_the_papers_comparison(by_shift):
    assert not any(map(by_shift.estimates.has, ["housing_hit_rate", "area_white_share", "within_area_ratio"]))
    assert "Comparison with the paper" not in [section.title for section in by_shift.document.sections]
    texts = [block.text for block in by_shift.document.blocks() if isinstance(block, Paragraph)]
    claims = [block.claim for block in by_shift.document.blocks() if isinstance(block, Finding)]
    assert not [text for text in texts + claims if "white" in text]
    assert any("stops of people with shift \N{LEFT DOUBLE QUOTATION MARK}Day" in claim for claim in claims)


def test_no_group_is_hidden_to_protect_those_who_lack_a_value(rows):
    women = rows.index[rows["sex"] == "M"][::3]
    run = stop_frisk.run(files=rows.assign(sex=rows["sex"].mask(rows.index.isin(women), "F")), compare="sex", **QUICK)
    assert [e.by["sex"] for e in run.estimates.select("hit_rate", "sex") if e.value] == ["male", "female"]
    assert "for women and girls" in run.document.sections[0].blocks[0].claim


def test_swapping_the_reference_negates_a_difference_and_inverts_a_ratio(rows, by_race):
    forward = replace(by_race, results=by_race.results.like())
    backward = prepared(rows, reference="Black")
    hit_rates.estimate(forward)
    hit_rates.estimate(backward)
    for id, turned in (("hit_rate_difference", np.negative), ("hit_rate_ratio", np.reciprocal)):
        first, second = forward.results.get(id, race="black"), backward.results.get(id, race="white")
        assert [second.value, second.high, second.low] == pytest.approx(turned([first.value, first.low, first.high]))
    black, white = (forward.results.get("hit_rate", race=race).value for race in ("black", "white"))
    assert forward.results.get("hit_rate_ratio", race="black").value == pytest.approx(white / black)
    assert forward.results.get("hit_rate_difference", race="black").value == pytest.approx(black - white)


@pytest.mark.parametrize(
    ("compare", "left_out"),
    [("age_group", ["age"]), ("offunif", ["in_uniform"]), ("borough", ["precinct", "local_hit_rate"])],
)
def test_what_restates_the_compared_field_is_no_control_even_through_the_score(rows, compare, left_out):
    work = prepared(rows, compare=compare)
    assert work.restating == left_out
    covariates = work.scored.model.covariates
    shuffled = {name: covariates[name].sample(frac=1, random_state=0).array for name in left_out}
    model = replace(work.scored.model, covariates=covariates.assign(**shuffled))
    other = replace(work, scored=replace(work.scored, model=model, prediction=model.predict()))
    vars(other)["restating"] = left_out
    grouped = work.test.frame[compare].isin(work.groups.comparison.groups)
    # Another reference value moves every score of a month by the same log odds.
    scores = [logit(each.as_reference.risk[grouped]) for each in (work, other)]
    month = work.test.frame["date"].dt.to_period("M")[grouped]
    assert pd.Series(scores[0] - scores[1], month.index).groupby(month).std().max() < 1e-6


def test_findings_are_holms(rows):
    emptied = (rows["shift"] == "Night") & (rows.index % 3 > 0)
    work = prepared(rows.assign(knifcuti=rows["knifcuti"].mask(emptied, "N")), compare="shift")
    like_stops.estimate(work)
    gaps = work.results.select(GAP, "shift", method="doubly_robust")
    expected = multipletests([gap.interval.p_value for gap in gaps], method="holm")[1]
    corrected = [e.value for e in work.results.select("corrected_p_value", "shift", of=GAP)]
    assert corrected == pytest.approx(expected, rel=0.05, abs=1e-3)  # ours allow for the number of clusters
    findings = {e.by["shift"]: e.value for e in work.results.select("finding", "shift", of=GAP)}
    assert findings == {"Late": 0, "Night": 1}


def test_a_december_cut_short_is_no_fall_in_stops(by_race):
    work = replace(by_race, years=Years((2014,), (2014,)))
    cut = replace(work.records, stops=work.records.stops.query("date <= '2015-12-05'"))
    assert not later_period.needs(work)
    assert later_period.needs(replace(work, records=cut))


def test_the_public_estimator_gives_the_studys_risks(rows):
    # Without coordinates there is no local hit rate, which only the study knows how to hold out.
    work = prepared(rows.assign(xcoord="", ycoord=""))
    sample = work.scored.sample
    frame = sample.covariates.drop(columns=["year", "month"])
    frame["observed_minutes"] = np.log1p(frame["observed_minutes"])
    known = list(frame)
    frame = frame.assign(hit=sample.stops["hit"], date=sample.stops["date"], train=sample.stops["year"] == 2014)
    fit = hit_rate_model(frame, outcome="hit", covariates=known, train="train", date="date", model="logit")
    np.testing.assert_allclose(fit.risk.dropna(), work.scored.risk)

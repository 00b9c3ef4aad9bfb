"""Counts are those of the data's README."""

import pandas as pd
import pytest

from core.records import read_nypd

STOPS = {2006: 1999, 2014: 45787, 2015: 22563, 2016: 12404, 2017: 11629, 2018: 11008, 2020: 9544}
WEAPON_STOPS = {2014: 12452, 2015: 6860, 2016: 3540, 2017: 3157, 2018: 2962, 2020: 2552}


@pytest.fixture(scope="module")
def records(nypd):
    return read_nypd(sorted(nypd.glob("sqf-*")))


def test_every_file_loads_with_its_counts(records):
    stops = records.stops
    assert stops.groupby("year").size().to_dict() == STOPS
    assert stops[stops.suspected == "weapon"].groupby("year").size().drop(2006).to_dict() == WEAPON_STOPS
    assert records.ledger.left == len(stops)
    assert not records.simulated


@pytest.mark.parametrize(
    ("year", "weapons", "by_race"),
    [
        (2014, 1157, [[501, 7907], [378, 3201], [220, 753]]),
        (2015, 832, [[420, 4383], [267, 1735], [97, 424]]),
        (2016, 488, [[243, 2158], [147, 939], [62, 241]]),
    ],
)
def test_weapons_by_race(records, year, weapons, by_race):
    stops = records.stops.query("year == @year and suspected == 'weapon'")
    counted = stops.groupby("race", observed=True).weapon_found.agg(["sum", "count"])
    assert stops.weapon_found.sum() == weapons
    assert counted.loc[["black", "hispanic", "white"]].to_numpy().tolist() == by_race


def test_the_summer_of_2014_has_weapons_and_no_missing_boxes(records):
    summer = records.stops[records.stops.date.between("2014-07-01", "2014-09-30")]
    assert summer.weapon_found.notna().all()
    assert summer.suspicious_bulge.notna().all()
    assert 0.02 < summer.weapon_found.mean() < 0.05


def test_any_of_the_four_later_flags_is_a_weapon(records, nypd, as_text):
    text = as_text(nypd / "sqf-2017.csv.gz")
    flags = text[["FIREARM_FLAG", "KNIFE_CUTTER_FLAG", "OTHER_WEAPON_FLAG", "WEAPON_FOUND_FLAG"]] == "Y"
    found = records.stops.query("year == 2017").weapon_found.sum()
    assert found == flags.any(axis=1).sum() > flags.WEAPON_FOUND_FLAG.sum()


def test_quirks_of_the_later_form(records):
    stops = records.stops.set_index("year")
    first, second, shifted = (
        stops.loc[year].query(f"serial == {n}").iloc[0] for year, n in ((2018, 1), (2018, 2), (2017, 2296))
    )
    assert (first.date, first.minute, first.height, second.height) == (pd.Timestamp("2018-01-01"), 1144, 70, 73)
    assert (shifted.race, shifted.precinct) == ("unknown", 32)
    assert shifted[["age", "height", "weight", "x_km"]].isna().all()
    assert stops.loc[2020].location.isna().sum() == 3530
    assert stops.loc[2020].suspicious_object.isna().all()


def test_2006_has_its_own_crime_column(records):
    assert (records.stops.query("year == 2006").suspected == "weapon").sum() == 109


def test_a_resaved_copy_adds_nothing(nypd, as_text, tmp_path):
    text = as_text(nypd / "sqf-2017.csv.gz")
    text["STOP_FRISK_DATE"] = pd.to_datetime(text["STOP_FRISK_DATE"]).dt.strftime("%d.%m.%Y")
    text.sample(frac=1, random_state=0).to_csv(tmp_path / "copy.csv", sep=";", index=False)
    assert len(read_nypd([nypd / "sqf-2017.csv.gz", tmp_path / "copy.csv"]).stops) == STOPS[2017]

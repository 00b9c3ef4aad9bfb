import pandas as pd
import pytest
from patrols import people, report, saved, summary

from core.column_map import ColumnMap
from core.errors import InputError
from core.records.general import read_stops
from core.run.parallel import SERIAL
from core.simulate import Patrol
from studies.monitor.analyses.integrity.checks import check
from studies.monitor.options import Options
from studies.monitor.sample import prepare
from studies.monitor.sources import read_sources

pytestmark = pytest.mark.usefixtures("blank_figures")

STOPS = people(20_000)
LATE = STOPS["date"] >= "2023-07"


def remarks(stops, folder):
    options = Options(**saved(stops, folder))
    found = check(prepare(read_sources(options, SERIAL).records, options), options).remarks
    return {(remark.check, field): remark.text for remark in found for field in remark.fields or [None]}


def changed(column, rows, value):
    return STOPS.assign(**{column: STOPS[column].mask(rows, value)})


def test_clean_records_raise_nothing(tmp_path):
    assert remarks(STOPS, tmp_path) == {}


@pytest.mark.parametrize(
    ("stops", "key", "text"),
    [
        (changed("searched", LATE, ~STOPS["searched"].astype(bool)), ("Coding break", "searched"), "in 2023-07"),
        (
            changed("arrested", LATE, STOPS["arrested"].map({True: "1", False: ""})),
            ("Missing values", "arrested"),
            "2023-07 to 2023-12",
        ),
        (
            changed("cited", LATE, STOPS["cited"].map({True: "Y", False: "N"})),
            ("Change of spelling", None),
            "2023-07 to 2023-12",
        ),
        (changed("date", STOPS["date"] < "2023", "2022-01-01"), ("Pile on one date", "date"), "2022-01-01"),
        (changed("time", STOPS.index % 5 == 0, "00:00"), ("Pile on one time", "minute"), "00:00"),
        (changed("race", STOPS["race"] == "hispanic", "white"), ("Group never recorded", "race"), "Hispanic"),
        (changed("race", LATE & (STOPS["race"] == "hispanic"), "white"), ("Group never recorded", "race"), "2023-07"),
        (pd.concat([STOPS, STOPS[:1000]]).drop(columns="id"), ("Duplicates", "serial"), "about 1,000"),
        (changed("longitude", STOPS.index < 900, 0), ("Stray coordinates", "x_km"), "about 900"),
        (changed("found", STOPS.index % 30 > 0, False), ("Implausible rate", "found"), "of searches found something"),
        (changed("force", STOPS.index >= 0, False), ("Implausible rate", "force"), "says no wherever"),
        (STOPS[~STOPS["date"].str.startswith("2022-05")], ("Gap in coverage", None), "2022-05"),
    ],
)
def test_each_fault_is_caught(tmp_path, stops, key, text):
    assert text in remarks(stops, tmp_path)[key]


def test_a_finding_on_a_doubted_field_says_so(tmp_path):
    stops = people(8000, disparity=0.15)
    stops.loc[stops["date"] >= "2023-07", "searched"] = None
    (claim,) = (
        text for text in summary(report(stops, tmp_path)).split("White people were ") if text.startswith("searched")
    )
    assert "It rests on doubted records (search)." in claim.partition("Finds per")[0]


def test_a_repeat_of_an_identified_row_enters_the_ledger(tmp_path):
    run = report(pd.concat([STOPS[:300], STOPS[:40]]), tmp_path)
    assert run.estimates.get("stops").value == 300
    assert "Repeats of a stop already read,-40,300" in (run.folder / "tables" / "ledger.csv").read_text()


@pytest.mark.parametrize(
    ("stops", "message"),
    [
        (changed("race", STOPS.index == 7, "A"), "race: 'A'. List each under"),
        (changed("found", STOPS.index == 7, "None"), "found: 'None'"),
        (changed("force", ~STOPS["force"].astype(bool), ""), "only yes and ''"),
    ],
)
def test_a_value_that_could_mean_two_things_stops_the_run(tmp_path, stops, message):
    with pytest.raises(InputError, match=message):
        remarks(stops, tmp_path)


def test_a_stray_date_makes_no_period_of_its_own(tmp_path):
    stops = STOPS[:3000].copy()
    stops.loc[:2, "date"] = ["2061-05-01", "9999-12-31", "2021-01-01"]
    run = report(stops, tmp_path)
    assert [e.by["period"] for e in run.estimates.select("stops", "period")] == ["2022", "2023"]
    assert "Stray dates" in (run.folder / "tables" / "integrity.csv").read_text()


def test_a_group_without_like_stops_is_not_cleared(tmp_path):
    stops = STOPS[["race", "district", "searched"]][:8000]
    text = summary(report(stops.assign(district=stops["district"].mask(stops["race"] == "black", "Apart")), tmp_path))
    assert "Black people could not be compared with white people on searches" in text
    assert "Black people show no" not in text


def test_benchmarks_cover_just_the_districts_of_the_stops(tmp_path):
    paths = Patrol(100).write(tmp_path)
    residents = pd.read_csv(paths["population"]).set_index("district")
    stops = STOPS.loc[STOPS["district"].isin(residents.index[:2]), ["race", "district"]]
    results = report(stops, tmp_path, population=paths["population"]).estimates
    assert results.get("benchmark_count", benchmark="population", race="black").value == residents["black"][:2].sum()
    residents[["total"]].rename(index=lambda name: name.replace(" 2", "-2")).to_csv(paths["crime"])
    with pytest.raises(InputError, match="no row for districts such as 'simulated 2'"):
        report(stops, tmp_path, population=paths["population"], crime=paths["crime"])
    residents.assign(asian=residents["asian"][1:]).to_csv(paths["population"])
    with pytest.raises(InputError, match="a row has no asian"):
        report(stops, tmp_path, population=paths["population"])


def test_ethnicity_overrides_race_and_its_gaps_are_doubted(tmp_path):
    stops = STOPS[:4000][["race", "date"]]
    stops = stops.assign(
        hispanic=(stops["race"] == "hispanic").mask(stops["date"] > "2023"),
        race=stops["race"].replace("hispanic", "white"),
    )
    run = report(stops, tmp_path, mapping={"columns": {name: name for name in stops}})
    assert run.estimates.get("stops", race="hispanic").value == stops["hispanic"].sum()
    assert "rests on doubted records (race and ethnicity)" in summary(run)


def test_files_may_differ_in_their_columns_and_timestamps(tmp_path):
    first, second = STOPS[:300].drop(columns="force"), STOPS[300:600]
    stamps = (second["date"] + " " + second["time"] + ":00-06").mask(second.index % 10 == 0, second["date"])
    for name, part in (
        ("a.csv", first.assign(date=first["date"] + " " + first["time"])),
        ("b.csv", second.assign(date=stamps)),
    ):
        part.to_csv(tmp_path / name, index=False)
    mapping = ColumnMap(columns={"race": "race", "force": "force", "date": "date", "time": "date"})
    stops = read_stops([tmp_path / "a.csv", tmp_path / "b.csv"], mapping).stops
    assert stops[["race", "force", "date", "minute"]].count().tolist() == [600, 300, 600, 570]

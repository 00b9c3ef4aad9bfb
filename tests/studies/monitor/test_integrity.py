import pandas as pd
import pytest
from patrols import people, report, saved, summary

from core.errors import InputError
from core.run.parallel import SERIAL
from studies.monitor.options import Options
from studies.monitor.sample import prepare
from studies.monitor.sources import read_sources
from studies.monitor.steps.integrity import check
from studies.monitor.work import Work

STOPS = people(20_000)
LATE = STOPS["date"] >= "2023-07"


def remarks(stops, folder):
    options = Options(**saved(stops, folder))
    found = check(Work(prepare(read_sources(options, SERIAL).records, options), 10)).remarks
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
        (changed("time", STOPS.index >= 0, STOPS["time"] + ":00Z"), ("Time zone", "minute"), "UTC"),
        (changed("race", STOPS["race"] == "hispanic", "white"), ("Group never recorded", "race"), "Hispanic"),
        (changed("race", LATE & (STOPS["race"] == "hispanic"), "white"), ("Group never recorded", "race"), "2023-07"),
        (pd.concat([STOPS, STOPS[:2000]]).drop(columns="id"), ("Duplicates", "serial"), "about 2,000"),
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
    assert "in like stops. It rests on doubted records (search)." in claim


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

import sys

import numpy as np
import pandas as pd
import pytest
from patrols import estimates_of, people, run_on, summary

from core.errors import InputError
from studies import monitor
from studies.monitor import analyses

STOPS = people(4000, districts=4)[["date", "race", "sex", "age", "district", "searched", "found", "duration"]]


def adjusted_for(run):
    return next(block.text for block in run.document.blocks() if "are weighted to" in getattr(block, "text", ""))


def test_swapping_the_groups_negates_a_difference_and_inverts_a_ratio():
    women, men = (run_on(STOPS, compare="Sex", reference=reference) for reference in ("male", "FEMALE"))
    for id, undone in (("difference", np.negative), ("ratio", np.reciprocal)):
        one, other = (
            women.estimates.get(id, measure="search_rate", sex="female"),
            men.estimates.get(id, measure="search_rate", sex="male"),
        )
        assert (one.value, one.low, one.high) == pytest.approx(undone([other.value, other.high, other.low]))
    rates = STOPS.groupby("sex")["searched"].mean()
    assert one.value == pytest.approx(rates["female"] / rates["male"])
    assert "than men and boys in like stops" in summary(women)
    assert "white" not in summary(women)


@pytest.mark.parametrize(
    ("compare", "kept"),
    [("sex", "age, age group and race"), ("age_group", "sex and race"), ("Gender", "age, age group and race")],
)
def test_the_compared_field_is_never_a_control(compare, kept):
    stops = STOPS.assign(Gender=STOPS["sex"].map({"male": "M", "female": "F"}))
    assert f"then {kept}." in adjusted_for(run_on(stops, compare=compare))


def test_a_covariate_that_copies_the_compared_role_is_no_control():
    stops = STOPS[["race", "sex", "searched"]].assign(Gender=STOPS["sex"].str[0])
    mapping = {"columns": {role: role for role in ("race", "sex", "searched")}, "covariates": ["Gender"]}
    assert "each group's, in race." in adjusted_for(run_on(stops, compare="sex", mapping=mapping))


def test_every_large_group_is_compared_and_rare_values_are_not_named():
    stops = STOPS.assign(value=["Jones", "Smith", *np.resize(list("ABCDEF"), len(STOPS) - 2)])
    run = run_on(stops, compare="value", reference="a")
    tested = run.estimates.select("finding", "value (column)", of="difference", measure="search_rate")
    assert [estimate.by["value (column)"] for estimate in tested] == list("BCDEF")
    assert "Jones" not in run.estimates.to_frame().to_csv() + repr(run.document.sections)


def test_a_few_stops_of_unknown_sex_hide_no_group():
    results = run_on(STOPS.assign(sex=STOPS["sex"].mask(STOPS.index < 3)), compare="sex").estimates
    assert results.get("stops", sex="female").value == (STOPS["sex"][3:] == "female").sum()


def test_berkeley_by_english_fluency_and_asian_people_equal_a_separate_tally(berkeley):
    raw = pd.read_csv(berkeley)
    questions = [{"name": "English", "compare": "limited_english"}]
    results = monitor.run(files=berkeley, questions=questions, out=False, jobs=1).estimates
    limited = raw.filter(regex="(?i)english").iloc[:, 0].astype(str).str.lower().isin(["1", "true", "yes"])
    assert results.get("stops", question="English", limited_english="yes").value == limited.sum()
    assert results.get("stops", race="asian").value == 537
    assert results.get("finding", of="difference", measure="citation_rate", race="asian").value is not None


def test_questions_are_estimated_apart_and_corrected_together():
    whole = run_on(STOPS, min_cell=0)
    alone = run_on(STOPS, where="age < 30", compare="sex", min_cell=0)
    both = run_on(STOPS, questions=[{"name": "Young", "where": "age < 30", "compare": "sex"}], min_cell=0)
    assert f"[Young] Of {(STOPS['age'] < 30).sum():,} stops" in summary(both)
    asked = both.estimates.split_by("question")["Young"]
    for id in ("difference", "adjusted_difference", "duration_difference", "change"):
        assert [e.as_json() for e in asked if e.id == id] == [e.as_json() for e in alone.estimates if e.id == id]
    tests = [run.estimates.get("tests", kind="descriptive").value for run in (whole, alone, both)]
    assert tests[2] == tests[0] + tests[1]
    by = {"of": "difference", "measure": "search_rate", "race": "black"}
    assert both.estimates.get("corrected_p_value", **by).value > whole.estimates.get("corrected_p_value", **by).value


@pytest.mark.parametrize("wheres", [["age <> 30"], ["age < 30", "age > 30"], ["age <= 30", "age >= 30"]])
def test_questions_do_not_leave_a_small_count_between_them(wheres):
    """Three Black people of 30 were searched. Sums and differences of the questions' counts would say so."""
    rows = [
        (race, age, number < (3 if (race, age) == ("black", 30) else 40))
        for race in ("black", "white")
        for age in (20, 30, 40)
        for number in range(100)
    ]
    stops = pd.DataFrame(rows, columns=["race", "age", "searched"])
    results = run_on(stops, questions=[{"name": where, "where": where} for where in wheres]).estimates
    assert results.get("search_rate", race="black").count == 83
    for group in ("black", None):  # nor may the total less the white people's give it

        def is_shown(where, group=group):
            parts = [{"race": group}] if group else [{}, {"race": "white"}]
            return all(results.get("search_rate", question=where, **by).count is not None for by in parts)

        assert not all(map(is_shown, wheres))


def test_a_fault_in_a_question_names_it():
    with pytest.raises(InputError, match=r"The question 'Old'.*No stops meet"):
        run_on(STOPS, questions=[{"name": "Old", "where": "age > 150"}])


NEW_MODULE = """
from core.analysis.metrics import GROUP, Discloses, Metric
from core.report.document import Column, Section, Table
from studies._shared.analyses import Analysis


def estimate(work):
    young = work.sample.everyone.where("young", (work.sample.stops["age"] < 25).to_numpy())
    for group in work.parts(young, None, work.groups.column, hits=False):
        work.results.add("young_stops", group.by, len(group), None, [group.cell()])


def sections(context, results):
    rows = [(count.by["race"], count) for count in results.select("young_stops", "race")]
    return [Section("The young", [Table("young", "Stops under 25.", ["Group", Column("Stops", str)], rows)])]


ANALYSIS = Analysis(
    name="The young",
    metrics=[Metric(id="young_stops", definition="people under 25", by=[(GROUP,)], discloses=Discloses.COUNTS)],
    estimate=estimate,
    sections=sections,
    summary=lambda context, results: [f"{results.get('young_stops', race='black').value:.0f} were young and Black."],
    methods={"young_stops": "The young were counted."},
)
"""


def test_a_new_analysis_costs_one_module_and_one_line(tmp_path, monkeypatch):
    stops = STOPS[["race", "age"]].assign(age=STOPS["age"].mask((STOPS["race"] == "asian") & (STOPS.index > 200), 50))
    before = estimates_of(run_on(stops))
    (tmp_path / "young.py").write_text(NEW_MODULE)
    monkeypatch.setattr(analyses, "__path__", [*analyses.__path__, str(tmp_path)])
    monkeypatch.setattr(analyses, "NAMES", [*analyses.NAMES, "young"])
    run = run_on(stops)
    del sys.modules["studies.monitor.analyses.young"]
    assert f"{((stops['age'] < 25) & (stops['race'] == 'black')).sum()} were young and Black." in summary(run)
    assert "The young" in [section.title for section in run.document.sections]
    assert "The young were counted." in [getattr(block, "text", "") for block in run.document.blocks()]
    assert run.estimates.get("young_stops", race="asian").status == "suppressed"
    assert [entry for entry in estimates_of(run) if entry["id"] != "young_stops"] == before


def test_a_misspelt_id_raises_and_a_frame_writes_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = run_on(STOPS[["race", "searched"]].assign(race=STOPS["race"]), title="<b>")
    with pytest.raises(KeyError, match="Did you mean 'search_rate'"):
        run.estimates.get("serach_rate", race="black")
    assert (run.folder, list(tmp_path.iterdir())) == (None, [])
    table = run.estimates.to_frame()
    assert [table.columns[0], *table.columns[-6:]] == ["id", "value", "low", "high", "n", "count", "status"]
    assert table.query("id == 'search_rate' and race == 'black'")["n"].item() == (STOPS["race"] == "black").sum()
    assert "&lt;b&gt;" in run._repr_html_()
    assert "race=black" in run.estimates._repr_html_()

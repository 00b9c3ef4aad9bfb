from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from core.analysis.estimates import Estimate
from studies import monitor, validate
from studies._shared.error_rates import HELD, MISSED, UNMET, measured_rates
from studies.validate import analysis
from studies.validate.fingerprints import PROBES, study_fingerprint
from studies.validate.report import as_markdown
from studies.validate.scenarios import SCENARIOS, Scenario
from studies.validate.scores import Scores

pytestmark = pytest.mark.usefixtures("blank_figures")

SLICE = "monitor/fair,monitor/planted-large,risk_adjusted/planted-10,stop_frisk/fair,respect/planted-0.08,ras/over-by-8"


def rates(run):
    return pd.read_csv(run.folder / "tables" / "error_rates.csv").set_index(["Scenario", "Claim"])


def test_a_seeded_slice_holds_its_levels_and_finds_what_is_planted(tmp_path):
    table = rates(validate.run(scenarios=SLICE, replicates=6, jobs=1, formats="none", out=tmp_path / "out"))
    held = table[table["Level"] == HELD]
    assert MISSED not in set(table["Level"])
    assert held.loc[held["Measure"] == "coverage", "Rate"].mean() > 0.9
    assert held.loc[held["Measure"] != "coverage", "Rate"].mean() < 0.1
    planted = [
        ("monitor/planted-large", "Finding on searches among like stops"),
        ("risk_adjusted/planted-10", "Any finding in an agency"),
        ("respect/planted-0.08", "Any finding on either score"),
        ("ras/over-by-8", "Finding that the limit is exceeded"),
    ]
    assert table.loc[planted, "Power"].mean() > 0.8
    assert table.loc[("monitor/fair", "Raw gap in searches, read as unequal treatment"), "Rate"] > 0.4


def made_up(calls, fail_at=None):
    def trial(seed):
        calls.append(seed)
        if len(calls) == fail_at:
            raise KeyboardInterrupt
        scores = Scores()
        for claim, misses_in in (("Sound", 20), ("Too narrow", 5), ("Hopeless", 2)):
            scores.interval(claim, Estimate("x", {}, 0, -1, 1), 2 * (seed % misses_in == 0))
        return scores

    return [Scenario("test/one", "Made up", trial, ["Hopeless"])]


def test_a_narrow_interval_is_caught_and_a_stopped_run_resumes(tmp_path, monkeypatch):
    options, calls = {"jobs": 1, "formats": "none", "out": tmp_path / "out"}, []
    monkeypatch.setattr(analysis, "SCENARIOS", made_up(calls, fail_at=250))
    with pytest.raises(KeyboardInterrupt):
        validate.run(**options)
    monkeypatch.setattr(analysis, "SCENARIOS", made_up(later := []))
    table = rates(validate.run(**options))
    assert (len(later), len({*calls, *later})) == (160, 400)
    assert table["Level"].tolist() == [HELD, MISSED, UNMET]


def test_a_reused_scenario_keeps_its_rates_and_is_judged_again(tmp_path, monkeypatch):
    (first,) = made_up(calls := [])
    monkeypatch.setattr(analysis, "SCENARIOS", [first, replace(first, name="test/two")])
    options = {"replicates": 100, "jobs": 1, "formats": "none"}
    whole = validate.run(**options, out=tmp_path / "whole")
    again = validate.run(**options, scenarios="test/two", reuse=[whole.folder], out=tmp_path / "again")
    assert len(calls) == 300
    assert (again.folder / "results.json").read_bytes() == (whole.folder / "results.json").read_bytes()
    with pytest.raises(KeyError, match="Did you mean 'coverage'"):
        again.estimates.get("coverge")


def test_the_published_table_is_whole_and_is_the_one_in_the_docs():
    table = measured_rates()
    assert set(table["Scenario"]) == {scenario.name for scenario in SCENARIOS}
    missed = table.loc[table["Level"] == MISSED, ["Scenario", "Claim"]].to_numpy().tolist()
    assert missed == [["monitor/lower-threshold", "Officers flagged"]]  # which the docs explain
    assert as_markdown(table) in (Path(__file__).parents[3] / "docs" / "error-rates.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("study", PROBES)
def test_the_published_rates_are_those_of_the_estimators_as_they_are(study):
    table = measured_rates()
    published = table.loc[table["Scenario"].str.startswith(f"{study}/"), "Fingerprint"].unique().tolist()
    advice = f"{study} has changed. Measure its error rates again, as docs/error-rates.md says."
    assert published == [pytest.approx(study_fingerprint(study), abs=0.002)], advice


def test_a_fingerprint_changes_with_an_interval_or_a_p_value():
    def fingerprint(high, p_value):
        scores = Scores()
        scores.interval("Gap", Estimate("x", {}, 0, -0.01, high), 0)
        scores.note_tests([Estimate("corrected_p_value", {"of": "x"}, p_value)])
        return scores.fingerprint()

    assert abs(fingerprint(0.01, 0.5) - fingerprint(0.0103, 0.5)) > 0.002
    assert abs(fingerprint(0.01, 0.5) - fingerprint(0.01, 0.51)) > 0.002
    assert {scenario.name.partition("/")[0] for scenario in SCENARIOS} == set(PROBES)


def test_a_report_cites_only_the_rates_that_apply(tmp_path):
    (tmp_path / "stops.csv").write_text(
        "subject_race,search_conducted\n" + "black,TRUE\nblack,FALSE\nwhite,FALSE\n" * 40
    )
    run = monitor.run(files=[tmp_path / "stops.csv"], out=tmp_path / "out", formats="none")
    claims = set(pd.read_csv(run.folder / "tables" / "error_rates.csv")["Claim"])
    assert "Raw gap in searches" in claims
    assert not any("arkness" in claim for claim in claims)

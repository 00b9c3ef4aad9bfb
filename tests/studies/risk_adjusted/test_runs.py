import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from outputs import text_of
from typer.testing import CliRunner

from core.records.layouts.california.writer import write_simulated
from core.report.document import Finding
from core.simulate import Department
from studies import risk_adjusted
from studies.cli import app
from studies.risk_adjusted.analyses.policies import estimates as policies
from studies.risk_adjusted.analyses.variants import VARIANTS

HOSTILE = "=1+1 <SCRIPT>$A$/../PD"
DEPARTMENTS = [
    Department("PLANTED", 12_000, disparity=0.15),
    Department(HOSTILE, 3000, policy="random"),
    Department("TINY", 150),
    Department("UNCHOSEN", 40),
]


def claims(run):
    return " ".join(block.claim for block in run.document.blocks() if isinstance(block, Finding))


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("state")
    for number, department in enumerate(DEPARTMENTS):
        write_simulated(department.people(), f"SIM{number}", folder / f"stops{number}.csv")
    (folder / "residents.csv").write_text("agency,white,black,hispanic\nPlanted,50000,10000,25000\n")
    return {"files": [folder / "stops*.csv"], "population": folder / "residents.csv", "largest": 3, "draws": 60}


@pytest.fixture(scope="module")
def run(options, tmp_path_factory):
    return risk_adjusted.run(**options, out=tmp_path_factory.mktemp("run"), jobs=2, rows=True)


@pytest.fixture(scope="module")
def planted(run):
    rows = pd.read_csv(run.folder / "rows.csv").query("agency == 'PLANTED'")
    return run.estimates.split_by("agency")["PLANTED"], rows


def test_only_the_planted_disparity_is_found(run):
    found = {(e.by["agency"], e.by["race"]): e.value for e in run.estimates.select("finding", "agency", "race")}
    assert {key for key, value in found.items() if value} == {("PLANTED", "black"), ("PLANTED", "hispanic")}
    assert "Officers searched Black people more often than white people with the same" in claims(run)
    assert "searches do not clearly rise with risk" in claims(run)


def test_fixed_ids_match_the_rows(planted):
    results, rows = planted
    for model in ("with_search_bases", "without_search_bases"):
        fit = smf.ols(f"searched ~ C(race, Treatment('white')) + risk_{model}", rows).fit()
        estimate = results.get("risk_adjusted_disparity", race="black", risk_model=model)
        assert estimate.value == pytest.approx(fit.params.filter(like="black").item(), abs=1e-9)
        assert estimate.low < 0.15 < estimate.high
    searches = rows.groupby("race").searched.sum()
    assert results.get("search_rate", race="black").count == searches.black
    per_resident = results.get("adverse_impact_per_resident", race="black").value
    assert per_resident == pytest.approx(searches.black / 10000 / (searches.white / 50000))


def test_bounds_widen_inside_their_bands_and_variants_all_run(planted):
    results = planted[0].split_by("risk_model")["without_search_bases"]
    lows = results.select("sensitivity_low", "share_of_benchmark", race="black")[:3]
    assert lows[0].value == pytest.approx(results.get("risk_adjusted_disparity", race="black").value)
    assert lows[0].value > lows[1].value > lows[2].value
    assert all(end.low < end.value - 0.01 for end in lows)
    variants = {e.by["variant"]: e.value for e in results.select("variant_disparity", "variant", race="black")}
    assert (set(variants), len(set(variants.values()))) == (set(VARIANTS), 7)
    assert list(variants.values()) == pytest.approx([0.15] * 7, abs=0.05)


def test_the_simple_rule_gives_about_the_true_points(planted):
    points = {e.by["item"]: e.value for e in planted[0].select("simple_rule_points", "item")}
    assert points == pytest.approx({"visible_contraband": 23.8, "evidence_of_crime": 10.6}, abs=3)


def test_a_small_agency_keeps_its_rates_and_the_ledger_adds_up(run):
    assert "No risk-adjusted finding is made: no group to compare with the reference has 10" in claims(run)
    assert run.estimates.get("search_rate", agency="TINY", race="black").status == "suppressed"
    ledger = pd.read_csv(run.folder / "tables" / "ledger.csv")
    assert ledger["Rows left"].iloc[-1] == pd.read_csv(run.folder / "rows.csv").risk_with_search_bases.count()


def test_names_stay_text_and_every_file_is_marked(run):
    page = re.sub(r'"data:[^"]*"', "", (run.folder / "report.html").read_text(encoding="utf-8"))
    assert "&lt;SCRIPT&gt;" in page
    assert not re.search(r"https?:|<script|\b(nan|inf|None)\b", page)
    assert f"'{HOSTILE}" in (run.folder / "tables" / "overview_1.csv").read_text(encoding="utf-8")
    assert all("simulated" in text_of(path).lower() for path in run.folder.rglob("*.*"))


def test_no_small_count_of_people_is_published(run):
    personal = [e for e in json.loads((run.folder / "results.json").read_text())["estimates"] if "race" in e["by"]]
    assert not [e for e in personal if "count" in e and any(0 < n < 10 for n in (e["count"], e["n"] - e["count"]))]


def test_an_agency_depends_on_neither_jobs_nor_the_failure_of_another(run, options, monkeypatch):
    real = policies.simple_rule

    def fail_for_the_largest(work, items):
        return real(work, items) if len(items) < 5000 else 1 / 0

    monkeypatch.setattr(policies, "simple_rule", fail_for_the_largest)
    again = risk_adjusted.run(**options, out=False, jobs=1)
    assert "a fault in Plainview stopped its analysis (ZeroDivisionError)" in claims(again)
    before, after = ([e.as_json() for e in r.estimates.split_by("agency")[HOSTILE]] for r in (run, again))
    assert before == after


@pytest.mark.usefixtures("blank_figures")
def test_berkeley(berkeley, tmp_path):
    """The counts are from a separate tally of the file, with the spaces after its bars removed."""
    run = risk_adjusted.run(files=[berkeley], out=tmp_path / "out", min_cell=0, draws=60, jobs=1, formats="none")
    results = run.estimates.split_by("agency")["Berkeley"]
    rates = {e.by["race"]: (e.count, e.n) for e in results.select("search_rate", "race")}
    assert rates == {"black": (433, 2854), "hispanic": (129, 1181), "white": (268, 2690), "other": (54, 1017)}
    assert pd.read_csv(run.folder / "tables" / "ledger.csv")["Rows left"].tolist() == [8453, 8120, 7781, 7742]
    slopes = {e.by["risk_model"]: e.direction for e in results.select("risk_slope", "risk_model")}
    assert slopes == {"without_search_bases": -1, "with_search_bases": 1}
    assert not results.select("finding", "race")
    assert "without search bases, searches fall as risk rises" in (run.folder / "report.html").read_text("utf-8")


def test_as_published_has_one_model_and_narrow_bands(berkeley):
    run = risk_adjusted.run(files=[berkeley], out=False, as_published=True, draws=60, jobs=1)
    (model, results), *others = run.estimates.split_by("agency")["Berkeley"].split_by("risk_model").items()
    assert (model, others, results.select("spline_disparity", "race")) == ("with_search_bases", [], [])
    # Its slope is positive, but the lowest tenth of risk is searched four times as often as the next.
    assert (results.get("risk_slope").direction, results.get("risk_model_valid").value) == (1, 0)
    band = results.get("sensitivity_low", race="black", share_of_benchmark=0.0)
    classical = results.get("risk_adjusted_disparity", race="black")
    assert 0 < band.high - band.low < (classical.high - classical.low) / 2


def test_nypd_frisks(nypd, as_text):
    run = risk_adjusted.run(files=[nypd / "sqf-2016.csv.gz"], out=False, draws=40, jobs=1)
    frisked = as_text(nypd / "sqf-2016.csv.gz").query("race == 'B'").frisked == "Y"
    rate = run.estimates.get("search_rate", agency="NYPD", race="black")
    assert (rate.count, rate.n) == (frisked.sum(), len(frisked))
    assert run.estimates.get("auc", agency="NYPD", risk_model="without_search_bases").low > 0.6


@pytest.fixture
def table():
    """Officers differ in whom they stop and in how readily they search, but none treats the groups differently."""
    random = np.random.default_rng(0)
    officer, x = random.integers(30, size=6000), random.random(6000)
    searched = random.random(6000) < 0.4 * x + random.uniform(0, 0.5, 30)[officer]
    group = np.where(random.random(6000) < random.random(30)[officer], "north", "south")
    return pd.DataFrame(
        {"side": group, "badge": officer, "x": x, "a": searched, "y": searched & (random.random(6000) < x)}
    )


def test_a_named_table_is_clustered_by_officer(table):
    named = {"group": "side", "decision": "a", "outcome": "y", "covariates": ["x"], "reference": "South", "draws": 100}
    widths = []
    for officer in (None, "badge"):
        run = risk_adjusted.run(files=table, officer=officer, jobs=1, **named)
        (estimate,) = run.estimates.select("risk_adjusted_disparity", "agency", "risk_model", race="north")
        widths.append(estimate.high - estimate.low)
    assert widths[1] > 1.5 * widths[0]


NAMED = {"group": "side", "decision": "a", "outcome": "y", "reference": "south", "draws": 40, "jobs": 1}


def test_a_rare_group_cannot_be_found_from_the_ledgers_total(table):
    table.loc[:4, "side"] = "east"
    run = risk_adjusted.run(files=table, covariates="x", **NAMED)
    results = run.estimates.split_by("agency")["All stops"]
    hidden = {e.by["race"] for e in results.select("search_rate", "race") if e.status}
    assert (hidden, results.get("stops").status) == ({"east", "north"}, None)


def test_agencies_that_cannot_be_modelled_are_named(table):
    table["town"] = np.repeat(["main", "constant", "blank"], [4000, 1950, 50])
    table = table.assign(x=table.x.where(table.town != "constant", 1), a=table.a.where(table.town != "blank"))
    run = risk_adjusted.run(files=table, covariates="x", agency_column="town", **NAMED)
    assert "no covariate besides the group varies" in claims(run)
    assert "do not say whether there was a search" in claims(run)
    assert run.estimates.get("stops", agency="blank").value == 0


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({}, [], "Choose from north, south"),
        ({"a": False}, ["--reference", "south"], "No one had a discretionary search"),
        ({"side": ["south", "other"] * 3000}, ["--reference", "south"], "are never compared"),
        ({"y": ""}, ["--reference", "south"], "do not say what was found"),
        ({"a": "maybe"}, ["--reference", "south"], "not yes or no, such as 'maybe'"),
        ({}, ["--reference", "south", "--agency", "Oakland"], "the files have no 'oakland'"),
    ],
)
def test_a_table_that_cannot_support_the_study(table, tmp_path, change, arguments, message):
    table.assign(**change).to_csv(tmp_path / "t.csv", index=False)
    named = [
        "--group",
        "side",
        "--decision",
        "a",
        "--outcome",
        "y",
        "--covariates",
        "x",
        "--out",
        str(tmp_path / "out"),
    ]
    result = CliRunner().invoke(app, ["risk-adjusted", str(tmp_path / "t.csv"), *named, *arguments])
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr

import pytest

from core.report.document import Finding
from studies import stop_frisk


@pytest.fixture(scope="module")
def run(nypd):
    def on(years, **options):
        return stop_frisk.run(files=sorted(nypd.glob(f"sqf-{years}*")), out=False, jobs=1, **options)

    return on


@pytest.fixture(scope="module")
def main(run):
    return run("201[456]", train="2014", test="2015-2016", min_cell=0).estimates


def test_counts(main):
    rates = [main.get("hit_rate"), *(main.get("hit_rate", race=race) for race in ("black", "hispanic", "white"))]
    assert [(rate.count, rate.n) for rate in rates] == [(1320, 10400), (663, 6541), (414, 2674), (159, 665)]


def test_the_documented_accuracy(main):
    """Golden values. A change here is a change of model, and of the figures in docs/accuracy.md."""
    assert main.get("auc").value == pytest.approx(0.764, abs=0.005)
    assert main.get("calibration_slope").value == pytest.approx(0.92, abs=0.02)


def test_the_papers_recipe_is_contradicted_and_its_headline_withheld(run):
    """The expected values come from an independent run of the recipe, on nearly the same rows."""
    published = run("201[456]", as_published=True)
    assert published.estimates.get("auc").value == pytest.approx(0.731, abs=0.01)
    assert published.estimates.get("calibration_slope").value == pytest.approx(0.64, abs=0.04)
    assert published.estimates.get("hit_rate_under_1pct").value == pytest.approx(0.041, abs=0.01)
    claims = [block.claim for block in published.document.blocks() if isinstance(block, Finding)]
    assert [claim.startswith("No finding") for claim in claims if "under a 1% chance" in claim] == [True]


def test_the_later_form_alone_by_cross_fitting(run):
    estimates = run("2017", model="logit").estimates
    assert estimates.get("hit_rate").n == 3157
    assert estimates.get("auc").low > 0.55


def test_across_the_forms_only_shared_fields_are_used(run):
    methods = run("201[67]", train="2016", test="2017", model="logit").document.sections[-1]
    (model,) = (block.text for block in methods.blocks if "It uses " in getattr(block, "text", ""))
    used, left_out = model.split("It leaves out")
    assert ("casing" in used, "suspicious bulge" in left_out, "concealed weapon" in left_out) == (True, True, True)


def test_the_rule_settled_on_2014(main):
    scores = {e.by["circumstance"]: e.value for e in main.select("heuristic_score", "circumstance") if e.value}
    assert scores == {"suspicious_object": 3, "suspicious_bulge": 1}
    assert main.get("stops_needed", rule="integer", share_of_hits=0.5).value <= 0.24

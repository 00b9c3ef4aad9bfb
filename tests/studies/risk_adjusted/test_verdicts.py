import numpy as np
import pytest

from core.analysis.cells import Cell
from core.analysis.comparison import Comparison
from core.analysis.estimates import Estimates
from core.analysis.suppression import suppress
from core.uncertainty import Interval, Z
from studies.risk_adjusted.analyses import METRICS
from studies.risk_adjusted.analyses.findings.estimates import add_findings, obstacle
from studies.risk_adjusted.design import WITH_BASES, WITHOUT_BASES, Design

DESIGN = Design(
    models={WITHOUT_BASES: [], WITH_BASES: []},
    offence=None,
    comparison=Comparison("race", "white", ("black",)),
    as_published=False,
    draws=200,
    epsilon=None,
)


def agency(*z, valid=(1, 1), floors=(0.01, 0.01), searches=50, checks=None):
    """z-scores for the line and the spline without search bases, then with them.

    `checks` are those of the trimmed line, the trimmed spline and the logit, which are otherwise as the first.
    """
    results, cells = Estimates(metrics=METRICS), [Cell("stops", np.arange(200), np.arange(searches))]
    results.add("search_rate", {"race": "black"}, searches / 200, cells=cells)
    for number, model in enumerate(DESIGN.models):
        by = {"race": "black", "risk_model": model}
        results.add("risk_model_valid", {"risk_model": model}, valid[number])
        results.add("risk_adjusted_disparity", by, Interval.around(z[2 * number] / 100, Z / 100), cells=cells)
        results.add("spline_disparity", by, Interval.around(z[2 * number + 1] / 100, Z / 100), cells=cells)
        results.add("outer_bound_low", by, floors[number], cells=cells)
    ids = ["trimmed_disparity", "trimmed_disparity", "variant_disparity"]
    kinds = [{"shape": "linear"}, {"shape": "spline"}, {"variant": "logit"}]
    for id, kind, own in zip(ids, kinds, checks or [z[0]] * 3, strict=True):
        by = {"race": "black", "risk_model": WITHOUT_BASES, **kind}
        results.add(id, by, Interval.around(own / 100, Z / 100), cells=cells)
    return results


@pytest.mark.parametrize(
    ("results", "reason", "finding", "robust"),
    [
        (agency(3, 3, 3, 3), None, 1, 1),
        (agency(3, 3, 3, 3, floors=(0.01, -0.001)), None, 1, 0),
        (agency(3, 3, 3, 3, floors=(0.01, -float("inf"))), None, 1, 0),
        (agency(-3, -3, -3, -3), None, -1, 0),
        (agency(3, 3, -3, -3), "models differ", 0, 0),
        (agency(3, 3, 1, 3), "models differ", 0, 0),
        (agency(3, 1, 3, 3), "shapes differ", 0, 0),
        (agency(3, 3, 3, 3, checks=(1, 3, 3)), "checks differ", 0, 0),
        (agency(3, 3, 3, 3, checks=(3, np.nan, 3)), "checks differ", 0, 0),
        (agency(3, 3, 3, 3, checks=(3, 3, -3)), "checks differ", 0, 0),
        (agency(1, 1, 1, 1), "not significant", 0, 0),
        (agency(3, 3, 3, 3, valid=(0, 1)), "invalid", None, None),
    ],
)
def test_a_finding_needs_every_fit(results, reason, finding, robust):
    add_findings({"A": results}, DESIGN)
    assert obstacle(results, "black", DESIGN) == reason
    assert [results.get(id, race="black").value for id in ("finding", "finding_robust")] == [finding, robust]


def test_a_marginal_result_among_many_agencies_is_no_finding():
    agencies = {str(number): agency(z, z, z, z) for number, z in enumerate([5, 2.2, *[0.5] * 18])}
    add_findings(agencies, DESIGN)
    assert [results.get("finding", race="black").value for results in agencies.values()] == [1] + [0] * 19
    assert agencies["1"].get("q_value", race="black").value == pytest.approx(0.027807 * 20 / 2, rel=1e-4)
    # Beside one finding, another would need a p-value under 0.05 * 2 / 20, which is 2.807 standard errors.
    assert agencies["1"].get("detectable", race="black").value == pytest.approx((2.807 + 0.8416) / 100, rel=1e-3)


def test_a_q_value_that_is_another_agencys_is_hidden_with_it():
    agencies = {"large": agency(3, 3, 3, 3), "small": agency(2.9, 2.9, 2.9, 2.9, searches=3)}
    add_findings(agencies, DESIGN)
    assert len({results.get("q_value", race="black").value for results in agencies.values()}) == 1
    together = Estimates(metrics=METRICS, apart="agency")
    for name, results in agencies.items():
        together.include(results, agency=name)
    shown = suppress(together, 10).split_by("agency")["large"]
    assert (shown.get("q_value", race="black").status, shown.get("finding", race="black").value) == ("suppressed", 1)

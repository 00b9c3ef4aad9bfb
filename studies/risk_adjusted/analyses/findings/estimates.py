"""One test for each comparison whose models are valid, and its verdict."""

from collections.abc import Mapping
from typing import Literal

from core.analysis.estimates import Estimate, Estimates
from core.analysis.findings import Test, verdicts
from core.analysis.metrics import GROUP, Discloses, Metric
from studies.risk_adjusted.analyses.disparities import COMPARISONS, invalid_models
from studies.risk_adjusted.analyses.reach import SHAPES
from studies.risk_adjusted.design import WITHOUT_BASES, Design

Obstacle = Literal["hidden", "invalid", "too few", "models differ", "shapes differ", "checks differ", "not significant"]

METRICS = [
    Metric(
        id="finding",
        definition="1 for searched more, -1 for less, 0 for neither. It is absent where no test could be made",
        by=[(GROUP,)],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="finding_robust",
        definition="1 if the finding withstands the benchmark error in risk",
        by=[(GROUP,)],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="detectable",
        definition="the true disparity that would be a finding four times in five, given the correction",
        by=[(GROUP,)],
        discloses=Discloses.COUNTS,
    ),
    Metric(id="q_value", definition="the corrected p-value", by=[(GROUP,)], discloses=Discloses.COUNTS),
]


def fits(results: Estimates, group: str, design: Design) -> dict[tuple[str, str], Estimate]:
    """One agency's disparities, by risk model and by the shape given to risk."""
    ids = {"linear": "risk_adjusted_disparity"}
    if not design.as_published:
        ids["spline"] = "spline_disparity"
    return {
        (model, shape): results.get(id, risk_model=model, **design.comparison.by(group))
        for model in design.models
        for shape, id in ids.items()
    }


def checks(results: Estimates, group: str, design: Design) -> list[Estimate]:
    """The fits that owe less to the forest's guesses about the kinds of stop that are never searched."""
    if design.as_published:
        return []
    by = {"risk_model": WITHOUT_BASES, **design.comparison.by(group)}
    trimmed = [results.get("trimmed_disparity", shape=shape, **by) for shape in SHAPES]
    return [*trimmed, results.get("variant_disparity", variant="logit", **by)]


def obstacle(results: Estimates, group: str, design: Design) -> Obstacle | None:
    """None if every model is valid, and every fit is significant and points the same way."""
    found = fits(results, group, design)
    if any(fit.status == "suppressed" for fit in found.values()):
        return "hidden"
    if invalid_models(results, design.models):
        return "invalid"
    if any(fit.low is None for fit in found.values()):
        return "too few"
    if len({found[model, "linear"].direction for model in design.models}) > 1:
        return "models differ"
    if len(directions := {fit.direction for fit in found.values()}) > 1:
        return "shapes differ"
    if directions == {0}:
        return "not significant"
    return "checks differ" if {check.direction for check in checks(results, group, design)} - directions else None


def add_findings(agencies: Mapping[str, Estimates], design: Design) -> None:
    tested = [
        (results, group)
        for results in agencies.values()
        for group in design.comparison.levels
        if obstacle(results, group, design) not in ("invalid", "too few")
    ]
    tests = [_test(results, group, design) for results, group in tested]
    for (results, _), verdict in zip(tested, verdicts(tests, COMPARISONS), strict=True):
        by, cells = verdict.test.by, verdict.test.cells
        results.add("q_value", by, verdict.p_value, cells=verdict.cells)
        results.add("detectable", by, verdict.detectable, cells=cells)
        results.add("finding", by, verdict.finding, cells=cells)
        nearer_zero = "outer_bound_low" if verdict.finding > 0 else "outer_bound_high"
        bounds = [results.get(nearer_zero, risk_model=model, **by).interval.value for model in design.models]
        results.add("finding_robust", by, all(verdict.finding * bound > 0 for bound in bounds), cells=cells)


def _test(results: Estimates, group: str, design: Design) -> Test:
    """A comparison's p-value is the largest of its fits' and its checks', or 1 if they differ in sign."""
    found = [*fits(results, group, design).values(), *checks(results, group, design)]
    alike = len({fit.interval.value > 0 for fit in found}) == 1
    return Test(
        of="risk_adjusted_disparity",
        by=design.comparison.by(group),
        p_value=max(fit.interval.p_value for fit in found) if alike else 1.0,
        direction=found[0].direction,
        cells=found[0].cells,
        interval=max((fit.interval for fit in found), key=lambda interval: interval.high - interval.low),
    )

"""The risk-adjusted regression (figure A11) and the Delta measure (figures A1 and A16)."""

from collections.abc import Collection
from functools import cache

import numpy as np
from scipy.special import betaincinv

from core.analysis.corrections import FALSE_DISCOVERY_RATE, Family, q_values
from core.analysis.estimates import Estimates
from core.analysis.metrics import GROUP, Discloses, Metric
from core.arrays import Floats
from core.disparity.risk_adjusted import delta
from core.report.charts import Axis, Chart, Figure, Guide, Series
from core.report.document import Block, Column, Paragraph, Row, Section, Table
from core.report.phrases import points
from core.uncertainty import MIN_CLUSTERS
from studies.risk_adjusted.context import Context
from studies.risk_adjusted.work import MODEL, Analysis, ModelWork

COMPARISONS = Family("comparisons at equal risk", q_values, FALSE_DISCOVERY_RATE)
DISPARITY = Axis("Risk-adjusted difference")
# Of the illustration
_THRESHOLD, _VARIANCE, _PEOPLE = 0.3, 0.01, 2000

METRICS = [
    Metric(
        id="risk_adjusted_disparity",
        definition="the group's coefficient, with risk as a line",
        by=[(MODEL, GROUP)],
        discloses=Discloses.COUNTS,
        family=COMPARISONS,
    ),
    Metric(
        id="spline_disparity",
        definition="the same, with risk as a spline",
        by=[(MODEL, GROUP)],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="detectable_disparity",
        definition="the linear disparity that one test would find four times in five",
        by=[(MODEL, GROUP)],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="delta",
        definition="the weighted difference in error rates",
        by=[(MODEL, GROUP)],
        discloses=Discloses.COUNTS,
    ),
]


def estimate(work: ModelWork) -> None:
    for group in work.agency.compared:
        disparity = work.fit.regression.disparity(group)
        work.add_comparison("risk_adjusted_disparity", group, disparity.line)
        if not work.design.as_published:
            work.add_comparison("spline_disparity", group, disparity.spline)
        work.add_comparison("detectable_disparity", group, disparity.line.detectable)
        work.add_comparison("delta", group, disparity.delta)


def invalid_models(results: Estimates, models: Collection[str]) -> list[str]:
    return [model for model in models if not results.get("risk_model_valid", risk_model=model).value]


def sections(context: Context, results: Estimates) -> list[Section]:
    if not context.is_modelled:
        return []
    columns = {"risk_adjusted_disparity": "Risk as a line", "spline_disparity": "Risk as a curve", "delta": "Delta"}
    if context.design.as_published:
        del columns["spline_disparity"]
    models = {model: context.model(model) for model in context.design.models}
    for model in invalid_models(results, models):
        models[model] += " (fails its check)"
    rows: list[Row] = [
        [context.heading(group), heading, *(context.get(results, id, group, risk_model=model) for id in columns)]
        for group in context.modelled(results)
        for model, heading in models.items()
    ]
    caption = (
        f"Search rates less that of {context.reference}, at equal risk, in percentage points. Delta compares error "
        f"rates instead, and can differ from 0 under one threshold for all.{context.in_paper('figures A11 and A16')}"
    )
    headings: list[Column | str] = ["Group", "Model", *(Column(name, points) for name in columns.values())]
    return context.section([Table("disparities", caption, headings, rows)])


def method_details(context: Context) -> list[Block]:
    regression = "The estimate is a group's coefficient in the least-squares regression of searches on group and risk."
    caption = (
        f"An illustration from no records. Both groups are searched above a risk of {_THRESHOLD:.0%}, and their risks "
        f"follow beta distributions with variance {_VARIANCE}. Delta is 0 only where those are equal."
        f"{context.in_paper('figure A1')}"
    )
    return [
        Paragraph(f"{regression} {_intervals_explained(context)}"),
        Figure("delta_under_one_threshold", caption, [_delta_under_one_threshold()]),
    ]


def _intervals_explained(context: Context) -> str:
    if context.design.as_published:
        return "Its intervals are the classical ones, and the bands resample within each group and decision."
    clusters = "precincts" if context.kind == "nypd" else "officers"
    units = "stops. With no officers to cluster by, they are too narrow if a few officers' habits make the difference"
    if context.clustered:
        units = f"{clusters}, or stops where there are under {MIN_CLUSTERS} {clusters}"
    return (
        "A spline in risk is fitted beside the line. Intervals are 95% intervals, not corrected for the number of "
        f"tests. They come from {context.design.draws} bootstrap draws, each of which re-estimates the forest's "
        f"leaves, the calibration and the regression. The draws are of {units}."
    )


def _delta_under_one_threshold() -> Chart:
    group, means, series = np.repeat([0, 1], _PEOPLE), np.linspace(0.1, 0.5, 17), []
    for style, reference in enumerate((0.2, 0.3, 0.4)):
        pairs = (np.r_[_beta_risks(reference), _beta_risks(mean)] for mean in means)
        values = [
            float(delta(group, risk > _THRESHOLD, risk, weights=np.ones(len(risk)), groups=2)[0]) for risk in pairs
        ]
        series.append(Series(f"Reference group's mean risk {reference:.0%}", means.tolist(), values, style))
    axes = Axis("The other group's mean risk"), Axis("Delta")
    return Chart("Delta with no discrimination", *axes, series, [Guide(y=0)])


@cache
def _beta_risks(mean: float) -> Floats:
    size = mean * (1 - mean) / _VARIANCE - 1
    return betaincinv(mean * size, (1 - mean) * size, (np.arange(_PEOPLE) + 0.5) / _PEOPLE)


ANALYSIS = Analysis(
    name="Disparities at equal risk",
    metrics=METRICS,
    estimate_under_model=estimate,
    sections=sections,
    method_details=method_details,
)

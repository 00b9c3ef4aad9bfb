"""The comparison among the kinds of stop that are sometimes searched. For other kinds, no search shows the risk."""

import numpy as np
from scipy.special import expit

from core.analysis.cells import Rounding
from core.analysis.estimates import Estimates
from core.analysis.metrics import GROUP, Discloses, Metric
from core.arrays import Bools
from core.report.document import Column, Row, Section, Table
from core.report.phrases import points, value
from core.risk.held_out import Design
from studies.risk_adjusted.context import Context
from studies.risk_adjusted.design import WITHOUT_BASES
from studies.risk_adjusted.question import RACE
from studies.risk_adjusted.work import MODEL, Analysis, ModelWork

SHAPES = {"linear": "Risk as a line", "spline": "Risk as a curve"}
_MIN_CHANCE, _MIN_SHARE_OF_SEARCH_RATE = 0.02, 0.1
_FOLDS, _PRIOR_VARIANCE = 10, 4.0

METRICS = [
    Metric(
        id="trimmed_disparity",
        definition="the disparity among the kinds of stop that are sometimes searched. `shape` is `linear` or `spline`",
        by=[(MODEL, GROUP, "shape")],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="share_within_reach",
        definition="the share of the stops that are of those kinds",
        by=[(MODEL,)],
        discloses=Discloses.DIGITS,
    ),
]
METHOD = (
    f"A kind of stop is beyond the reach of searches if a logit that does not see the groups gives it under a "
    f"{_MIN_CHANCE:.0%} chance of one, and under a tenth of the agency's search rate."
)


def estimate(work: ModelWork) -> None:
    if work.name != WITHOUT_BASES or work.design.as_published:
        return
    within = _within_reach(work)
    share = round(float(within.mean()), 2)
    work.results.add("share_within_reach", work.by(), share, rounding=Rounding.beyond(0.01, len(within)))
    disparities = work.fit.regression.disparities_among(within)
    for group in work.agency.compared:
        for shape, interval in zip(SHAPES, (disparities[group].line, disparities[group].spline), strict=True):
            work.add_comparison("trimmed_disparity", group, interval, shape=shape)


def _within_reach(work: ModelWork) -> Bools:
    """Blind to the groups, or it would set aside the very stops in which only one group is searched."""
    people, searched = work.fit.people, work.fit.decisions.searched
    design = Design(people[[name for name in work.covariates if name != RACE]])
    chances = expit(design.held_out_log_odds(searched, _PRIOR_VARIANCE, people["unit"].to_numpy() % _FOLDS))
    return np.greater(chances, min(_MIN_CHANCE, _MIN_SHARE_OF_SEARCH_RATE * searched.mean()))


def sections(context: Context, results: Estimates) -> list[Section]:
    share = results.get("share_within_reach", risk_model=WITHOUT_BASES)
    if not context.is_modelled or share.value in (None, 1):
        return []
    rows: list[Row] = [
        [
            context.heading(group),
            *(context.get(results, "trimmed_disparity", group, risk_model=WITHOUT_BASES, shape=s) for s in SHAPES),
        ]
        for group in context.modelled(results)
    ]
    caption = (
        "Some kinds of stop are almost never searched, so their risk is a guess. These are the differences among the "
        f"other {value(share, '{:.0%}'.format)} of stops{context.qualifier(WITHOUT_BASES)}, in percentage points. A "
        "finding must hold here too."
    )
    columns: list[Column | str] = ["Group", *(Column(heading, points) for heading in SHAPES.values())]
    return context.section([Table("within_reach", caption, columns, rows)])


ANALYSIS = Analysis(
    name="Where searches reach",
    metrics=METRICS,
    estimate_under_model=estimate,
    sections=sections,
    methods={"trimmed_disparity": METHOD},
)

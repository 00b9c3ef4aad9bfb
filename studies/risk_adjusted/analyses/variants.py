"""The linear estimate under seven other choices (figure A12)."""

from collections.abc import Iterator
from functools import partial

from core.analysis.estimates import Estimates
from core.analysis.metrics import GROUP, Discloses, Metric
from core.arrays import Bools
from core.report.charts import Axis, Chart, Figure, Guide, Series
from core.report.document import Section
from core.risk.cross_fitted import HALVINGS, CrossFittedForest, CrossFittedLogit
from core.uncertainty import Interval
from studies.risk_adjusted.analyses.disparities import DISPARITY
from studies.risk_adjusted.context import Context
from studies.risk_adjusted.fitting import Fit
from studies.risk_adjusted.question import RENAMED
from studies.risk_adjusted.work import MODEL, Analysis, ModelWork

VARIANTS = {
    "drop_procedural": "Drop procedural searches",
    "omit_offence": "Omit the offence",
    "logit": "Logit model",
    "all_people": "Every person in a stop",
    "omit_race_and_gender": "Omit race and gender",
    "weapons": "Weapons only",
    "all_searches": "Count all searches",
}

METRICS = [
    Metric(
        id="variant_disparity",
        definition="the linear disparity under " + ", ".join(f"`{variant}`" for variant in VARIANTS),
        by=[(MODEL, GROUP, "variant")],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="variant_risk_slope",
        definition="the slope under each",
        by=[(MODEL, "variant")],
        discloses=Discloses.NOTHING,
    ),
]


def estimate(work: ModelWork) -> None:
    for variant, fit, rows in _variants(work):
        add_variant(work, variant, fit, rows)


def add_variant(work: ModelWork, variant: str, fit: Fit | None, rows: Bools | None = None) -> None:
    slope, disparities = fit.regression.line_among(rows) if fit else (Interval(), {})
    work.results.add("variant_risk_slope", work.by(variant=variant), slope)
    for group in work.agency.compared:
        work.add_comparison("variant_disparity", group, disparities.get(group, Interval()), variant=variant)


def _variants(work: ModelWork) -> Iterator[tuple[str, Fit | None, Bools | None]]:
    """Those that the records allow, with the rows that each keeps. They come one at a time, since a fit is large."""
    agency, covariates, people = work.agency, work.covariates, work.fit.people
    refit = partial(agency.fit, learner=partial(CrossFittedForest, halvings=HALVINGS // 2))
    yield "omit_offence", work.blinded, None
    yield "logit", agency.fit(covariates, learner=CrossFittedLogit), None
    others = [name for name in covariates if not _is_race_or_gender(name)]
    yield "omit_race_and_gender", refit(others, blind_to_groups=_is_race_or_gender(work.design.comparison.column)), None
    if "person" in people:
        yield "drop_procedural", work.fit, (people["searched"] | ~people["any_search"]).to_numpy(bool)
        yield "all_people", refit(covariates, all_people=True), None
        yield "weapons", refit(covariates, outcome="weapon_found"), None
        yield "all_searches", refit(covariates, decision="any_search"), None


def _is_race_or_gender(name: str) -> bool:
    return name.lower().removesuffix(RENAMED) in ("race", "sex", "gender")


def sections(context: Context, results: Estimates) -> list[Section]:
    if not context.is_modelled:
        return []
    made = {slope.by["variant"] for slope in results.select("variant_risk_slope", "variant", MODEL)}
    names = {variant: name for variant, name in VARIANTS.items() if variant in made}
    if not context.design.offence:
        names["omit_offence"] = "Omit the leading covariate"
    caption = (
        "The linear estimate under other choices, with 95% intervals. One with too few finds to model is left blank."
        f"{context.in_paper('figure A12')}"
    )
    charts = [_chart(context, results, group, names) for group in context.modelled(results)]
    return context.section([Figure("variants", caption, charts)])


def _chart(context: Context, results: Estimates, group: str, names: dict[str, str]) -> Chart:
    series, models = [], context.design.models
    for style, model in enumerate(models):
        estimates = [context.get(results, "risk_adjusted_disparity", group, risk_model=model)]
        estimates += [context.get(results, "variant_disparity", group, risk_model=model, variant=v) for v in names]
        series.append(Series.side_by_side(context.model(model), estimates, style, among=len(models)))
    return Chart(context.heading(group), Axis(categories=["Main", *names.values()]), DISPARITY, series, [Guide(y=0)])


ANALYSIS = Analysis(name="Robustness checks", metrics=METRICS, estimate_under_model=estimate, sections=sections)

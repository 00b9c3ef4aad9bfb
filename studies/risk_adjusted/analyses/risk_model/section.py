"""The table of an agency's risk models, a figure of each, and their method."""

from typing import Any

import pandas as pd

from core.analysis.estimates import Estimates
from core.report.charts import STYLES, Axis, Chart, Figure, Guide, Series
from core.report.document import Block, Column, Paragraph, Row, Section, Table
from core.report.naming import Naming
from core.report.phrases import decimal, label, listed, thousandths
from studies.risk_adjusted.context import Context
from studies.risk_adjusted.design import WITH_BASES, WITHOUT_BASES
from studies.risk_adjusted.work import MODEL

_RISK = Axis("Estimated risk")
_COVARIATES_SHOWN = 8
_GROUPS_DRAWN = STYLES - 2  # the reference has a style, and so does everyone together


def sections(context: Context, results: Estimates) -> list[Section]:
    if not context.is_modelled:
        return []
    by_model, groups = results.split_by(MODEL), context.modelled(results)
    return context.section(
        [_table(context, by_model), *(_figure(context, by_model[name], name, groups) for name in context.design.models)]
    )


def _table(context: Context, by_model: dict[str, Estimates]) -> Table:
    rows: list[Row] = [
        [context.model(model), results.get("auc"), results.get("risk_slope"), _check(results)]
        for model, results in by_model.items()
    ]
    steadily = ", and no group's search rate falls significantly from one tenth of risk to the next"
    caption = (
        "The risk models. The slope is the rise in the search rate for each point of risk, and a model passes if its "
        f"whole interval is above 0{steadily if context.design.as_published else ''}."
        f"{context.in_paper('figures A6 and A9')}"
    )
    if WITH_BASES in context.design.models:
        caption += " Only searched people have search bases, so with them even random searches can pass."
    return Table("risk_models", caption, ["Model", Column("AUC", thousandths), Column("Slope", decimal), "Check"], rows)


def why_invalid(results: Estimates) -> str:
    """For one model that fails its check."""
    return {
        -1: "searches fall as risk rises",
        0: "searches do not clearly rise with risk",
        1: "searches fall with risk over part of its range",
    }[results.get("risk_slope").direction]


def _check(results: Estimates) -> str:
    if not results.get("risk_model_valid").value:
        return f"fails: {why_invalid(results)}"
    return "passes, but falls in places" if results.get("search_rate_falls").value else "passes"


def _figure(context: Context, results: Estimates, model: str, groups: list[str]) -> Figure:
    drawn = [*groups[:_GROUPS_DRAWN], context.design.comparison.reference]
    by_group = results.split_by(context.column)
    parts = {context.heading(group): by_group[group] for group in drawn}
    caption = (
        f"The risk model{context.qualifier(model)}. The lines in (a) are logistic fits, whose bands take the risks as "
        "true. Points that would reveal a small count are left out of (b)."
    )
    if len(groups) > _GROUPS_DRAWN:
        caption += f" Only {len(drawn)} groups are drawn, and results.json has them all."
    panels = [_searches(results, parts), _calibration(parts), _distribution(parts), _importance(results)]
    return Figure(model, caption + context.in_paper("figures A10, A8, A17 and A7"), panels)


def _searches(everyone: Estimates, groups: dict[str, Estimates]) -> Chart:
    series = []
    for style, (heading, results) in enumerate(groups.items()):
        rates = results.select("fitted_search_rate", "percentile")
        risks = [results.get("risk_percentile", **rate.by).interval.value for rate in rates]
        series.append(Series.of(heading, risks, rates, style))
    rates = everyone.select("search_rate_at_risk", "predicted")
    risks = [everyone.get("mean_risk", **rate.by).interval.value for rate in rates]
    series.append(Series.of("Everyone, by tenth of risk", risks, rates, len(groups), joined=False))
    return Chart("Searches against risk", _RISK, Axis("Search rate", limits=(0, None)), series)


def _calibration(groups: dict[str, Estimates]) -> Chart:
    series = []
    for style, (heading, results) in enumerate(groups.items()):
        rates = results.select("hit_rate_at_risk", "predicted")
        risks = [results.get("searched_mean_risk", **rate.by).interval.value for rate in rates]
        series.append(Series.of(heading, risks, rates, style, joined=False))
    return Chart("Calibration among the searched", _RISK, Axis("Share of searches with a find"), series, [Guide()])


def _distribution(groups: dict[str, Estimates]) -> Chart:
    series = []
    for style, (heading, results) in enumerate(groups.items()):
        risks = results.select("risk_percentile", "percentile")
        shares = [int(risk.by["percentile"]) / 100 for risk in risks]
        series.append(Series(heading, [risk.interval.value for risk in risks], shares, style))
    return Chart("Risk of everyone stopped", _RISK, Axis("Stops with that risk or less", limits=(0, 1)), series)


def _importance(results: Estimates) -> Chart:
    leading = results.select("importance", "covariate")[:_COVARIATES_SHOWN]
    names = Axis(categories=[label(estimate.by["covariate"])[:30] for estimate in leading])
    series = Series.of("", range(len(leading)), leading, joined=False)
    return Chart("Leading covariates", names, Axis("Fall in AUC when shuffled", percent=False), [series], [Guide(y=0)])


def method_details(context: Context) -> list[Block]:
    kinds: dict[str, list[str]] = {}
    for name, dtype in context.covariate_types.items():
        kinds.setdefault(_kind(dtype), []).append(name.replace("_", " "))
    sentences = [
        "A stop's risk is the chance that a search would find something. A random forest learns it from the searches "
        "that were made, and scores each stop by trees that never saw that stop.",
        *(f"As {kind}, it uses {listed(names)}." for kind, names in kinds.items()),
    ]
    if not context.design.compares_races:
        sentences.append(f"It is not given {Naming(context.column).field}, nor any field that restates it.")
    models = context.design.models
    if len(models) > 1:
        bases = listed(name.replace("_", " ") for name in models[WITH_BASES] if name not in models[WITHOUT_BASES])
        sentences.append(
            f"The search bases ({bases}) are recorded only for people who were searched. With them the model partly "
            "sees the decision, and without them it misses what officers saw, so it is fitted both ways."
        )
    if context.design.calibrates:
        sentences.append("Its scores are then calibrated to each group's finds.")
    return [Paragraph(" ".join(sentences))]


def _kind(dtype: Any) -> str:
    if isinstance(dtype, pd.CategoricalDtype):
        return "categories"
    return "yes or no" if pd.api.types.is_bool_dtype(dtype) else "numbers"

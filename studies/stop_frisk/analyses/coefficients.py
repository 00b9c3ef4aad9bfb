"""Table 2: the largest coefficients of the paper's pairwise model, with the terms that the paper lists too."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.analysis.estimates import Estimates
from core.analysis.metrics import Discloses, Metric
from core.report.document import Column, Row, Section, Table
from core.report.phrases import decimal, label
from core.risk.recipes import published_recipe
from core.risk.sgd import PairwiseLogit
from studies._shared.analyses import Analysis
from studies.stop_frisk.analyses.model_checks import TITLE
from studies.stop_frisk.context import Context
from studies.stop_frisk.published import published_numbers
from studies.stop_frisk.scoring import Scored, score_stops
from studies.stop_frisk.work import Work, needs_the_whole_paper

_AT_EACH_END = 10

METRICS = [
    Metric(id="coefficient", definition="of the paper's pairwise model", by=[("term",)], discloses=Discloses.NOTHING),
    Metric(id="model_terms", definition="its number of non-zero terms", by=[()], discloses=Discloses.NOTHING),
]


def needs(work: Work) -> str:
    return "" if _pairwise_models(work.scored) else needs_the_whole_paper(work)


def estimate(work: Work) -> None:
    models = _pairwise_models(work.scored)
    if not models:
        recipe = replace(published_recipe("sgd"), for_refits=None)
        refitted = score_stops(work.scored.sample, recipe, work.options.seed, work.workers)
        models = _pairwise_models(refitted)
    means = pd.concat([model.coefficients() for model in models], axis=1).mean(axis=1)
    coefficients = means[means != 0].sort_values(kind="stable")
    work.results.add("model_terms", {}, len(coefficients))
    extremes = [*coefficients.index[::-1][:_AT_EACH_END], *coefficients.index[:_AT_EACH_END]]
    in_paper = [number.by["term"] for number in published_numbers() if number.id == "coefficient"]
    for term in dict.fromkeys([*extremes, *in_paper]):
        work.results.add("coefficient", {"term": term}, coefficients.get(term, np.nan), absent="not_recorded")


def _pairwise_models(scored: Scored) -> list[PairwiseLogit]:
    return [model for models in scored.model.models for model in models if isinstance(model, PairwiseLogit)]


def sections(context: Context, results: Estimates) -> list[Section]:
    ranked = sorted((e for e in results.select("coefficient", "term") if e.value), key=lambda e: -e.interval.value)
    extremes = ranked[:_AT_EACH_END] + ranked[::-1][:_AT_EACH_END]
    rows: list[Row] = [[label(e.by["term"]).replace(" x ", " \N{MULTIPLICATION SIGN} "), e] for e in extremes]
    if not rows:
        return []
    caption = (
        "The largest coefficients of the paper's pairwise model. They show what it uses. They are not effects, and "
        "some rest on few stops. (The paper's table 2.)"
    )
    return [Section(TITLE, [Table("coefficients", caption, ["Term", Column("Coefficient", decimal)], rows)])]


ANALYSIS = Analysis(name="Coefficients", metrics=METRICS, needs=needs, estimate=estimate, sections=sections)

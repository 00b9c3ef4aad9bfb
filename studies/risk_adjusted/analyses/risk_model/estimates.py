"""The checks of one risk model."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import expit

from core.analysis.cells import Cell, Rounding
from core.analysis.corrections import FAMILY_ERROR_RATE
from core.analysis.metrics import GROUP, Discloses, Metric
from core.arrays import Bools, Floats
from core.disparity.rates import rate_difference
from core.report.groups import Group
from core.risk.evaluation import auc
from core.risk.signed_logit import fit_signed_logit
from core.uncertainty import Interval, Z
from studies.risk_adjusted.fitting import each_group, searches_among
from studies.risk_adjusted.work import MODEL, ModelWork

PERCENTILES = (5, 10, 25, 40, 50, 60, 75, 90, 95)
_MIN_STOPS_BEYOND = 10

METRICS = [
    Metric(id="auc", definition="among searches, cross-fitted", by=[(MODEL,)], discloses=Discloses.DIGITS),
    Metric(
        id="importance",
        definition="the fall in AUC when a covariate is shuffled",
        by=[(MODEL, "covariate")],
        discloses=Discloses.DIGITS,
    ),
    Metric(
        id="risk_slope",
        definition="the regression's slope, of searches on risk",
        by=[(MODEL,)],
        discloses=Discloses.DIGITS,
    ),
    Metric(
        id="risk_model_valid",
        definition="1 if the slope's interval is above 0. With `--as-published`, `search_rate_falls` must be 0 too",
        by=[(MODEL,)],
        discloses=Discloses.NOTHING,
    ),
    Metric(
        id="search_rate_at_risk",
        definition="searches over stops, in each tenth of risk",
        by=[(MODEL, "predicted")],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="mean_risk",
        definition="of all stops, and of each tenth",
        by=[(MODEL,), (MODEL, "predicted")],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="search_rate_falls",
        definition="how often a group's search rate falls significantly from one tenth of risk to the next",
        by=[(MODEL,)],
        discloses=Discloses.NOTHING,
    ),
    Metric(
        id="hit_rate_at_risk",
        definition="finds over searches, in each quarter of the searches by risk",
        by=[(MODEL, GROUP, "predicted")],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="searched_mean_risk",
        definition="the mean risk of those searches",
        by=[(MODEL, GROUP, "predicted")],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="risk_percentile",
        definition="that percentile of the group's risks",
        by=[(MODEL, GROUP, "percentile")],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="fitted_search_rate",
        definition="a logistic fit's search rate there",
        by=[(MODEL, GROUP, "percentile")],
        discloses=Discloses.COUNTS,
    ),
]


def estimate(work: ModelWork) -> None:
    _accuracy(work)
    validity(work)
    _calibration(work)
    for group in work.agency.groups:
        _percentiles(work, group)


def validity(work: ModelWork) -> None:
    regression = work.fit.regression
    # Its number of stops, taken from the agency's, would count the groups that were not modelled.
    rounding = Rounding.unless_shown(Cell("modelled stops", work.fit.people.index.to_numpy()))
    work.results.add("risk_slope", work.by(), regression.slope, n=len(work.fit.people), rounding=rounding)
    stops = _by_tenths_of_risk(work)
    falls = _significant_falls(stops)
    # The paper drops an agency unless its searches rise with risk throughout (figure A6).
    work.results.add("risk_model_valid", work.by(), regression.valid and not (work.design.as_published and falls))
    _add_search_rates(work, stops)
    work.results.add("search_rate_falls", work.by(), falls)


def _accuracy(work: ModelWork) -> None:
    """The AUC is of the scores before calibration, which saw no held-out stop."""
    fit, known, rounding = work.fit, work.fit.decisions.known, work.agency.rounding_of_an_auc
    area = auc(fit.scorer.score[known], fit.decisions.found[known], fit.people["cluster"].to_numpy()[known])
    work.results.add("auc", work.by(), area, n=int(known.sum()), rounding=rounding)
    # It is the scale of the sensitivity bounds, and is hidden when all of those are.
    reference = work.agency.cell(work.design.comparison.reference)
    work.results.add("mean_risk", work.by(), fit.risk.mean(), cells=[reference])
    for covariate, fall in work.importance.items():
        work.results.add("importance", work.by(covariate=covariate), fall, rounding=rounding)


def _by_tenths_of_risk(work: ModelWork) -> Group:
    """A tenth of risk may hold one group alone, so it is protected like one."""
    people = work.fit.people
    binned = _with_bins(people[[GROUP, "cluster"]].assign(risk=work.fit.risk, hit=people["searched"]), 10)
    return Group.of(work.name, binned, personal=True)


def _add_search_rates(work: ModelWork, stops: Group) -> None:
    """Tenths are equal, so their sizes give away their total even if one of them is hidden."""
    for tenth in stops.split("predicted"):
        tenth.add_hit_rate(work.results, "search_rate_at_risk", [stops.cell()], **work.by())
        cells = [tenth.cell(), stops.cell()]
        work.results.add("mean_risk", work.by(**tenth.by), tenth["risk"].mean(), n=len(tenth), cells=cells)


def _significant_falls(stops: Group) -> int:
    changes = []
    for lower, higher in pairwise(stops.split(GROUP, "predicted")):
        if lower.by[GROUP] == higher.by[GROUP]:
            rows = np.r_[lower.at, higher.at]
            is_higher = np.arange(len(rows)) >= len(lower)
            changes.append(rate_difference(stops["hit"][rows], is_higher, stops["cluster"][rows]))
    return sum(change.value < 0 and change.p_value < FAMILY_ERROR_RATE / len(changes) for change in changes)


def _calibration(work: ModelWork) -> None:
    comparison = work.design.comparison
    made = searches_among(work.fit.people[[GROUP, "cluster", "searched", "found"]].assign(risk=work.fit.risk))
    searches = Group.of(f"{work.name} searches", _with_bins(made, 4), personal=True)
    for quarter in each_group(searches, comparison, "predicted"):
        quarter.add_hit_rate(work.results, "hit_rate_at_risk", [searches.cell()], **work.by())
        # Risks are calibrated to each group's finds, so its bins' risks add up to their number.
        whole_group = searches.only(**{GROUP: quarter.by[comparison.column]})
        cells = [quarter.cell(), searches.cell(), whole_group.cell(hits=True)]
        by = work.by() | quarter.by
        work.results.add("searched_mean_risk", by, quarter["risk"].mean(), n=len(quarter), cells=cells)


def _percentiles(work: ModelWork, group: str) -> None:
    in_group = (work.fit.people[GROUP] == group).to_numpy()
    risk, cells = work.fit.risk[in_group], [work.agency.cell(group)]
    levels = np.percentile(risk, PERCENTILES)
    rates = _fitted_rates(risk, work.fit.decisions.searched[in_group], levels)
    for percentile, level, rate in zip(PERCENTILES, levels, rates, strict=True):
        if len(risk) * min(percentile, 100 - percentile) / 100 >= _MIN_STOPS_BEYOND:
            by = work.by() | work.design.comparison.by(group) | {"percentile": percentile}
            work.results.add("risk_percentile", by, level, cells=cells)
            work.results.add("fitted_search_rate", by, rate, cells=cells)


def _with_bins(stops: pd.DataFrame, bins: int) -> pd.DataFrame:
    """Equal parts by risk, numbered from 1. Tied risks stay together."""
    edges = np.quantile(stops["risk"], np.arange(1, bins) / bins)
    return stops.assign(predicted=pd.Categorical(np.searchsorted(edges, stops["risk"]) + 1))


def _fitted_rates(risk: Floats, searched: Bools, levels: Floats) -> list[Interval]:
    """A logistic regression of searches on risk, at these levels. Its band takes the risks as true."""
    fit = fit_signed_logit(np.column_stack([np.ones(len(risk)), risk]), searched, False)
    x = np.column_stack([np.ones(len(levels)), levels])
    margins = Z * np.sqrt((x * np.linalg.solve(fit.information, x.T).T).sum(axis=1))
    return [
        Interval(*expit([z, z - margin, z + margin])) for z, margin in zip(x @ fit.coefficients, margins, strict=True)
    ]

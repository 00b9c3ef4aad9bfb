"""The gap among like stops, three ways, and the tests of the doubly robust one."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from core.analysis.corrections import Family
from core.analysis.findings import Test, verdicts
from core.analysis.metrics import GROUP, Discloses, Metric
from core.disparity.similarly_situated import AdjustedGap, WeightedGap, by_regression, doubly_robust, overlap_holds
from core.risk.folds import day_numbers
from core.uncertainty import Interval, degrees_of_freedom
from studies.stop_frisk.direction import reference_less_group
from studies.stop_frisk.groups import Groups
from studies.stop_frisk.scoring import mean_change, mean_risk
from studies.stop_frisk.work import Work

OWN_RATE, REFERENCE_RATE, GAP = (f"similarly_situated_{name}" for name in ("own_hit_rate", "hit_rate", "gap"))
FAMILY = Family("Gaps among like stops")
_MIN_TRAINING_STOPS = 10  # of white people, for the model to say anything of them

_METHODS = "`method` is `doubly_robust`, `regression` or `paper`"
METRICS = [
    Metric(
        id=OWN_RATE,
        definition=f"the group's hit rate in the stops compared. {_METHODS}",
        by=[(GROUP, "method")],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id=REFERENCE_RATE,
        definition="the reference's hit rate in like stops",
        by=[(GROUP, "method")],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id=GAP,
        definition="the reference's hit rate in like stops, less the group's",
        by=[(GROUP, "method")],
        discloses=Discloses.COUNTS,
        family=FAMILY,
    ),
    *(
        Metric(id=id, definition=definition, by=[(GROUP,)], discloses=Discloses.COUNTS)
        for id, definition in {
            "similarly_situated_detectable_gap": "the doubly robust gap that one test would find four times in five",
            "overlap_share": "the group's stops that are compared, over all its stops",
            "overlap_effective_white_stops": "how many stops the weighted white ones are worth",
            "overlap_effective_reference_stops": "the same, for any other reference",
            "overlap_imbalance": "the largest standardised difference that weighting left",
            "overlap_holds": "1 if the share, the effective stops and the imbalance all allow a finding",
        }.items()
    ),
]
FINDINGS = [
    Metric(
        id="finding",
        definition="the sign of the doubly robust gap `of` if it survives Holm's correction, and else 0",
        by=[("of", GROUP)],
        discloses=Discloses.NOTHING,
    ),
    Metric(
        id="detectable",
        definition="the true gap that would be a finding four times in five, given the correction",
        by=[("of", GROUP)],
        discloses=Discloses.COUNTS,
    ),
    Metric(
        id="corrected_p_value",
        definition="that gap's p-value, after the correction",
        by=[("of", GROUP)],
        discloses=Discloses.COUNTS,
    ),
]


@dataclass(frozen=True)
class _Fits:
    """Each is None if there are too few stops or hits."""

    weighted: WeightedGap | None
    regressed: AdjustedGap | None


def effective_stops_id(groups: Groups) -> str:
    return "overlap_effective_white_stops" if groups.are_the_papers else "overlap_effective_reference_stops"


def estimate(work: Work) -> None:
    if not work.groups.compared:
        return
    tests = []
    for level, fits in zip(work.groups.compared, _fit_each_group(work), strict=True):
        if work.groups.are_the_papers:
            _add_the_papers_way(work, level)
        _add_regression(work, level, fits.regressed or AdjustedGap(Interval(), Interval()))
        if test := _add_doubly_robust(work, level, fits.weighted):
            tests.append(test)
    for verdict in verdicts(tests, FAMILY):
        by = {"of": verdict.test.of, **verdict.test.by}
        work.results.add("finding", by, verdict.finding)
        work.results.add("detectable", by, verdict.detectable, cells=verdict.test.cells)
        work.results.add("corrected_p_value", by, float(f"{verdict.p_value:.3g}"), cells=verdict.cells)


def _fit_each_group(work: Work) -> list[_Fits]:
    days = day_numbers(work.test.frame)
    # The model's score carries the interactions that main effects lack, and nothing of the compared field.
    controls = work.scored.model.covariates.drop(columns=work.restating).assign(score=logit(work.as_reference.risk))

    def fit(level: str) -> _Fits:
        both = work.pair(level)
        in_group = both[work.groups.column] == level
        arguments = (controls.take(both.at), both["hit"], in_group, days[both.at], both["cluster"])
        return _Fits(doubly_robust(*arguments), by_regression(*arguments))

    return work.workers.map(fit, work.groups.compared, "Comparing like stops", threads=True)


def _add_the_papers_way(work: Work, level: str) -> None:
    """Prediction against prediction, so that a model that is too high or low overall makes no gap."""
    stops, recorded, as_white = work.stops_of(level), work.scored.prediction, work.as_reference
    results = {
        OWN_RATE: mean_risk(stops, recorded),
        REFERENCE_RATE: mean_risk(stops, as_white),
        GAP: reference_less_group(mean_change(stops, as_white, recorded)),
    }
    if len(work.scored.sample.training.only(race="white")) < _MIN_TRAINING_STOPS:
        results = dict.fromkeys(results, Interval())
    cells = [stops.cell(), work.stops_of("white").cell()]
    for id, result in results.items():
        work.results.add(work.id(id), stops.by | {"method": "paper"}, result, n=len(stops), cells=cells)


def _add_regression(work: Work, level: str, fit: AdjustedGap) -> None:
    by, cells = work.groups.by(level) | {"method": "regression"}, work.cells_of_pair(level)
    work.stops_of(level).add_hit_rate(work.results, work.id(OWN_RATE), method="regression")
    work.results.add(work.id(REFERENCE_RATE), by, fit.reference_rate, cells=cells)
    work.results.add(work.id(GAP), by, reference_less_group(fit.gap), cells=cells)


def _add_doubly_robust(work: Work, level: str, fit: WeightedGap | None) -> Test | None:
    """Gives the gap's test, if the groups overlap enough for one."""
    results, stops, cells = work.results, work.stops_of(level), work.cells_of_pair(level)
    by = stops.by | {"method": "doubly_robust"}
    if fit is None:
        for id in (OWN_RATE, REFERENCE_RATE, GAP):
            results.add(work.id(id), by, Interval())
        return None

    both, comparable = work.pair(level), np.zeros(len(work.test), bool)
    comparable[both.at] = fit.comparable
    kept = stops
    if not comparable[stops.at].all():
        kept = work.test.where(work.id(f"comparable {level}"), comparable).only(**stops.by)
    # Where few stops lack a match, only the figures that would count them are hidden, and not the gap.
    gap, share = reference_less_group(fit.gap), len(kept) / len(stops)
    kept.add_hit_rate(results, work.id(OWN_RATE), method="doubly_robust")
    results.add(work.id(REFERENCE_RATE), by, fit.reference_rate, cells=[*cells, kept.cell(hits=True)])
    results.add(work.id(GAP), by, gap, cells=cells)
    results.add(work.id("overlap_share"), stops.by, share, n=len(stops), cells=[*cells, kept.cell()], count=len(kept))

    holds = overlap_holds(share, fit.effective_reference_stops, fit.imbalance)
    for id, value in {
        "similarly_situated_detectable_gap": gap.detectable,
        effective_stops_id(work.groups): fit.effective_reference_stops,
        "overlap_imbalance": fit.imbalance,
        "overlap_holds": float(holds),
    }.items():
        results.add(work.id(id), stops.by, value, cells=cells)
    if not holds or not np.isfinite(gap.low + gap.high):
        return None
    degrees = min(degrees_of_freedom(side["cluster"]) for side in (stops, work.stops_of(work.groups.reference)))
    p_value = gap.p_value_with(degrees)
    return Test(
        work.id(GAP), stops.by, p_value, direction=int(np.sign(gap.value)), cells=cells, interval=gap, degrees=degrees
    )

"""The comparisons, as a ladder: each rung adjusts for more than the last, and only the last is tested."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate

import numpy as np
import pandas as pd

from core.analysis.cells import Rounding
from core.analysis.metrics import GROUP, Discloses, Metric
from core.disparity.adjusted_gaps import FOLDS, Counterparts, LikeStops
from studies.monitor.controls import in_the_account
from studies.monitor.findings import TREATMENT
from studies.monitor.sample import Sample
from studies.monitor.work import Work

NAME = "Similarly situated comparisons"
ACCOUNT, BEFORE_ACCOUNT = "account", "difference_before_account"
METRICS = [
    Metric(
        id="adjusted_difference",
        definition="the difference among like stops. `adjusted_for` is `when`, `where`, `why`, `who` or `officer`, "
        "each with all before it",
        by=[("measure", GROUP, "adjusted_for")],
        discloses=Discloses.DIGITS,
        family=TREATMENT,
    ),
    Metric(
        id=BEFORE_ACCOUNT,
        definition="the same, adjusted for everything but the officer's own account of the reason",
        by=[("measure", GROUP)],
        discloses=Discloses.DIGITS,
    ),
    Metric(
        id="explained_difference",
        definition="how far the difference falls when it is adjusted for `where`, the `officer` or the `account`",
        by=[("measure", GROUP, "adjusted_for")],
        discloses=Discloses.DIGITS,
    ),
    Metric(
        id="adjusted_overlap",
        definition="the share of the group's stops that have counterparts",
        by=[("measure", GROUP)],
        discloses=Discloses.DIGITS,
    ),
    Metric(
        id="imbalance",
        definition="a standardised difference, `before` or `after` weighting",
        by=[(GROUP, "term", "weighting")],
        discloses=Discloses.DIGITS,
    ),
]
_MAX_ROWS_UNTESTED = 300_000  # to learn from, on the steps that lead to no finding
_BALANCE_TERMS = 8
_DEVIATIONS_A_STOP = 4  # between a stop with a trait and one without, if a fifteenth of stops have it


def needs(work: Work) -> str:
    if not work.sample.controls or not work.sample.choices:
        return "an outcome, and a column such as the time, district or reason"
    return "" if work.groups.has_reference else _more_stops(work)


def _more_stops(work: Work) -> str:
    return (
        f"{work.min_count} stops with an outcome and as many without, of {work.groups.reference_people} and of "
        "another group"
    )


def estimate(work: Work) -> None:
    rungs = _controls_by_rung(work.sample)
    top = list(rungs)[-1]
    before_account = [name for name in rungs[top] if not in_the_account(name, work.sample.circumstances)]
    work.notes[NAME] = [name for name in rungs[top] if name not in before_account]
    steps = {top: rungs[top]}
    if not work.only_what_is_tested:
        steps |= rungs | ({BEFORE_ACCOUNT: before_account} if 0 < len(before_account) < len(rungs[top]) else {})
    tasks = [(names, step == top) for step, names in steps.items()]
    fitted = work.workers.map(partial(_one_step, work), tasks, "Comparing like stops", threads=True)
    by_step = dict(zip(steps, fitted, strict=True))
    for step, by_measure in by_step.items():
        for result in by_measure:
            _add_gaps(work, result, step)
    for result in by_step[top]:
        _add_tests(work, result)
    if not work.only_what_is_tested:
        _add_balance(work, by_step[top])
        if not before_account:
            _add_raw_as_before_account(work, by_step[top])
        _add_explained(work, list(rungs), by_step)
    if not work.results.has("adjusted_difference"):
        work.needs[NAME] = _more_stops(work)


def top_counterparts(sample: Sample) -> Counterparts:
    """Simulations that redraw only the outcomes can share these between all their replicates."""
    return _counterparts(sample, list(_controls_by_rung(sample).values())[-1])


def estimate_top_rung(work: Work, counterparts: Counterparts) -> None:
    for result in _compare(work, counterparts, with_balance=False):
        _add_gaps(work, result, list(work.sample.controls)[-1])
        _add_tests(work, result)


def _controls_by_rung(sample: Sample) -> dict[str, list[str]]:
    return dict(zip(sample.controls, accumulate(map(list, sample.controls.values())), strict=True))


def _one_step(work: Work, task: tuple[list[str], bool]) -> list[LikeStops]:
    names, is_top = task
    counterparts = _counterparts(work.sample, names, max_rows=None if is_top else _MAX_ROWS_UNTESTED)
    return _compare(work, counterparts, with_balance=is_top and not work.only_what_is_tested)


def _counterparts(sample: Sample, names: Sequence[str], max_rows: int | None = None) -> Counterparts:
    # After a space, no name can clash with the frame's own.
    controls = {f" {name}": part[name] for part in sample.controls.values() for name in part if name in names}
    return Counterparts(
        sample.frame(fold=_folds(sample), **controls),
        group="group",
        reference=sample.groups.reference,
        levels=sample.groups.levels,
        covariates=list(controls),
        cluster="cluster",
        together="fold",
        max_rows=max_rows,
    )


def _compare(work: Work, counterparts: Counterparts, *, with_balance: bool) -> list[LikeStops]:
    outcomes = pd.DataFrame({measure.id: work.sample.outcome(measure) for measure in work.sample.choices})
    return [
        counterparts.compare(outcomes, name, min_count=work.min_count, with_balance=with_balance) for name in outcomes
    ]


def _compared(work: Work, result: LikeStops) -> dict[str, dict[str, str]]:
    """The keys of each group that had enough stops to try."""
    levels = (level for level in work.groups.levels if not np.isnan(result.gaps[level].covered))
    return {level: {"measure": result.outcome, **work.groups.by(level)} for level in levels}


def _rounding(work: Work, result: LikeStops, level: str) -> Rounding:
    """A gap and its interval could give away the counts of the raw rates."""
    return Rounding.unless_shown(*work.rate_cells(result.outcome, level))


def _add_gaps(work: Work, result: LikeStops, step: str) -> None:
    id, more = (BEFORE_ACCOUNT, {}) if step == BEFORE_ACCOUNT else ("adjusted_difference", {"adjusted_for": step})
    for level, by in _compared(work, result).items():
        work.results.add(id, by | more, result.gaps[level].gap, rounding=_rounding(work, result, level))


def _add_raw_as_before_account(work: Work, results: Sequence[LikeStops]) -> None:
    """For records in which the account is all that there is to adjust for."""
    for result in results:
        for level, by in _compared(work, result).items():
            raw = work.results.get("difference", **by).interval
            work.results.add(BEFORE_ACCOUNT, by, raw, rounding=_rounding(work, result, level))


def _add_tests(work: Work, result: LikeStops) -> None:
    for level, by in _compared(work, result).items():
        gap, rounding = result.gaps[level], Rounding.beyond(0.01, _stops_of(work, level))
        work.results.add("adjusted_overlap", by, round(gap.covered, 2), rounding=rounding)
        rate = work.results.get(result.outcome, **work.groups.by(level))
        work.test_gap("adjusted_difference", by, gap.gap, degrees=gap.degrees, rate=rate)


def _add_explained(work: Work, rungs: list[str], by_step: Mapping[str, list[LikeStops]]) -> None:
    """Place and the officer are each set against the rung below, and the account against everything else."""
    below = dict(zip(rungs, ["raw", *rungs], strict=False))
    pairs: dict[str, tuple[str, str]] = {rung: (below[rung], rung) for rung in ("where", "officer") if rung in rungs}
    if work.notes[NAME]:
        pairs[ACCOUNT] = BEFORE_ACCOUNT if BEFORE_ACCOUNT in by_step else "raw", rungs[-1]
    for name, (without, including) in pairs.items():
        for number, result in enumerate(by_step[including]):
            for level, by in _compared(work, result).items():
                if without == "raw":
                    before = work.results.get("difference", **by).interval
                else:
                    before = by_step[without][number].gaps[level].gap
                fall, rounding = before.value - result.gaps[level].gap.value, _rounding(work, result, level)
                work.results.add("explained_difference", by | {"adjusted_for": name}, fall, rounding=rounding)


def _add_balance(work: Work, results: Sequence[LikeStops]) -> None:
    """It is the same for every outcome."""
    for level in work.groups.levels:
        balance = next((result.balance[level] for result in results if level in result.balance), None)
        if balance is None:
            continue
        balance = balance.drop(_naming_officers(work.sample, balance.index))
        fewer = min(_stops_of(work, side) for side in (level, work.groups.reference))
        rounding = Rounding.beyond(0.01, fewer, range_of_one=_DEVIATIONS_A_STOP)
        for term, row in balance.loc[balance.abs().max(axis=1).round(6).nlargest(_BALANCE_TERMS).index].iterrows():
            for weighting in ("before", "after"):
                by = {**work.groups.by(level), "term": term.lstrip(), "weighting": weighting}
                work.results.add("imbalance", by, round(row[weighting], 2), rounding=rounding)


def _naming_officers(sample: Sample, terms: pd.Index) -> list[str]:
    """The terms of the officer, and those of a user's covariate, such as the partner, that hold an officer's id."""
    if not sample.has("officer"):
        return []
    officers = {str(name).casefold() for name in sample.stops["officer"].cat.categories}
    parts = {term: term.lstrip().partition(" = ") for term in terms}
    controls = ("officer", *sample.circumstances)
    return [term for term, (control, _, level) in parts.items() if control in controls and level.casefold() in officers]


def _stops_of(work: Work, level: str) -> int:
    return len(work.sample.everyone.only(**work.groups.by(level)))


def _folds(sample: Sample) -> np.ndarray:
    """People stopped together share a day, and so a fold."""
    if sample.has("date") and sample.stops["date"].nunique() >= 3 * FOLDS:
        return sample.stops["date"].to_numpy().astype("datetime64[D]").astype(np.intp) % FOLDS
    return np.arange(len(sample.stops)) % FOLDS

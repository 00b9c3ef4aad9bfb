"""Groups' search rates, compared among stops of equal risk."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from core.arrays import Bools, Floats, Ints
from core.disparity.adjusted_fit import (
    MIN_GROUP_SEARCHES,
    AdjustedFit,
    Decisions,
    GivenRisk,
    has_enough_searches,
    resampled_units,
    times_drawn,
)
from core.disparity.risk_adjusted import delta, parallel_lines, spline_disparities
from core.disparity.sensitivity.bands import ends_in_draw, stratified_bands
from core.disparity.sensitivity.bounds import Bounds
from core.errors import InputError
from core.estimators import columns
from core.estimators.result import Result, interval_chart
from core.report.charts import Axis, Chart
from core.risk.evaluation import MIN_TRAINING_HITS
from core.run.seeds import child_seed
from core.uncertainty import Interval

MIN_DRAWS = 40
_SHARES_OF_MEAN_RISK = (0, 0.025, 0.05, 0.1, 0.15, 0.2)


@dataclass(frozen=True)
class Disparity:
    """One group less the reference: with risk as a `line`, with risk as a `spline`, and by the measure `delta`."""

    line: Interval
    spline: Interval
    delta: Interval


@dataclass(frozen=True, eq=False, repr=False)
class RiskAdjustedRegression[Level: Hashable](Result):
    """The `fit` numbers the `groups` from 0, the reference. Its rows have this `index`, and are resampled as `units`.

    Those of the `compared` groups that are not in the regression have no estimate. `classical` intervals are those
    of least squares, which take the risks as true. `dropped` counts the rows that were left out.
    """

    fit: AdjustedFit
    groups: Sequence[Level]
    compared: Sequence[Level]
    index: pd.Index
    units: Ints
    times: NDArray[np.uint8]
    classical: bool = False
    dropped: int = 0

    @property
    def risk(self) -> pd.Series:
        """Of each row in the regression."""
        return pd.Series(self.fit.risk, self.index, name="risk")

    @property
    def slope(self) -> Interval:
        """The rise in the search rate for each point of risk."""
        return self._intervals[0]

    @property
    def valid(self) -> bool:
        """Whether searches clearly rise with risk. If not, risk is no yardstick for them."""
        return bool(self.slope.low > 0)

    def disparity(self, group: Level) -> Disparity:
        return self._disparity_in(self._intervals, group)

    def line_among(self, rows: Bools | None = None) -> tuple[Interval, dict[Level, Interval]]:
        """Only the slope and each group's linear disparity, from these rows or from all, with the same risks."""
        decisions, kept = self.fit.decisions, np.ones(len(self.units), bool) if rows is None else rows
        if self.classical:
            intervals = decisions.classical(self.fit.risk, kept)
        else:
            intervals = self.fit.intervals(
                lambda risk, weights: decisions.linear(risk, weights * kept), self.times, self.units
            )
        return intervals[0], {group: intervals[number] for group, number in self._numbers.items()}

    def disparities_among(self, rows: Bools) -> dict[Level, Disparity]:
        """From these rows alone, with the same risks. The intervals are the bootstrap's."""
        intervals = self.fit.intervals(partial(self._statistic, rows), self.times, self.units)
        return {group: self._disparity_in(intervals, group) for group in self.compared}

    def bounds(self, epsilons: ArrayLike | None = None) -> Bounds:
        """How far each linear disparity could move if the true risks were off by each of `epsilons`, on average.

        By default they run from 0 to a fifth of the mean risk. The bounds hold the sample fixed.
        """
        risk, decisions = self.fit.risk, self.fit.decisions
        errors = risk.mean() * np.array(_SHARES_OF_MEAN_RISK) if epsilons is None else _checked_epsilons(epsilons)
        return Bounds.of(
            decisions.group,
            decisions.searched,
            risk,
            labels=self.groups,
            reference=self.groups[0],
            compared=list(self._numbers),
            epsilons=errors,
        )

    def bands(self, rising_epsilons: Floats, *, seed: int) -> dict[Level, tuple[list[Interval], list[Interval]]]:
        """The sampling error of each group's low bounds and of its high ones. Only `classical` bands use the seed."""
        decisions, numbers = self.fit.decisions, list(self._numbers.values())
        statistic = partial(ends_in_draw, decisions.group, decisions.searched, numbers, rising_epsilons)
        if self.classical:
            strata = 2 * decisions.group + decisions.searched
            bands = stratified_bands(partial(statistic, self.fit.risk), strata, seed, len(self.times))
        else:
            bands = self.fit.intervals(statistic, self.times, self.units)
        size = len(rising_epsilons)
        ends = [bands[start : start + size] for start in range(0, len(bands), size)]
        return dict(zip(self._numbers, zip(ends[::2], ends[1::2], strict=True), strict=True))

    def to_frame(self) -> pd.DataFrame:
        """`group, value, low, high, n, valid`: the linear disparity, and the group's stops in the regression."""
        stops = dict(zip(self.groups, np.bincount(self.fit.decisions.group).tolist(), strict=True))
        rows = []
        for group in self.compared:
            line = self.disparity(group).line
            rows.append((group, line.value, line.low, line.high, stops.get(group, 0), self.valid))
        return pd.DataFrame(rows, columns=["group", "value", "low", "high", "n", "valid"])

    def chart(self) -> Chart:
        title = "Searches at equal risk"
        if not self.valid:
            title = f"Not valid: searches {'fall' if self.slope.high < 0 else 'do not clearly rise'} with risk"
        return interval_chart(title, self.to_frame(), Axis(f"Search rate less that of {self.groups[0]}"))

    @cached_property
    def _numbers(self) -> dict[Level, int]:
        return {group: self.groups.index(group) for group in self.compared if group in self.groups}

    @cached_property
    def _intervals(self) -> list[Interval]:
        decisions, statistic = self.fit.decisions, partial(self._statistic, slice(None))
        if not self.classical:
            return self.fit.intervals(statistic, self.times, self.units)
        rows = len(self.units)
        without_intervals = statistic(self.fit.risk, np.ones(rows))[decisions.groups :]
        return [*decisions.classical(self.fit.risk, np.ones(rows, bool)), *map(Interval, without_intervals)]

    def _statistic(self, rows: Bools | slice, risk: Floats, weights: Floats) -> Floats:
        """The slope, then each other group's line, then their splines, then their deltas."""
        decisions = self.fit.decisions
        arguments = (decisions.group[rows], decisions.searched[rows], risk[rows], weights[rows], decisions.groups)
        intercepts, slope = parallel_lines(*arguments)
        return np.r_[slope, intercepts[1:] - intercepts[0], spline_disparities(*arguments), delta(*arguments)]

    def _disparity_in(self, intervals: list[Interval], group: Level) -> Disparity:
        if group not in self._numbers:
            return Disparity(Interval(), Interval(), Interval())
        return Disparity(*intervals[self._numbers[group] :: len(self.groups) - 1])


def risk_adjusted_regression(
    frame: pd.DataFrame,
    *,
    group: str,
    reference: Hashable,
    searched: str,
    found: str | None = None,
    covariates: str | Sequence[str] | None = None,
    risk: str | None = None,
    cluster: str | None = None,
    draws: int = 200,
    seed: int = 0,
) -> RiskAdjustedRegression:
    """Each group's search rate less the reference's, among stops with the same chance that a search finds something.

    The estimate is the group's coefficient in the least-squares regression (Jung, Corbett-Davies, Gaebler, Shroff
    and Goel)

        searched = intercept[group] + slope * risk + error

    Give either `found` and `covariates`, or `risk`. With the first, a random forest learns risk from the searches,
    scores each stop by trees that never saw it, and is calibrated to each group's finds. The intervals then count the
    error in the risks too. A ready `risk` is taken as true, so its intervals do not.

    Parameters
    ----------
    frame : a row for each stop, searched or not.
    group, reference : the column of groups, and the one that the others are compared with.
    searched : whether there was a search.
    found : whether it found something. It is read only where there was a search.
    covariates : what was known before the decision. Text is read as categories, and numbers as quantities.
    risk : each stop's chance of a find, from 0 to 1.
    cluster : stops that may be alike, such as one officer's. It counts where there are 15 or more clusters.
    draws, seed : of the bootstrap. The seed is the forest's too.

    A row that lacks its group, its search or its ready risk is left out, and counted in `dropped`. So are the rows of a
    group with under 10 searches, or as few stops without one, whose estimate is NaN. A search with no recorded
    outcome stays in the regression, but teaches the forest nothing. A missing covariate is a value of its own.

    Rely on the result only if it is `valid`. If officers act on more than the covariates hold, the rest can pass for
    a disparity. `bounds()` says how far such errors in risk could move it.

    >>> from core.simulate import Department
    >>> stops = Department(stops=4000, disparity=0.15).people()
    >>> result = risk_adjusted_regression(stops, group="race", reference="white", searched="searched", risk="true_risk")
    >>> black = result.to_frame().set_index("group").loc["black"]
    >>> bool(black["low"] < 0.15 < black["high"]), result.valid
    (True, True)
    >>> list(result.bounds([0.01]).to_frame())
    ['group', 'epsilon', 'estimate', 'low', 'high']
    """
    if (found is None) != (covariates is None) or (found is None) == (risk is None):
        raise InputError("Give either found and covariates, to learn each stop's risk, or a ready column of risk.")
    if draws < MIN_DRAWS:
        raise InputError(f"draws: a 95% interval needs at least {MIN_DRAWS}, not {draws}.")
    labels, comparison = columns.groups(frame, group, reference)
    reference = comparison.reference
    is_searched, search_is_known = columns.yes_or_no(frame, searched)
    usable = labels.notna().to_numpy() & search_is_known
    is_found, outcome_is_known = is_searched, is_searched
    if found is not None:
        is_found, outcome_is_known = columns.yes_or_no(frame, found)
    if risk is not None:
        given = _chances(frame, risk)
        usable &= ~np.isnan(given)

    modelled = _groups_to_model(labels[usable], reference, is_searched[usable], outcome_is_known[usable])
    rows = np.flatnonzero(usable & labels.isin(modelled).to_numpy())
    numbers = pd.Index(modelled).get_indexer(labels.cat.categories)[labels.cat.codes.to_numpy()[rows]]
    decisions = Decisions(numbers, is_searched[rows], is_found[rows], (is_searched & outcome_is_known)[rows])
    if found is not None and covariates is not None:
        known_beforehand = columns.covariate_frame(frame, covariates, never=[group, searched, found])
        fit = _learn_risk(decisions, known_beforehand.take(rows), found=found, seed=child_seed(seed, "model"))
    else:
        fit = AdjustedFit(decisions, GivenRisk(given[rows]), calibration=None)
    if not fit.tells_stops_apart:
        raise InputError(f"{risk or 'covariates'}: risk does not vary within any group, so it cannot be adjusted for.")

    clusters = columns.cluster_codes(frame, cluster)
    units = resampled_units(None if clusters is None else clusters[rows], np.arange(len(rows)))
    return RiskAdjustedRegression(
        fit=fit,
        groups=modelled,
        compared=comparison.levels,
        index=frame.index[rows],
        units=units,
        times=times_drawn(units, draws=draws, seed=child_seed(seed, "draws")),
        dropped=len(frame) - len(rows),
    )


def _groups_to_model(labels: pd.Series, reference: Hashable, searched: Bools, known: Bools) -> list[Hashable]:
    """The reference comes first."""
    levels = labels.cat.categories
    enough = levels[has_enough_searches(labels.cat.codes.to_numpy(), searched, known, groups=len(levels))].tolist()
    if reference not in enough or len(enough) < 2:
        raise InputError(
            f"{labels.name}: the reference and one other group each need {MIN_GROUP_SEARCHES} searches, and as many "
            "stops without one. Pool some groups, or give more stops."
        )
    return [reference, *(level for level in enough if level != reference)]


def _learn_risk(decisions: Decisions, covariates: pd.DataFrame, *, found: str, seed: int) -> AdjustedFit:
    from core.risk.cross_fitted import CrossFittedForest, has_enough_outcomes, varying  # scikit-learn is slow to import

    if not has_enough_outcomes(decisions.found, decisions.known):
        raise InputError(
            f"{found}: learning risk needs {MIN_TRAINING_HITS} searches that found something, and as many that did "
            "not. Give more stops, or a ready column of risk."
        )
    if not (names := varying(covariates, decisions.known)):
        raise InputError("covariates: none varies among the searches. Name some that do.")
    forest = CrossFittedForest(covariates[names], decisions.found, decisions.known, np.arange(len(covariates)), seed)
    return AdjustedFit(decisions, forest, calibration=decisions.group)


def _chances(frame: pd.DataFrame, name: str) -> Floats:
    values = columns.numbers(frame, name)
    if len(outside := values[(values < 0) | (values > 1)]):
        raise InputError(f"{name} must be a chance from 0 to 1, but it holds {outside[0]:g}. Rescale it.")
    return values


def _checked_epsilons(epsilons: ArrayLike) -> Floats:
    errors = np.atleast_1d(np.asarray(epsilons, dtype=float))
    if not len(errors) or not (errors >= 0).all():
        raise InputError("epsilons: give one or more mean errors in risk, each 0 or more, such as [0.01, 0.02].")
    return errors

"""Gaps between groups among stops that are alike in what was recorded."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from math import nan

import numpy as np
import pandas as pd
from scipy.special import expit

from core.analysis.comparison import Comparison
from core.arrays import Bools, Ints
from core.disparity.matching import covariate_to_match, matched_within, without_small_levels
from core.disparity.similarly_situated import (
    MIN_REFERENCE_HITS,
    WEIGHTING_PRIOR_VARIANCE,
    Reweighting,
    WeightedGap,
    overlap_holds,
)
from core.estimators import columns
from core.estimators.result import Result, interval_chart
from core.report.charts import Axis, Chart
from core.risk.flexible_logit import FlexibleLogit
from core.uncertainty import Interval, degrees_of_freedom

FOLDS = 10
_PRIOR_VARIANCE = 4.0
TOO_FEW, TOO_UNLIKE = "too few with or without the outcome", "too few like stops"


@dataclass(frozen=True)
class LikeStopsGap:
    """`n` of the group's stops, a share `covered`, have counterparts. `why_not` is empty if there is a gap.

    `imbalance` is the largest standardised difference between the two groups that weighting left.
    """

    gap: Interval = field(default_factory=Interval)
    n: int = 0
    degrees: float = nan
    covered: float = nan
    effective_reference_stops: float = nan
    imbalance: float = nan
    why_not: str = TOO_FEW

    @property
    def p_value(self) -> float:
        return nan if self.why_not else self.gap.p_value_with(self.degrees)


@dataclass(frozen=True, repr=False)
class LikeStops(Result):
    """`balance` has, for each group, every covariate's standardised difference `before` and `after` weighting."""

    outcome: str
    comparison: Comparison
    gaps: Mapping[Hashable, LikeStopsGap]
    balance: Mapping[Hashable, pd.DataFrame]

    def to_frame(self) -> pd.DataFrame:
        rows = [(level, *astuple(gap.gap), gap.n) for level, gap in self.gaps.items()]
        return pd.DataFrame(rows, columns=["group", "value", "low", "high", "n"])

    def diagnostics(self) -> pd.DataFrame:
        """For each group, how well the reference's stops could stand in for its own, or why they could not."""
        names = ["p_value", "covered", "effective_reference_stops", "imbalance", "why_not"]
        rows = [(level, *(getattr(gap, name) for name in names)) for level, gap in self.gaps.items()]
        return pd.DataFrame(rows, columns=["group", *names])

    def chart(self) -> Chart:
        axis = Axis(f"Rate less the rate in like stops where {self.comparison.column} is {self.comparison.reference}")
        return interval_chart(f"Gap in {self.outcome} among like stops", self.to_frame(), axis)


def like_stops(
    frame: pd.DataFrame,
    *,
    outcome: str,
    group: str,
    reference: Hashable,
    covariates: Sequence[str],
    cluster: str | None = None,
    levels: Iterable[Hashable] | None = None,
    together: str | None = None,
    seed: int = 0,
) -> LikeStops:
    """Each group's rate, less the rate that the reference group has in stops like the group's.

        value = group's mean of (y - m(x)) - reference's mean of (y - m(x)), weighted by e(x) / (1 - e(x))

    y is the outcome, m(x) is its chance in a reference stop with the covariates x, and e(x) is the chance that such a
    stop is of the group. Both are logits that also learn curves and the interactions of any two covariates, and the
    estimate is consistent if either is right. Where the groups are stopped in circumstances too unlike, the value is
    NaN, and `.diagnostics()` says so.

    Parameters
    ----------
    frame : a row for each person stopped. One that lacks its outcome or its group is not counted.
    outcome : the column of yes and no, True and False, or 1 and 0.
    group, reference : the column of groups, and the value in it that the others are compared with.
    covariates : the columns to adjust for. Text and categories, such as the officer, get a term for each value.
        Numbers count as amounts, so make a numbered district a category, and give coordinates as two numbers. A
        missing value gets a term of its own. Where one covariate has many values with few rows each, as officers may,
        stops are compared only within each value.
    cluster : a column, such as the officer, whose rows may be alike. It needs 15 values to have any effect.
    levels : the groups to compare. By default, all.
    together : a column, such as the day, whose rows are left out together when their own chances are predicted.
    seed : of the random tenths that are left out otherwise.

    Examples
    --------
    Night stops are searched four times as often, and are mostly of group a. That is the whole raw gap, of 0.18.

    >>> day = [("a", "day", n < 20) for n in range(200)] + [("b", "day", n < 80) for n in range(800)]
    >>> night = [("a", "night", n < 320) for n in range(800)] + [("b", "night", n < 80) for n in range(200)]
    >>> stops = pd.DataFrame(day + night, columns=["group", "shift", "searched"])
    >>> gaps = like_stops(stops, outcome="searched", group="group", reference="b", covariates=["shift"])
    >>> gaps.to_frame()[["group", "low", "high", "n"]].round(2)
      group   low  high     n
    0     a -0.06  0.06  1000
    """
    columns.refuse_as_covariates(covariates, [outcome])
    counterparts = Counterparts(
        frame,
        group=group,
        reference=reference,
        covariates=covariates,
        cluster=cluster,
        levels=levels,
        together=together,
        seed=seed,
    )
    return counterparts.compare(frame, outcome)


class Counterparts:
    """The part of `like_stops` that needs no outcome: the weights, which any number of outcomes can then share."""

    def __init__(
        self,
        frame: pd.DataFrame,
        *,
        group: str,
        reference: Hashable,
        covariates: Sequence[str],
        cluster: str | None = None,
        levels: Iterable[Hashable] | None = None,
        together: str | None = None,
        seed: int = 0,
        max_rows: int | None = None,
    ) -> None:
        self._groups, self._comparison = columns.groups(frame, group, reference, levels)
        x = columns.covariate_frame(frame, covariates, never=[group], max_levels=columns.MAX_OFFICERS)
        clusters, self._folds = columns.cluster_codes(frame, cluster), _folds(frame, together, seed)
        self._clusters = np.zeros(len(frame), np.intp) if clusters is None else clusters
        self._of_groups, self._strata = FlexibleLogit(x, max_rows=max_rows), None
        if (matched := covariate_to_match(x)) is not None:
            self._strata = x[matched].cat.codes.to_numpy(np.intp) + 1
            x[matched] = without_small_levels(x[matched])
        x[group] = self._groups.array
        self._of_outcomes = FlexibleLogit(x, supposing={group: self._comparison.reference}, max_rows=max_rows)
        self._weightings: dict[Hashable, Reweighting] = {}

    def compare(
        self, frame: pd.DataFrame, outcome: str, *, min_count: int = MIN_REFERENCE_HITS, with_balance: bool = True
    ) -> LikeStops:
        """The `frame` has the same rows as the first. Each side needs `min_count` with the outcome, and without."""
        hits, known = columns.yes_or_no(frame, outcome)
        known = known & self._groups.notna().to_numpy()
        gaps, balance = dict.fromkeys(self._comparison.levels, LikeStopsGap()), {}

        def has_enough(level: Hashable) -> bool:
            return bool(np.bincount(hits[known & self._is(level)], minlength=2).min() >= min_count)

        if has_enough(self._comparison.reference) and (levels := list(filter(has_enough, gaps))):
            expected = expit(self._of_outcomes.held_out_log_odds(hits, _PRIOR_VARIANCE, self._folds, known))
            for level in levels:
                weighted = self._weighting(level).compare(hits, expected, known)
                gaps[level] = (
                    self._gap(weighted, self._is(level), known) if weighted else LikeStopsGap(why_not=TOO_UNLIKE)
                )
                if with_balance and weighted:
                    balance[level] = self._weighting(level).balance
        return LikeStops(outcome, self._comparison, gaps, balance)

    def _is(self, level: Hashable) -> Bools:
        return (self._groups == level).to_numpy()

    def _weighting(self, level: Hashable) -> Reweighting:
        if level not in self._weightings:
            in_group = self._is(level)
            both = in_group | self._is(self._comparison.reference)
            odds = np.exp(self._of_groups.held_out_log_odds(in_group, WEIGHTING_PRIOR_VARIANCE, self._folds, both))
            if self._strata is not None:
                odds = matched_within(self._strata, odds, in_group=in_group, in_reference=both & ~in_group)
            self._weightings[level] = Reweighting(
                self._of_groups.design, in_group=in_group, odds=odds, among=both, clusters=self._clusters
            )
        return self._weightings[level]

    def _gap(self, weighted: WeightedGap, in_group: Bools, known: Bools) -> LikeStopsGap:
        counterparts = weighted.comparable[in_group & known]
        overlap = float(counterparts.mean()), weighted.effective_reference_stops, weighted.imbalance
        if not overlap_holds(*overlap):
            return LikeStopsGap(Interval(), int(counterparts.sum()), nan, *overlap, why_not=TOO_UNLIKE)
        degrees = min(degrees_of_freedom(self._clusters[weighted.comparable & side]) for side in (in_group, ~in_group))
        return LikeStopsGap(weighted.gap, int(counterparts.sum()), degrees, *overlap, why_not="")


def _folds(frame: pd.DataFrame, together: str | None, seed: int) -> Ints:
    codes = columns.cluster_codes(frame, together)
    if codes is not None and np.count_nonzero(np.bincount(codes % FOLDS)) > 1:
        return codes % FOLDS
    return np.random.default_rng(seed).permutation(len(frame)) % FOLDS

"""What the reference group's hit rate would be in another group's circumstances.

Rows not `in_group` are the reference. `days` numbers each row's day; people stopped together share an outcome.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from core.arrays import Bools, Floats, Ints
from core.risk.encoding import Encoding
from core.risk.held_out import Design
from core.risk.models import PRIOR_VARIANCE
from core.risk.signed_logit import ridge_logits_without_each
from core.uncertainty import Interval, jackknife_margin, means_without_each, sampling_units, wilson

MIN_REFERENCE_HITS = 10
MAX_WEIGHT_SHARE = 0.02
MIN_COVERED = 0.5
MIN_EFFECTIVE_STOPS = 50
MAX_IMBALANCE = 0.25
# Shrinking hard would leave the groups unlike in whatever was shrunk, and the regression has no second model
# to correct that.
WEIGHTING_PRIOR_VARIANCE, _REGRESSION_PRIOR_VARIANCE = 1.0, 16.0


@dataclass(frozen=True)
class AdjustedGap:
    """`gap` is the group's own rate less the `reference_rate` in like stops."""

    reference_rate: Interval
    gap: Interval


@dataclass(frozen=True)
class WeightedGap(AdjustedGap):
    """Among the `comparable` rows. `imbalance` is the largest standardised difference that weighting left."""

    comparable: Bools
    effective_reference_stops: float
    imbalance: float


def overlap_holds(covered: float, effective_reference_stops: float, imbalance: float) -> bool:
    return covered >= MIN_COVERED and effective_reference_stops >= MIN_EFFECTIVE_STOPS and imbalance <= MAX_IMBALANCE


class Reweighting:
    """The reference rows, weighted to resemble the group's, for any number of outcomes.

    rate = mean over the group of m(x) + sum over the reference of w(x) (y - m(x)) / sum w(x)

    m is the reference group's chance of a hit, and w is the `odds` that a stop like x is of the group. Neither has seen
    the stop's own day. The rate is consistent if either is right. The `design` has the covariates of all rows, of
    which only those `among` count. A stop is comparable unless a reference stop like it would carry over 2% of all
    the weight.
    """

    def __init__(self, design: Design, *, in_group: Bools, odds: Floats, among: Bools, clusters: Ints | None) -> None:
        self._x, self._in_group, self._odds, self._among, self._clusters = design, in_group, odds, among, clusters
        self._comparable = among & (odds <= MAX_WEIGHT_SHARE * in_group.sum())
        self._imbalances: dict[bytes, float] = {}

    def compare(self, hits: Bools, expected: Floats, known: Bools | bool = True) -> WeightedGap | None:
        """Among the rows whose outcome is `known`, where m is `expected`. None if a side has no comparable row."""
        in_group, clusters, comparable = self._in_group, self._clusters, self._comparable & known
        if np.bincount(in_group[comparable], minlength=2).min() == 0:
            return None
        own, matched = self._weights(comparable)
        units = sampling_units(None if clusters is None else clusters[comparable], int(comparable.sum()))

        def with_interval(modelled: Floats) -> Interval:
            terms = [(modelled, own), (hits - expected, matched)]
            without = np.sum([means_without_each(v[comparable], w[comparable], units) for v, w in terms], axis=0)
            return Interval.around(float(own @ modelled + matched @ (hits - expected)), jackknife_margin(without))

        def by_wilson(rate: float, weights: Floats) -> Interval:
            """The jackknife is too narrow when, by chance, few of the heavily weighted rows are hits."""
            mean = float(weights @ expected)
            return wilson(
                float(np.clip(rate, 0, 1)), mean * (1 - mean) / float(weights**2 @ (expected * (1 - expected)))
            )

        rate = with_interval(expected)
        by_counts = by_wilson(rate.value, matched)
        shortfall = with_interval(expected - hits).spanning(by_counts.less(by_wilson(float(own @ hits), own)))
        return WeightedGap(
            reference_rate=rate.spanning(by_counts).clipped(),
            gap=-shortfall.clipped(-1),
            comparable=comparable,
            effective_reference_stops=float(1 / (matched**2).sum()),
            imbalance=self._imbalance(comparable),
        )

    @cached_property
    def balance(self) -> pd.DataFrame:
        """Each term's standardised difference between the group and the reference, `before` and `after` weighting."""
        plain = (side / side.sum() for side in (self._in_group, self._among & ~self._in_group))
        differences = {
            "before": self._differences(*plain),
            "after": self._differences(*self._weights(self._comparable)),
        }
        return pd.DataFrame(differences, self._x.encoding.terms)

    def _imbalance(self, comparable: Bools) -> float:
        """Outcomes that are known for the same rows share it."""
        if (key := np.packbits(comparable).tobytes()) not in self._imbalances:
            self._imbalances[key] = float(np.abs(self._differences(*self._weights(comparable))).max())
        return self._imbalances[key]

    def _weights(self, comparable: Bools) -> tuple[Floats, Floats]:
        own, matched = comparable & self._in_group, self._odds * (comparable & ~self._in_group)
        return own / own.sum(), matched / matched.sum()

    def _differences(self, own: Floats, matched: Floats) -> Floats:
        means = np.array([self._x.weighted_sums(own), self._x.weighted_sums(matched)])
        variance = (self._x.weighted_sums(own + matched, 2) - (means**2).sum(axis=0)) / 2
        return (means[0] - means[1]) / np.sqrt(variance.clip(1e-12))


def doubly_robust(
    covariates: pd.DataFrame, hits: Bools, in_group: Bools, days: Ints, clusters: Ints | None = None
) -> WeightedGap | None:
    """`Reweighting` for one outcome, with both models as ridge logits."""
    if not _enough(hits, in_group):
        return None
    design, everyone = Design(covariates), np.ones(len(hits), bool)
    odds = np.exp(design.held_out_log_odds(in_group, WEIGHTING_PRIOR_VARIANCE, days))
    expected = expit(design.held_out_log_odds(hits, PRIOR_VARIANCE, days, ~in_group))
    return Reweighting(design, in_group=in_group, odds=odds, among=everyone, clusters=clusters).compare(hits, expected)


def by_regression(
    covariates: pd.DataFrame, hits: Bools, in_group: Bools, days: Ints, clusters: Ints | None = None
) -> AdjustedGap | None:
    """One logit for both groups, in which the group has one unpenalised term that the rate then leaves out.

    It is more precise than `doubly_robust`, but assumes one odds ratio in all circumstances.
    """
    if not _enough(hits, in_group) or not _enough(hits, ~in_group):
        return None
    x = sparse.hstack([Encoding.learn(covariates).indicators(covariates), in_group[:, None].astype(float)], "csr")
    units = sampling_units(clusters, len(hits))
    units = np.unique(days, return_inverse=True)[1] if units.max() + 1 == len(hits) else units
    variances = np.r_[np.full(x.shape[1] - 1, _REGRESSION_PRIOR_VARIANCE), np.inf]
    whole, without = ridge_logits_without_each(x, hits, variances, units, int(units.max()))
    rows, unit = x[in_group], units[in_group]

    def rates(b: Floats, left_out: int) -> tuple[float, float]:
        own = (b[0] + rows @ b[1:])[unit != left_out]
        return (rate := expit(own - b[-1]).mean()), expit(own).mean() - rate

    replicates = np.array([rates(b, number) for number, b in enumerate(without) if (unit != number).any()])
    rate, gap = map(Interval.around, rates(whole, -1), map(jackknife_margin, replicates.T), strict=True)
    return AdjustedGap(rate.clipped(), gap.clipped(-1))


def _enough(hits: Bools, in_group: Bools) -> bool:
    return bool(min(hits[~in_group].sum(), (~hits[~in_group]).sum(), in_group.sum()) >= MIN_REFERENCE_HITS)

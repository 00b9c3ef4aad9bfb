"""What the reference group's hit rate would be in another group's circumstances.

Rows not `in_group` are the reference. `days` numbers each row's day; people stopped together share an outcome.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from core.arrays import Bools, Floats, Ints
from core.risk.encoding import Encoding
from core.risk.models import PRIOR_VARIANCE
from core.risk.signed_logit import ridge_logits_without_each
from core.uncertainty import Interval, jackknife_margin, means_without_each, sampling_units

MIN_REFERENCE_HITS = 10
MAX_WEIGHT_SHARE = 0.02
MIN_COVERED = 0.5
MIN_EFFECTIVE_STOPS = 50
MAX_IMBALANCE = 0.25
# Shrinking hard would leave the groups unlike in whatever was shrunk, and the regression has no second model
# to correct that.
_WEIGHTING_PRIOR_VARIANCE, _REGRESSION_PRIOR_VARIANCE = 1.0, 16.0


@dataclass(frozen=True)
class Comparison:
    """`gap` is the reference rate less the group's own."""

    reference_rate: Interval
    gap: Interval


@dataclass(frozen=True)
class WeightedComparison(Comparison):
    """Among the `comparable` rows. `imbalance` is the largest standardised difference that weighting left."""

    comparable: Bools
    effective_reference_stops: float
    imbalance: float


def overlap_holds(covered: float, effective_reference_stops: float, imbalance: float) -> bool:
    return covered >= MIN_COVERED and effective_reference_stops >= MIN_EFFECTIVE_STOPS and imbalance <= MAX_IMBALANCE


def doubly_robust(
    covariates: pd.DataFrame, hits: Bools, in_group: Bools, days: Ints, clusters: Ints | None = None
) -> WeightedComparison | None:
    """rate = mean over the group of m(x) + sum over the reference of w(x) (y - m(x)) / sum w(x)

    m is the reference group's chance of a hit and w = e / (1 - e), where e is the chance that a stop like x is
    of the group. Both are ridge logits fitted without the stop's day. The rate is consistent if either is right.
    A stop is comparable unless a reference stop like it would carry over 2% of all the weight.
    Gives None where either side is too small to model.
    """
    reference = ~in_group
    if not _enough(hits, in_group):
        return None
    x = Encoding.learn(covariates).indicators(covariates)
    _, outcome = ridge_logits_without_each(x[reference], hits[reference], PRIOR_VARIANCE, days[reference], days.max())
    _, membership = ridge_logits_without_each(x, in_group, _WEIGHTING_PRIOR_VARIANCE, days, days.max())
    expected, odds = expit(_own_log_odds(x, outcome, days)), np.exp(_own_log_odds(x, membership, days))
    comparable = odds <= MAX_WEIGHT_SHARE * in_group.sum()
    if not (comparable & in_group).any() or not (comparable & reference).any():
        return None
    own = (comparable & in_group) / (comparable & in_group).sum()
    matched = odds * (comparable & reference) / odds[comparable & reference].sum()

    units = sampling_units(None if clusters is None else clusters[comparable], int(comparable.sum()))

    def with_interval(modelled: Floats) -> Interval:
        terms = [(modelled, own), (hits - expected, matched)]
        without = sum(means_without_each(values[comparable], weights[comparable], units) for values, weights in terms)
        return Interval.around(sum(weights @ values for values, weights in terms), jackknife_margin(without))

    return WeightedComparison(
        reference_rate=with_interval(expected).clipped(),
        gap=with_interval(expected - hits).clipped(-1),
        comparable=comparable,
        effective_reference_stops=float(1 / (matched**2).sum()),
        imbalance=_largest_imbalance(x, own, matched),
    )


def by_regression(
    covariates: pd.DataFrame, hits: Bools, in_group: Bools, days: Ints, clusters: Ints | None = None
) -> Comparison | None:
    """One logit for both groups, in which the group has one unpenalised term that the rate then leaves out.

    It is more precise than `doubly_robust`, but assumes one odds ratio in all circumstances.
    """
    if not _enough(hits, in_group) or not _enough(hits, ~in_group):
        return None
    x = sparse.hstack([Encoding.learn(covariates).indicators(covariates), in_group[:, None].astype(float)], "csr")
    units = sampling_units(clusters, len(hits))
    units = np.unique(days, return_inverse=True)[1] if units.max() + 1 == len(hits) else units
    variances = np.r_[np.full(x.shape[1] - 1, _REGRESSION_PRIOR_VARIANCE), np.inf]
    whole, without = ridge_logits_without_each(x, hits, variances, units, units.max())
    rows, unit = x[in_group], units[in_group]

    def rates(b: Floats, left_out: int) -> tuple[float, float]:
        own = (b[0] + rows @ b[1:])[unit != left_out]
        return expit(own - b[-1]).mean(), (expit(own - b[-1]) - expit(own)).mean()

    replicates = np.array([rates(b, number) for number, b in enumerate(without) if (unit != number).any()])
    rate, gap = map(Interval.around, rates(whole, -1), map(jackknife_margin, replicates.T))
    return Comparison(rate.clipped(), gap.clipped(-1))


def _enough(hits: Bools, in_group: Bools) -> bool:
    return bool(min(hits[~in_group].sum(), (~hits[~in_group]).sum(), in_group.sum()) >= MIN_REFERENCE_HITS)


def _own_log_odds(x: sparse.csr_array, coefficients: Floats, days: Ints) -> Floats:
    """Each row's log odds, by the row of `coefficients` for its day."""
    row = np.repeat(np.arange(len(days), dtype=np.int32), np.diff(x.indptr))
    return coefficients[days, 0] + np.bincount(row, x.data * coefficients[days[row], x.indices + 1], len(days))


def _largest_imbalance(x: sparse.csr_array, own: Floats, matched: Floats) -> float:
    means = np.array([x.T @ own, x.T @ matched])
    variance = (x.power(2).T @ (own + matched) - (means**2).sum(axis=0)) / 2
    return float(np.max(np.abs(means[0] - means[1]) / np.sqrt(variance.clip(1e-12))))

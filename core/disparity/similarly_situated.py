"""What the reference group's hit rate would be in another group's circumstances, estimated doubly robustly."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from core.arrays import Bools, Floats, Ints
from core.risk.encoding import Encoding
from core.risk.models import PRIOR_VARIANCE
from core.risk.signed_logit import fit_ridge_logit
from core.run.parallel import SERIAL, Workers
from core.uncertainty import Interval, jackknife_margin, means_without_each, sampling_units

MIN_REFERENCE_HITS = 10
MAX_WEIGHT_SHARE = 0.02
MIN_COVERED = 0.5
MIN_EFFECTIVE_STOPS = 50
MAX_IMBALANCE = 0.25


@dataclass(frozen=True)
class SimilarlySituated:
    """`gap` is the reference rate less the group's own, among the `comparable` rows.

    `imbalance` is the largest standardised difference in a covariate that weighting left.
    """

    reference_rate: Interval
    gap: Interval
    comparable: Bools
    effective_reference_stops: float
    imbalance: float


def overlap_holds(covered: float, effective_reference_stops: float, imbalance: float) -> bool:
    return covered >= MIN_COVERED and effective_reference_stops >= MIN_EFFECTIVE_STOPS and imbalance <= MAX_IMBALANCE


def similarly_situated(
    covariates: pd.DataFrame,
    hits: Bools,
    in_group: Bools,
    folds: Ints,
    clusters: Ints | None = None,
    workers: Workers = SERIAL,
) -> SimilarlySituated | None:
    """Rows not `in_group` are the reference. Gives None where either side is too small to model.

    rate = mean over the group of m(x) + sum over the reference of w(x) (y - m(x)) / sum w(x)

    m is the reference group's chance of a hit and w = e / (1 - e), where e is the chance that a stop like x is
    of the group. Both are ridge logits fitted on the other folds. The rate is consistent if either is right.
    A stop is comparable unless a reference stop like it would carry over 2% of all the weight.
    """
    reference = ~in_group
    for fold in np.unique(folds):
        known = hits[reference & (folds != fold)]
        if min(known.sum(), (~known).sum(), in_group[folds != fold].sum()) < MIN_REFERENCE_HITS:
            return None
    x = Encoding.learn(covariates).indicators(covariates)
    labels = np.unique(folds).tolist()
    fits = workers.map(partial(_fit_without, x, hits, in_group, folds), labels, "Comparing like stops", threads=True)
    expected, odds = np.empty((2, len(hits)))
    for fold, fit in zip(labels, fits, strict=True):
        expected[folds == fold], odds[folds == fold] = fit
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

    return SimilarlySituated(
        reference_rate=with_interval(expected).clipped(),
        gap=with_interval(expected - hits).clipped(-1),
        comparable=comparable,
        effective_reference_stops=float(1 / (matched**2).sum()),
        imbalance=_largest_imbalance(x, own, matched),
    )


def _fit_without(x: sparse.csr_array, hits: Bools, in_group: Bools, folds: Ints, fold: int) -> tuple[Floats, Floats]:
    rest, held_out = folds != fold, x[folds == fold]
    intercept, slopes = fit_ridge_logit(x[rest & ~in_group], hits[rest & ~in_group], PRIOR_VARIANCE)
    expected = expit(intercept + held_out @ slopes)
    # A looser prior, since shrinking the weights toward equality would leave the groups unlike.
    intercept, slopes = fit_ridge_logit(x[rest], in_group[rest], 1.0)
    return expected, np.exp(intercept + held_out @ slopes)


def _largest_imbalance(x: sparse.csr_array, own: Floats, matched: Floats) -> float:
    means = np.array([x.T @ own, x.T @ matched])
    variance = (x.power(2).T @ (own + matched) - (means**2).sum(axis=0)) / 2
    return float(np.max(np.abs(means[0] - means[1]) / np.sqrt(variance.clip(1e-12))))

"""The share of stops that lack reasonable suspicion, by prediction-powered inference."""

import numpy as np

from core.arrays import Bools, Floats
from core.ras.audit.sampling import StratifiedSample
from core.uncertainty import Interval, Z, t_quantile, wilson

MIN_CODED = 10
_UNSEEN_ERRORS, _MANY_ERRORS = 4, 20


def unlawful_share(sample: StratifiedSample, unlawful: Floats, among: Bools, risk: Floats | None = None) -> Interval:
    """Y + b (F - f), for the stops `among`. `unlawful` is for the sample, and NaN where the question does not apply.

    Y is the sample's weighted share. F is the mean predicted `risk` of all those stops and f the sample's, so that
    their difference says how the sample happens to be off. b, from 0 to 1, is what makes the variance least
    (Angelopoulos, Duchi and Zrnic's PPI++). However wrong the predictions are, F - f centres on 0. With few stops on
    either side, b is 0. The interval is Wilson's, at the size that would give this variance.
    """
    drawn = among[sample.rows]
    coded = drawn & ~np.isnan(unlawful)
    if coded.sum() < MIN_CODED:
        return Interval()
    share, pull = _mean_and_pull(np.nan_to_num(unlawful), coded, sample.weights)
    few = min(unlawful[coded].sum(), (1 - unlawful[coded]).sum()) < MIN_CODED
    weights, variance = sample.weights[coded], sample.covariance(pull, pull)
    if coded.sum() == among.sum():
        return Interval(share, share, share)
    if risk is not None and not few:
        predicted, other = _mean_and_pull(risk[sample.rows], drawn, sample.weights)
        if (spread := sample.covariance(other, other)) > 1e-15:
            trust = np.clip(sample.covariance(pull, other) / spread, 0, 1)
            share = float(np.clip(share + trust * (risk[among].mean() - predicted), 0, 1))
            left = sample.covariance(pull - trust * other, pull - trust * other)
            # A sample may happen to hold few of a good model's errors, so some unseen ones are allowed for.
            one_error = (weights * (weights - 1)).mean() / weights.sum() ** 2
            variance = min(variance, left + _UNSEEN_ERRORS * max(0, one_error - left / _MANY_ERRORS))
    plain = weights.sum() ** 2 / (weights**2).sum()
    size = (
        share * (1 - share) / variance * (Z / t_quantile(int(coded.sum()) - 2)) ** 2
        if variance > 1e-15 and 0 < share < 1
        else plain
    )
    return wilson(share, min(size, plain) if few else size)


def _mean_and_pull(values: Floats, counted: Bools, weights: Floats) -> tuple[float, Floats]:
    """A weighted mean, and the terms whose weighted total moves as it does."""
    mean = float(np.average(values[counted], weights=weights[counted]))
    return mean, counted * (values - mean) / weights[counted].sum()

"""How well predicted probabilities rank and match what happened."""

import numpy as np
from scipy.special import expit, logit

from core.arrays import Bools, Floats, Ints
from core.risk.signed_logit import fit_signed_logit
from core.uncertainty import Interval, Z, jackknife_margin, mean_interval, sampling_units

MIN_EVENTS = 10
MIN_TRAINING_HITS = 30
_EDGE = 1e-6


def auc(risk: Floats, hits: Bools, clusters: Ints | None = None) -> Interval:
    """P(a hit outranks a miss), ties counting half. The interval is from DeLong's placement values."""
    if not _enough(hits):
        return Interval()
    level = np.unique(risk, return_inverse=True)[1]
    hit_share, miss_share = (np.bincount(level, side) / side.sum() for side in (hits, ~hits))
    misses_below = (np.cumsum(miss_share) - miss_share / 2)[level]
    hits_above = (1 - np.cumsum(hit_share) + hit_share / 2)[level]
    area = misses_below[hits].mean()
    influence = np.where(hits, (misses_below - area) / hits.mean(), (hits_above - area) / (1 - hits.mean()))
    return (
        mean_interval(area + influence, clusters).spanning(_by_score(float(area), int(hits.sum()), len(hits))).clipped()
    )


def _by_score(area: float, hits: int, rows: int) -> Interval:
    """The areas that `area` lies within 1.96 of Hanley and McNeil's standard errors of, with both classes given their
    mean size, as Newcombe does. DeLong's interval is too narrow near 1 when one class is small.
    """
    true = np.linspace(0, 1, 20_001)
    shape = 1 + (rows / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    near = true[(true - area) ** 2 <= Z**2 * true * (1 - true) * shape / (hits * (rows - hits))]
    return Interval(area, near.min(initial=area), near.max(initial=area))


def log_loss(risk: Floats, hits: Bools, clusters: Ints | None = None) -> Interval:
    """The mean of -ln P(what happened), with probabilities kept a millionth away from 0."""
    return mean_interval(-np.log(np.where(hits, risk, 1 - risk).clip(_EDGE)), clusters).clipped(0, np.inf)


def calibration_slope(risk: Floats, hits: Bools, clusters: Ints | None = None) -> Interval:
    """b in logit P(hit) = a + b logit(risk). Under 1, the predictions are too extreme.

    The interval is a jackknife over clusters, each left out by one Newton step.
    """
    x = np.column_stack([np.ones(len(risk)), logit(risk.clip(_EDGE, 1 - _EDGE))])
    if not _enough(hits) or x[hits, 1].min() >= x[~hits, 1].max() or x[hits, 1].max() <= x[~hits, 1].min():
        return Interval()
    # Undamped Newton steps can run away when a few risks lie far from the rest.
    line = fit_signed_logit(x, hits, False, start=np.array([logit(hits.mean()), 0])).coefficients
    units, fitted = sampling_units(clusters, len(risk)), expit(x @ line)
    s0, s1 = (np.bincount(units, (hits - fitted) * column) for column in x.T)
    own = [np.bincount(units, fitted * (1 - fitted) * x[:, 1] ** power) for power in range(3)]
    h0, h1, h2 = (moment.sum() - moment for moment in own)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Interval.around(line[1], jackknife_margin((h0 * s1 - h1 * s0) / (h0 * h2 - h1**2)))


def percent_bins(risk: Floats, min_rows: int) -> tuple[Ints, list[str]]:
    """Bins of risk to the nearest percent, joined until each has `min_rows`. Gives each row's bin, and labels."""
    percent = np.rint(100 * risk).astype(np.intp)
    at_or_above = np.cumsum(np.bincount(percent)[::-1])[::-1]
    starts = [int(percent.min())]
    for start in range(starts[0] + 1, len(at_or_above)):
        if min(at_or_above[starts[-1]] - at_or_above[start], at_or_above[start]) >= min_rows:
            starts.append(start)
    ends = [start - 1 for start in starts[1:]] + [int(percent.max())]
    labels = [f"{a}%" if a == b else f"{a}% to {b}%" for a, b in zip(starts, ends, strict=True)]
    return np.searchsorted(starts, percent, "right") - 1, labels


def _enough(hits: Bools) -> bool:
    return bool(min(hits.sum(), (~hits).sum()) >= MIN_EVENTS)

"""The one rate with its interval, the one mean with its interval, and the one bootstrap.

Each takes `clusters`, a label for each row. Rows that share a label may be correlated in any way.
Where fewer than `MIN_CLUSTERS` labels occur, or none are given, rows count as independent.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from core.arrays import Floats, Ints

MIN_CLUSTERS = 15
Z = float(ndtri(0.975))


@dataclass(frozen=True)
class Interval:
    """A value and its 95% confidence interval. NaN stands for what cannot be estimated."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def around(cls, value: float, margin: float) -> "Interval":
        return cls(float(value), float(value - margin), float(value + margin))

    def clipped(self, low: float = 0.0, high: float = 1.0) -> "Interval":
        return Interval(*np.clip([self.value, self.low, self.high], low, high).tolist())

    def exp(self) -> "Interval":
        with np.errstate(over="ignore"):
            return Interval(*np.exp([self.value, self.low, self.high]).tolist())

    def widened(self, margin: float) -> "Interval":
        """Add the margin of an independent source of error, in quadrature (Zou and Donner's MOVER)."""
        below, above = math.hypot(self.value - self.low, margin), math.hypot(self.high - self.value, margin)
        return Interval(self.value, self.value - below, self.value + above)

    @property
    def detectable(self) -> float:
        """The true size that a test at this interval's precision finds four times in five."""
        return (self.high - self.low) / 2 * (1 + float(ndtri(0.8)) / Z)


def t_quantile(degrees: float) -> float:
    return float(stdtrit(degrees, 0.975))


def sampling_units(clusters: Ints | None, rows: int) -> Ints:
    """Number each row's independent unit from 0: its cluster if there are enough, else the row itself."""
    if clusters is not None and rows:
        present = np.bincount(clusters) > 0
        if present.sum() >= MIN_CLUSTERS:
            return (np.cumsum(present) - 1)[clusters]
    return np.arange(rows)


def jackknife_margin(leave_one_out: ArrayLike) -> float:
    """t(G-1) * sqrt((G-1)/G * sum (e_g - mean e)^2), where e_g is the estimate without group g."""
    estimates = np.asarray(leave_one_out, dtype=float)
    groups = len(estimates)
    return t_quantile(groups - 1) * math.sqrt((groups - 1) * estimates.var()) if groups > 1 else math.nan


def means_without_each(values: ArrayLike, weights: ArrayLike, units: Ints) -> Floats:
    """The weighted mean with each unit left out in turn. NaN where that unit has all the weight."""
    totals, sizes = np.bincount(units, np.multiply(values, weights)), np.bincount(units, weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        return (totals.sum() - totals) / (sizes.sum() - sizes)


def mean_interval(values: ArrayLike, clusters: Ints | None = None) -> Interval:
    """A mean with a delete-one-cluster jackknife interval, which allows for clusters of unequal size."""
    values = np.asarray(values, dtype=float)
    if len(values) < 2:
        return Interval(float(values[0])) if len(values) else Interval()
    without = means_without_each(values, np.ones(len(values)), sampling_units(clusters, len(values)))
    return Interval.around(values.mean(), jackknife_margin(without))


def rate_interval(hits: ArrayLike, clusters: Ints | None = None) -> Interval:
    """A proportion with Wilson's interval at the effective sample size (after Korn and Graubard).

    The effective size is the number of independent rows that would give the clustered margin of
    `mean_interval`. It never exceeds the real number, so clustering never narrows an interval.
    """
    hits = np.asarray(hits, dtype=float)
    if not len(hits):
        return Interval()
    rate, size = float(hits.mean()), float(len(hits))
    if sampling_units(clusters, len(hits)).max() + 1 < len(hits):
        margin = mean_interval(hits, clusters).high - rate
        if margin > 0:
            size = min(size, rate * (1 - rate) * (Z / margin) ** 2)
    pull = Z**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    half = math.sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull)
    return Interval(rate, 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half)


def bootstrap(
    statistic: Callable[[Floats], ArrayLike],
    rows: int,
    clusters: Ints | None = None,
    *,
    seed: int,
    draws: int = 400,
) -> list[Interval]:
    """Percentile intervals for each number that `statistic` computes from row weights.

    A draw resamples whole clusters; a row's weight is how often its cluster was drawn. A number that is
    undefined in over a twentieth of the draws gets no interval.
    """
    units = sampling_units(clusters, rows)
    count = int(units.max()) + 1
    generator = np.random.default_rng(seed)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.atleast_1d(statistic(np.ones(rows)))
        drawn = np.empty((len(values), draws))
        for draw in range(draws):
            times = np.bincount(generator.integers(count, size=count), minlength=count)
            drawn[:, draw] = statistic(times.astype(float)[units])
    intervals = []
    for value, sample in zip(values, drawn, strict=True):
        sample = sample[np.isfinite(sample)]
        ends = np.quantile(sample, [0.025, 0.975]).tolist() if len(sample) >= 0.95 * draws else []
        intervals.append(Interval(float(value), *ends))
    return intervals

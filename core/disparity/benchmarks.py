"""Stops against who lives in a place, and against its recorded crime."""

import math

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Ints
from core.uncertainty import MIN_CLUSTERS, Interval, Z, jackknife_margin, rate_interval


def benchmark_ratio(in_group: Bools, clusters: Ints | None, own: float, other: float, *, sampled: bool) -> Interval:
    """The group's rows per `own` head of a benchmark, over the other rows per `other` head.

    A `sampled` benchmark, such as a count of suspects, has Poisson error of its own. A census has none.
    """
    if not (own > 0 and other > 0 and in_group.any() and not in_group.all()):
        return Interval()
    share = rate_interval(in_group, clusters)
    odds = Interval(*(math.log(other / own * end / (1 - end)) for end in (share.value, share.low, share.high)))
    return odds.widened(Z * math.sqrt(1 / own + 1 / other) * sampled).exp()


def area_regression(
    stops: Floats, residents: Floats, x: pd.DataFrame, areas: Ints, periods: Ints
) -> dict[str, Interval]:
    """Poisson's log E(stops) = log residents + x b + a term for each period, with a row for each area and period.

    Gives b, with a delete-one-area jackknife, which also allows for counts that vary more than Poisson's.
    """
    from statsmodels.genmod.api import GLM, families  # slow to import

    design = np.column_stack([x, periods[:, None] == np.unique(periods)]).astype(float)
    if len(np.unique(areas)) < MIN_CLUSTERS or np.linalg.matrix_rank(design) < design.shape[1]:
        return {}

    def fitted(kept: Bools) -> Floats:
        return GLM(stops[kept], design[kept], families.Poisson(), exposure=residents[kept]).fit().params[: x.shape[1]]

    without = np.array([fitted(areas != area) for area in np.unique(areas)])
    intervals = map(Interval.around, fitted(areas >= 0), map(jackknife_margin, without.T), strict=True)
    return dict(zip(x, intervals, strict=True))

"""Sensitivity bounds within bootstrap draws."""

from collections.abc import Callable, Sequence

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.disparity.sensitivity.bounds import HIGH, LOW, Sensitivity
from core.run.seeds import child_seed
from core.uncertainty import Interval, percentile_intervals, resamples


def ends_in_draw(
    group: Ints, searched: Bools, compared: Sequence[int], epsilons: Floats, risk: Floats, times: Floats
) -> Floats:
    """For each compared group, the low ends and then the high ends, when each row is drawn so many `times`.

    Group 0 is the reference. All are NaN if the draw leaves a group without searched or unsearched rows.
    """
    if np.isnan(risk).any() or not np.bincount(2 * group + searched, times).all():
        return np.full(2 * len(compared) * len(epsilons), np.nan)
    rows = np.repeat(np.arange(len(group)), times.astype(np.intp))
    problem = Sensitivity(group.take(rows), searched.take(rows), risk.take(rows), 0, quick=True)
    return np.array([end.value for g in compared for sign in (LOW, HIGH) for end in problem.ends(g, epsilons, sign)])


def stratified_bands(statistic: Callable[[Floats], Floats], strata: Ints, seed: int, draws: int) -> list[Interval]:
    """rar's bootstrap. Resampling within strata freezes the search rates, so its bands are too narrow."""
    rows = np.argsort(strata, kind="stable")
    each = (resamples(int(size), child_seed(seed, stratum), draws) for stratum, size in enumerate(np.bincount(strata)))
    drawn = [statistic(np.bincount(rows, np.concatenate(times)).astype(float)) for times in zip(*each, strict=True)]
    return percentile_intervals(statistic(np.ones(len(rows))), np.transpose(drawn))

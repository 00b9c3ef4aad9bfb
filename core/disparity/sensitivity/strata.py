"""Risks sorted once, so that any move of them is priced by a binary search.

Group g has strata 2g (unsearched) and 2g + 1 (searched). A plan gives each group three amounts of risk: added to
its unsearched rows, taken from them, and moved among its searched rows, which is both added and taken.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from core.arrays import Bools, Floats, Ints

ADDED, TAKEN, MOVED = range(3)
# Passing the strata to a function costs as much as the work in it.
inlined = njit(cache=True, error_model="numpy", forceinline=True)


class Strata(NamedTuple):
    """Row 0 of `values` has each stratum's risks in rising order, and row 1 their distances from 1, rising too.

    Stratum k lies from `starts[k]` to `starts[k + 1]`. `sums` and `squares` accumulate `values` from 0.
    """

    values: Floats
    sums: Floats
    squares: Floats
    starts: Ints
    sizes: Floats
    search_rates: Floats
    means: Floats
    spreads: Floats
    covariance: float


def stratify(group: Ints, searched: Bools, risk: Floats) -> Strata:
    """`group` is numbered from 0, and every stratum has a row."""
    stratum = 2 * group + searched
    counts = np.bincount(stratum)
    starts = np.r_[0, np.cumsum(counts)]
    values = np.empty((2, len(risk)))
    values[0] = risk[np.argsort(stratum.astype(np.int16), kind="stable")]
    for start, end in zip(starts[:-1], starts[1:], strict=True):  # noqa: RUF007
        values[0, start:end].sort()
        values[1, start:end] = 1 - values[0, start:end][::-1]
    sums, squares = np.zeros((2, 2, len(risk) + 1))
    np.cumsum(values, axis=1, out=sums[:, 1:])
    np.cumsum(values**2, axis=1, out=squares[:, 1:])
    sizes = counts.reshape(-1, 2).sum(axis=1).astype(float)
    totals = np.add.reduceat(values[0], starts[:-1]).reshape(-1, 2)
    rates, means = counts[1::2] / sizes, totals.sum(axis=1) / sizes
    spreads = np.add.reduceat((values[0] - np.repeat(means, sizes.astype(int))) ** 2, starts[:-1:2])
    return Strata(
        values, sums, squares, starts, sizes, rates, means, spreads, float(totals[:, 1].sum() - counts[1::2] @ means)
    )


@inlined
def room(strata: Strata, stratum: int, side: int) -> float:
    """How much can be taken from a stratum (side 0) or added to it (side 1)."""
    return strata.sums[side, strata.starts[stratum + 1]] - strata.sums[side, strata.starts[stratum]]


@inlined
def reach(strata: Strata, stratum: int, side: int, amount: float, spread: bool) -> tuple[int, float]:
    """Change the lowest values of one side by `amount` in all. Gives how many change, and the last one's new value.

    To shrink, they rise to a common floor. To spread, they fall to 0 one at a time.
    """
    start = strata.starts[stratum]
    low, high = 1, strata.starts[stratum + 1] - start
    while low < high:
        count = (low + high) // 2
        below = strata.sums[side, start + count] - strata.sums[side, start]
        if (below if spread else count * strata.values[side, start + count] - below) < amount:
            low = count + 1
        else:
            high = count
    below = strata.sums[side, start + low] - strata.sums[side, start]
    return low, max(0.0, below - amount) if spread else min(1.0, (below + amount) / low)


@inlined
def without_overlap(strata: Strata, stratum: int, added: float, taken: float) -> tuple[float, float]:
    """Spreading ends when all rows but one are 0 or 1. Drop what a plan asks beyond that."""
    start, size = strata.starts[stratum], strata.starts[stratum + 1] - strata.starts[stratum]
    total = max(0.0, room(strata, stratum, 0) + added - taken)
    ones = min(int(total), size - 1)
    most = (
        strata.sums[1, start + ones]
        - strata.sums[1, start]
        + max(0.0, total - ones - 1 + strata.values[1, start + ones])
    )
    excess = max(0.0, min(added - most, taken))
    return added - excess, taken - excess


@inlined
def _square_change(strata: Strata, stratum: int, side: int, amount: float, spread: bool) -> float:
    """The change in the sum of squared risks."""
    if amount <= 0:
        return 0.0
    count, last = reach(strata, stratum, side, amount, spread)
    start = strata.starts[stratum]
    change = (1 if spread else count) * last**2 - (strata.squares[side, start + count] - strata.squares[side, start])
    return change + side * (2 * amount if spread else -2 * amount)


@inlined
def stratum_spread(strata: Strata, stratum: int, plan: Floats, spread: bool) -> float:
    """One stratum's part of V under a plan. What its whole group had before counts with the unsearched."""
    group = stratum // 2
    if stratum % 2:
        up, down, total = plan[group, MOVED], plan[group, MOVED], 0.0
    else:
        up, down = plan[group, ADDED], plan[group, TAKEN]
        total = strata.spreads[group] - (up - down) * (2 * strata.means[group] + (up - down) / strata.sizes[group])
    if spread:
        up, down = without_overlap(strata, stratum, up, down)
    total += _square_change(strata, stratum, int(spread), up, spread)
    return total + _square_change(strata, stratum, 1 - int(spread), down, spread)


def planned_risks(strata: Strata, plan: Floats, spread: bool) -> Floats:
    """The risks that a plan gives, in the order of `strata.values[0]`."""
    risks = strata.values[0].copy()
    for stratum, rows in enumerate(np.split(risks, strata.starts[1:-1])):
        amounts = plan[stratum // 2]
        up, down = (amounts[MOVED], amounts[MOVED]) if stratum % 2 else (amounts[ADDED], amounts[TAKEN])
        if spread:
            up, down = without_overlap(strata, stratum, up, down)
        for side, amount in ((int(spread), up), (1 - int(spread), down)):
            if amount > 0:
                count, last = reach(strata, stratum, side, amount, spread)
                new = np.r_[np.zeros(count - 1), last] if spread else last
                change = new - strata.values[side, strata.starts[stratum] :][:count]
                (rows[::-1] if side else rows)[:count] += -change if side else change
    return risks.clip(0, 1)


def cost_of_no_spread(strata: Strata) -> float:
    """The budget that makes V zero, and so beta undefined: every risk at the mean of its group's searched rows."""
    parts = np.split(strata.values[0], strata.starts[1:-1])
    return float(sum(np.abs(part - parts[stratum | 1].mean()).sum() for stratum, part in enumerate(parts)))

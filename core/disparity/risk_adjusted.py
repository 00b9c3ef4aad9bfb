"""Search rates compared at equal risk. Groups are numbered from 0, which is the reference.

Each function takes row `weights`, so that a bootstrap draw is the same computation as the estimate.
"""

import numpy as np
from numba import njit

from core.arrays import Bools, Floats, Ints

# Searches gather at the highest risks, so the knots do too.
KNOT_QUANTILES = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.96, 1)
_MAX_ROWS_FOR_KNOTS = 20_000


@njit(cache=True, nogil=True, error_model="numpy")
def parallel_lines(group: Ints, outcome: Bools, x: Floats, weights: Floats, groups: int) -> tuple[Floats, float]:
    """Least squares of the outcome on an intercept for each group and one slope in x. The slope is NaN if x does
    not vary within groups.

    With a search as the outcome and risk as x, a group's intercept less the reference's is its risk-adjusted
    disparity (Jung, Corbett-Davies, Gaebler, Shroff and Goel).
    """
    size, total_x, total_y, squares, products = np.zeros(groups), np.zeros(groups), np.zeros(groups), 0.0, 0.0
    for row in range(len(group)):
        weight, centred = weights[row], x[row] - x[0]
        size[group[row]] += weight
        total_x[group[row]] += weight * centred
        total_y[group[row]] += weight * outcome[row]
        squares += weight * centred**2
        products += weight * centred * outcome[row]
    mean_x, mean_y = total_x / size, total_y / size
    spread = squares - np.nansum(total_x * mean_x)
    slope = (products - np.nansum(total_x * mean_y)) / spread if spread > 1e-12 * size.sum() else np.nan
    return mean_y - slope * (mean_x + x[0]), slope


def spline_disparities(group: Ints, searched: Bools, risk: Floats, weights: Floats, groups: int) -> Floats:
    """Each other group's coefficient when risk enters as a linear spline, with knots at `KNOT_QUANTILES`."""
    if np.isnan(risk).any():
        return np.full(groups - 1, np.nan)
    inner = np.quantile(risk[:: len(risk) // _MAX_ROWS_FOR_KNOTS + 1], KNOT_QUANTILES[1:-1])
    knots = np.unique(np.r_[risk.min(), inner, risk.max()])
    if len(knots) < 2:
        return np.full(groups - 1, np.nan)
    moments = _spline_moments(group, searched, risk, weights, groups, knots)[1:, 1:]
    if not (moments.diagonal()[: groups - 1] > 0).all():
        return np.full(groups - 1, np.nan)
    return np.linalg.lstsq(moments[:-1, :-1], moments[:-1, -1], rcond=1e-12)[0][: groups - 1].astype(float)


@njit(cache=True, nogil=True)
def _spline_moments(group: Ints, searched: Bools, risk: Floats, weights: Floats, groups: int, knots: Floats) -> Floats:
    """Cross-products of the groups' indicators, one hat function a knot, and last the search."""
    sums = np.zeros((groups, len(knots) - 1, 2, 3))
    for row in range(len(group)):
        piece = 0
        for knot in knots[1:-1]:
            piece += risk[row] > knot
        along, cell = risk[row] - knots[piece], sums[group[row], piece, int(searched[row])]
        cell[0] += weights[row]
        cell[1] += weights[row] * along
        cell[2] += weights[row] * along**2
    moments = np.zeros((groups + len(knots) + 1, groups + len(knots) + 1))
    for g, piece, search in np.ndindex(sums.shape[:3]):
        # Within a cell, every regressor is `level + rise * along`.
        level, rise = np.zeros(len(moments)), np.zeros(len(moments))
        level[g], level[groups + piece], level[-1] = 1, 1, search
        rise[groups + piece + 1] = 1 / (knots[piece + 1] - knots[piece])
        rise[groups + piece] = -rise[groups + piece + 1]
        count, first, second = sums[g, piece, search]
        moments += np.outer(level, count * level + first * rise) + np.outer(rise, first * level + second * rise)
    return moments


def delta(group: Ints, searched: Bools, risk: Floats, weights: Floats, groups: int) -> Floats:
    """Each other group's mu (TPR_g - TPR_0) + (1 - mu) (FPR_g - FPR_0), after Arnold, Dobbie and Hull.

    mu is the mean risk of all rows. TPR = sum(a p) / sum(p) is the search rate of those who carry contraband,
    and FPR = sum(a (1 - p)) / sum(1 - p) that of those who do not.
    """
    stratum = 2 * group + searched
    carrying, everyone = (np.bincount(stratum, w, 2 * groups).reshape(-1, 2) for w in (weights * risk, weights))
    share = carrying.sum() / everyone.sum()
    true_positive, false_positive = (rows[:, 1] / rows.sum(axis=1) for rows in (carrying, everyone - carrying))
    weighted = share * true_positive + (1 - share) * false_positive
    return weighted[1:] - weighted[0]

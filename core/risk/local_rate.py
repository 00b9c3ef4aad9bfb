"""The local hit rate: equation 1 of Goel, Rao and Shroff (2016).

With distances in bandwidths, exp(-d^2/2) is proportional to the convolution of exp(-d^2) with itself, and
the trapezoid rule gives that integral to 5e-11 on a grid of 0.45. So each stop is spread onto a grid, each
query gathers from it, and the work is linear in both.
"""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from core.arrays import Floats, Ints

_STEP = 0.45
_WIDTH = 32  # grid points a side in a window; the weight at its edge is 2e-20
_REACH = _WIDTH * _STEP  # windows further apart than this do not meet
_MAX_SPAN = 1000 * _STEP
_TRUSTED_SHARE = 1e-9  # of the fullest grid point; below it the windows' lost tails could matter
_NEGLIGIBLE_SQUARE = 100.0  # a stop this much further, in squared distance, has e^-50 of the nearest's weight
_PROFILE = np.exp(-((_STEP * (np.arange(_WIDTH) - (_WIDTH // 2 - 1))) ** 2))


def local_hit_rate(query_km: ArrayLike, stops_km: ArrayLike, hits: ArrayLike, *, bandwidth_km: float = 1.0) -> Floats:
    """h(s) = sum_i y_i K_i / sum_i K_i with K_i = exp(-d(s, s_i)^2 / (2 b^2)), to within 1e-9.

    s is a row of `query_km`, s_i a row of `stops_km`, y_i its entry in `hits` and b the bandwidth. Both
    inputs are n x 2 projected coordinates. A query with a missing coordinate gives NaN, as do all when there
    are no stops. Stops with a missing coordinate or outcome are refused, so that none is dropped unseen.
    """
    if not 0 < bandwidth_km < np.inf:
        raise ValueError("bandwidth_km must be a positive number.")
    queries, stops = (np.asarray(points, dtype=float) / bandwidth_km for points in (query_km, stops_km))
    outcomes = np.asarray(hits, dtype=float)
    if queries.shape[1:] != (2,) or stops.shape[1:] != (2,) or outcomes.shape != (len(stops),):
        raise ValueError("query_km and stops_km must be n x 2, with one entry in hits for each stop.")
    if not (np.isfinite(stops).all() and ((outcomes >= 0) & (outcomes <= 1)).all()):
        raise ValueError("Each stop needs finite coordinates and a hit from 0 to 1. Leave the others out.")
    rates = np.full(len(queries), np.nan)
    located = np.flatnonzero(np.isfinite(queries[:, 0] + queries[:, 1]))
    if len(stops) and len(located):
        _fill_from_grids(rates, located, queries, stops, outcomes)
        remote = located[np.isnan(rates[located])]
        if len(remote):
            rates[remote] = _from_nearest_stops(queries[remote], stops, outcomes)
    return rates.clip(0, 1)


def _fill_from_grids(rates: Floats, rows: Ints, queries: Floats, stops: Floats, hits: Floats) -> None:
    """Halve the queries until a modest grid covers them, so that a stray point costs only its own."""
    pending = [(rows, stops.T.copy(), hits)]
    while pending:
        rows, sources, outcomes = pending.pop()
        targets = queries[rows].T.copy()
        low, high = targets.min(axis=1, keepdims=True), targets.max(axis=1, keepdims=True)
        near = ((sources > low - _REACH) & (sources < high + _REACH)).all(axis=0)
        if not near.any():
            continue
        if not near.all():
            sources, outcomes = np.ascontiguousarray(sources[:, near]), outcomes[near]
        axis = int(np.argmax(high - low))
        if (high - low).max() > _MAX_SPAN:
            first = targets[axis] < low[axis] / 2 + high[axis] / 2
            pending += [(rows[half], sources, outcomes) for half in (first, ~first)]
            continue
        shape = ((high - low + 4 * _REACH) / _STEP).astype(int).ravel()
        grid = np.zeros((2, *shape))
        _spread(grid, sources - low + 2 * _REACH, outcomes)
        total, found = _gather(grid, targets - low + 2 * _REACH)
        trusted = total > _TRUSTED_SHARE * grid[0].max()
        rates[rows[trusted]] = found[trusted] / total[trusted]


@njit(cache=True, fastmath=True, inline="always")
def _window(position: float, weights: Floats) -> int:
    """Fill in exp(-d^2) for each grid point of the window, by two exponentials. Returns its first index."""
    cell = int(position / _STEP)
    offset = position - cell * _STEP
    growth = np.exp(2 * offset * _STEP)
    power = np.exp(-offset * (offset + 2 * _STEP * (_WIDTH // 2 - 1)))
    for k in range(_WIDTH):
        weights[k] = power * _PROFILE[k]
        power *= growth
    return cell - (_WIDTH // 2 - 1)


@njit(cache=True, fastmath=True, nogil=True)
def _spread(grid: Floats, points: Floats, hits: Floats) -> None:
    across, up = np.empty(_WIDTH), np.empty(_WIDTH)
    for point in range(len(hits)):
        left, bottom = _window(points[0, point], across), _window(points[1, point], up)
        for layer in range(2 if hits[point] > 0 else 1):
            for i in range(_WIDTH):
                weight = across[i] * (hits[point] if layer else 1.0)
                for j in range(_WIDTH):
                    grid[layer, np.uintp(left + i), np.uintp(bottom + j)] += weight * up[j]


@njit(cache=True, fastmath=True, nogil=True)
def _gather(grid: Floats, points: Floats) -> Floats:
    sums = np.empty((2, points.shape[1]))
    across, up = np.empty(_WIDTH), np.empty(_WIDTH)
    for point in range(points.shape[1]):
        left, bottom = _window(points[0, point], across), _window(points[1, point], up)
        total = found = 0.0
        for i in range(_WIDTH):
            for j in range(_WIDTH):
                weight = across[i] * up[j]
                total += weight * grid[0, np.uintp(left + i), np.uintp(bottom + j)]
                found += weight * grid[1, np.uintp(left + i), np.uintp(bottom + j)]
        sums[0, point], sums[1, point] = total, found
    return sums


def _from_nearest_stops(queries: Floats, stops: Floats, hits: Floats) -> Floats:
    """The direct sum, with weights relative to the nearest stop's so that they cannot underflow."""
    tree = KDTree(stops, balanced_tree=False, compact_nodes=False)
    radii = np.sqrt(tree.query(queries)[0] ** 2 + _NEGLIGIBLE_SQUARE) * (1 + 1e-12)
    rates = np.empty(len(queries))
    for row, (query, radius) in enumerate(zip(queries, radii, strict=True)):
        near = np.array(tree.query_ball_point(query, radius))
        squares = ((stops[near] - query) ** 2).sum(axis=1)
        rates[row] = np.average(hits[near], weights=np.exp((squares.min() - squares) / 2))
    return rates

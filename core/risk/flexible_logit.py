"""A logit that also learns curves, fine places, officers and interactions, where held-out rows bear them out.

It starts from a ridge logit's main effects. It then cuts the rows into cells, by one covariate or by two, and adds a
shrunken effect for each cell. Two numbers, such as coordinates, make grids of several sizes. A cut is used only if the
effects from some folds improve the fit in the others, and that also decides how far they are shrunk.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray
from scipy.special import expit

from core.arrays import Bools, Floats, Ints
from core.risk.held_out import Design, rows_to_fit

MAX_LEVELS_AS_TERMS = 200  # a covariate with more, such as the officer, enters only by its cells
_BINS, _GRID_SIDES = 8, (4, 16, 32, 64, 128)
_VARIANCES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0])  # of the cells' effects, in log odds
_MIN_GAIN = 2.0  # in held-out log likelihood
_LESS_SHRINKAGE = 2  # than predicts best, since what shrinking leaves behind confounds a comparison
_ROUNDS = 2
_MAX_CELLS = 250_000

type _Codes = NDArray[np.uint8 | np.int32]


@dataclass(frozen=True)
class _Bins:
    """One covariate as whole numbers below `size`. `supposed` replaces them all when predicting."""

    codes: _Codes
    size: int
    supposed: int | None = None


type _Cut = tuple[_Bins, _Bins]


class FlexibleLogit:
    """Predictions are made as if each categorical covariate in `supposing` had the given value.

    Past `max_rows`, it learns from a sample of that size.
    """

    def __init__(
        self, covariates: pd.DataFrame, supposing: Mapping[str, Hashable] | None = None, max_rows: int | None = None
    ) -> None:
        self._supposing, self._max_rows = dict(supposing or {}), max_rows
        terms = covariates[[name for name, column in covariates.items() if not _has_many_levels(column)]]
        self.design = Design(terms if terms.notna().any(axis=None) else pd.DataFrame({"": False}, covariates.index))
        self._cuts = list(_cuts(covariates, self._supposing))

    def held_out_log_odds(self, hits: Bools, prior_variance: float, folds: Ints, among: Bools | None = None) -> Floats:
        """Each row's, from the rows `among` that are in other folds. The prior is that of the main effects."""
        among = rows_to_fit(np.ones(len(hits), bool) if among is None else among, self._max_rows)
        coefficients = self.design.fit_without_each(hits, prior_variance, folds, among)
        rows = np.flatnonzero(among)
        fit = _Fit(rows, hits[rows], folds[rows], int(folds.max()) + 1, self.design.log_odds(coefficients, folds)[rows])
        log_odds = self.design.log_odds(coefficients, folds, self._supposing)
        cuts = self._cuts
        for _ in range(_ROUNDS):
            gains = np.array([fit.gain(cut)[0] for cut in cuts])
            cuts = [cuts[place] for place in np.argsort(-gains.round(6), kind="stable") if gains[place] > _MIN_GAIN]
            for cut in cuts:
                gain, variance = fit.gain(cut)  # an earlier cut may have taken what this one had to give
                if gain > _MIN_GAIN:
                    log_odds += fit.add(cut, variance)[_cells(cut, supposed=True), folds]
        return log_odds


class _Fit:
    """The rows that are learnt from, and their held-out log odds so far."""

    def __init__(self, rows: Ints, hits: Bools, folds: Ints, fold_count: int, log_odds: Floats) -> None:
        self._rows, self._hits, self._folds, self._fold_count, self._log_odds = rows, hits, folds, fold_count, log_odds
        self._chances = expit(log_odds)

    def gain(self, cut: _Cut) -> tuple[float, float]:
        """What the cut would add to the held-out log likelihood, at the variance that adds most."""
        gains = _gains(self._sums(cut), _VARIANCES)
        return float(gains.max()), float(_VARIANCES[gains.argmax()])

    def add(self, cut: _Cut, variance: float) -> Floats:
        """Gives the effects, with a row for each cell and a column for the fold that is left out."""
        effects = _effects(self._sums(cut), _LESS_SHRINKAGE * variance)
        self._log_odds += effects[_cells(cut)[self._rows], self._folds]
        self._chances = expit(self._log_odds)
        return effects

    def _sums(self, cut: _Cut) -> Floats:
        first, second = cut
        sums = np.zeros((first.size * second.size, self._fold_count, 3))
        _add_up(sums, first.codes, second.codes, second.size, self._rows, self._folds, self._hits, self._chances)
        return sums


@njit(cache=True, nogil=True)
def _add_up(
    sums: Floats, first: _Codes, second: _Codes, size: int, rows: Ints, folds: Ints, hits: Bools, chances: Floats
) -> None:
    """For each cell and fold: the hits less those expected, their variance, and that weighted by the chance."""
    for place, row in enumerate(rows):
        cell, fold, chance = np.uintp(first[row] * size + second[row]), np.uintp(folds[place]), chances[place]
        sums[cell, fold, 0] += hits[place] - chance
        sums[cell, fold, 1] += chance * (1 - chance)
        sums[cell, fold, 2] += chance * (1 - chance) * chance


@njit(cache=True, nogil=True, error_model="numpy")
def _gains(sums: Floats, variances: Floats) -> Floats:
    """An effect u gains about u * excess - u^2 * weight / 2 in a fold."""
    gains = np.zeros(len(variances))
    for cell in sums:
        all_excess, all_weight = cell[:, 0].sum(), cell[:, 1].sum()
        for fold in range(len(cell)):
            excess, weight = cell[fold, 0], cell[fold, 1]
            if 0 < weight < all_weight:
                for place, variance in enumerate(variances):
                    effect = (all_excess - excess) / (all_weight - weight + 1 / variance)
                    gains[place] += effect * (excess - effect * weight / 2)
    return gains


def _effects(sums: Floats, variance: float) -> Floats:
    """Newton's step would overshoot where hits are rare, so it is taken in the cell's chance instead."""
    excess, weight, weighted_chance = np.moveaxis(sums.sum(axis=1, keepdims=True) - sums, 2, 0)
    step, chance = excess / (weight + 1 / variance), weighted_chance / weight.clip(1e-12)
    return np.log((1 + step * (1 - chance)).clip(0.1) / (1 - step * chance).clip(0.1))


def _cells(cut: _Cut, *, supposed: bool = False) -> _Codes:
    first, second = (bins.supposed if supposed and bins.supposed is not None else bins.codes for bins in cut)
    return np.broadcast_to(np.asarray(first, np.int32) * cut[1].size + second, len(cut[0].codes))


def _cuts(covariates: pd.DataFrame, supposing: Mapping[str, Hashable]) -> Iterator[_Cut]:
    numbers = {name: column for name, column in covariates.items() if _is_continuous(column)}
    grids = {name: _by_quantiles(column) for name, column in numbers.items()}
    coarse = [
        grids[name][_BINS] if name in grids else _by_levels(column, supposing.get(name))
        for name, column in covariates.items()
    ]
    whole = _Bins(np.zeros(len(covariates), np.uint8), 1)
    yield from ((bins, whole) for bins in (*coarse, *(grid[_GRID_SIDES[2]] for grid in grids.values())))
    pairs = list(combinations(coarse, 2))
    pairs += [(first[side], second[side]) for first, second in combinations(grids.values(), 2) for side in _GRID_SIDES]
    yield from (pair for pair in pairs if pair[0].size * pair[1].size <= min(_MAX_CELLS, len(covariates)))


def _by_levels(column: pd.Series, supposed: Hashable | None) -> _Bins:
    """Missing is a level too."""
    codes, levels = pd.factorize(column)
    bins = _Bins((codes + 1).astype(np.uint8 if len(levels) < 255 else np.int32), len(levels) + 1)
    return bins if supposed is None else replace(bins, supposed=int(levels.get_loc(supposed)) + 1)


def _by_quantiles(column: pd.Series) -> dict[int, _Bins]:
    """By the number of bins, each of which has as many rows. Missing values have one more."""
    values, finest = column.to_numpy(float, na_value=np.nan), _GRID_SIDES[-1]
    edges = np.nanquantile(values, np.arange(1, finest) / finest, method="lower")
    codes = np.where(np.isnan(values), finest, np.searchsorted(edges, values)).astype(np.uint8)
    return {side: _Bins(codes // (finest // side), side + 1) for side in (_BINS, *_GRID_SIDES)}


def _is_continuous(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > _BINS


def _has_many_levels(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) and column.nunique() > MAX_LEVELS_AS_TERMS

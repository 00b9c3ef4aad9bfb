"""Folds for out-of-fold prediction. A day is never split, since people stopped together share an outcome."""

import numpy as np
import pandas as pd

from core.arrays import Ints

FOLDS = 5


def period_folds(stops: pd.DataFrame) -> Ints:
    """Consecutive periods of equal size. A model must then carry over in time, as it must to a test year."""
    return _equal_parts(day_numbers(stops))


def random_day_folds(stops: pd.DataFrame, seed: int) -> Ints:
    days = day_numbers(stops)
    return _equal_parts(np.random.default_rng(seed).permutation(days.max() + 1)[days])


def day_numbers(stops: pd.DataFrame) -> Ints:
    """Days numbered in order. Undated stops are dealt out over their year."""
    spread = np.arange(len(stops)) * 97 % 365
    day = np.where(stops["date"].isna(), spread, stops["date"].dt.day_of_year)
    return np.unique(pd.factorize(stops["year"], sort=True)[0] * 400 + day, return_inverse=True)[1]


def _equal_parts(units: Ints) -> Ints:
    sizes = np.bincount(units)
    return ((np.cumsum(sizes) - sizes / 2) * FOLDS / len(units)).astype(np.intp)[units]

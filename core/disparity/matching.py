"""Exact matching on a covariate whose levels, such as officers, have too few stops each for a model to learn them.

A model's effects for such levels are noisy or shrunken, and either way part of their confounding would remain.
"""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Ints

_MIN_LEVELS = 50
_MIN_ROWS_TO_MATCH, _MIN_ROWS_TO_MODEL = 4, 30
_NO_COUNTERPART = 1e12


def covariate_to_match(covariates: pd.DataFrame) -> Hashable | None:
    """The finest categorical covariate, if its levels are over twice as many as the rows in each.

    The bias that a model leaves, in standard errors, grows with the root of that ratio.
    """
    categorical = [column for _, column in covariates.items() if isinstance(column.dtype, pd.CategoricalDtype)]
    if not categorical:
        return None
    finest = max(categorical, key=pd.Series.nunique)
    levels = finest.nunique()
    if levels < _MIN_LEVELS or levels <= 2 * len(finest) / levels:
        return None
    return finest.name


def can_be_matched_on(column: pd.Series) -> bool:
    """Whether most rows share their level with a few others."""
    sizes = column.value_counts(dropna=False)
    return bool(sizes[sizes >= _MIN_ROWS_TO_MATCH].sum() >= len(column) / 2)


def without_small_levels(column: pd.Series) -> pd.Series:
    """For the outcome's model. In a small level, the other rows' outcomes would hint at a row's own group."""
    sizes = column.value_counts(sort=False)
    return column.cat.set_categories(sizes.index[sizes >= _MIN_ROWS_TO_MODEL].tolist())


def matched_within(strata: Ints, odds: Floats, *, in_group: Bools, in_reference: Bools) -> Floats:
    """The `odds`, scaled so that each stratum's reference rows weigh as much as its rows of the group."""
    wanted, present = np.bincount(strata, in_group), np.bincount(strata, odds * in_reference)
    scale = np.divide(wanted, present, out=np.full(len(wanted), _NO_COUNTERPART), where=present > 0)
    return odds * scale[strata]

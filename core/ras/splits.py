"""Training, validation and test parts, in which no narrative stands on two sides."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from core.ras.predictor import fingerprints

SHARES = {"train": 0.55, "validation": 0.15, "test": 0.30}


def split_by(groups: ArrayLike, seed: int, shares: Sequence[float] = tuple(SHARES.values())) -> np.ndarray:
    """Whole groups, in a random order, fill each part to its share of the rows. The file's order does not matter."""
    codes = np.unique(groups, return_inverse=True)[1]
    return split_in_order(np.random.default_rng(seed).permutation(codes.max() + 1)[codes], shares)


def split_in_order(keys: ArrayLike, shares: Sequence[float] = tuple(SHARES.values())) -> np.ndarray:
    """The lowest keys train and the highest test. Equal keys stay together."""
    _, codes, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    middles = (np.cumsum(sizes) - sizes / 2) / len(codes)
    return np.array(list(SHARES))[np.searchsorted(np.cumsum(shares) / sum(shares), middles)][codes]


def repeats_of_a_later_part(texts: Sequence[str], parts: np.ndarray) -> np.ndarray:
    """Rows whose narrative is also in a part that is used to judge theirs."""
    rank = pd.Series(parts).map({part: place for place, part in enumerate(SHARES)})
    return (rank < rank.groupby(fingerprints(texts)).transform("max")).to_numpy()

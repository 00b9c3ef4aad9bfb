"""A frame of covariates as the matrices that models take, scaled by the training rows alone.

Categorical columns become indicators. Boolean columns, and any named `unscaled`, stay as they are.
Other numbers get mean 0 and variance 1. A missing value has an indicator of its own.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from core.arrays import Bools, Floats, Ints

_PRIOR_ROWS = 20
_ROWS_A_BLOCK = 2**16


@dataclass(frozen=True)
class _Column:
    name: str
    levels: tuple[object, ...] | None
    centre: float = 0.0
    scale: float = 1.0

    def values(self, frame: pd.DataFrame) -> NDArray[np.float32]:
        """A level's position or a scaled number. NaN is missing, or a level that training lacked."""
        column = frame[self.name]
        if self.levels is None:
            return (column.to_numpy(np.float32, na_value=np.nan) - self.centre) / self.scale
        positions = np.r_[pd.Index(self.levels).get_indexer(column.cat.categories), -1]
        return np.where(positions < 0, np.nan, positions).astype(np.float32)[column.cat.codes]


@dataclass(frozen=True)
class Encoding:
    columns: tuple[_Column, ...]
    with_missing: frozenset[str]

    @classmethod
    def learn(cls, frame: pd.DataFrame, unscaled: Collection[str] = (), hits: Bools | None = None) -> Encoding:
        """Given `hits`, levels are put in order of their hit rates, so that one split can part low from high."""
        columns = []
        for name, column in frame.items():
            if not column.count():
                continue
            if isinstance(column.dtype, pd.CategoricalDtype):
                columns.append(_Column(name, _levels(column, hits)))
            elif pd.api.types.is_bool_dtype(column) or name in unscaled:
                columns.append(_Column(name, None))
            else:
                numbers = column.dropna().to_numpy(float)
                columns.append(_Column(name, None, float(numbers.mean()), float(numbers.std()) or 1.0))
        return cls(tuple(columns), frozenset(c.name for c in columns if frame[c.name].hasnans))

    @property
    def terms(self) -> list[str]:
        """A name for each column of `indicators`."""
        names = []
        for column in self.columns:
            names += [f"{column.name} = {level}" for level in column.levels or ()] or [column.name]
            names += [f"{column.name} missing"] * (column.name in self.with_missing)
        return names

    def places_of(self, name: str, level: object) -> tuple[Ints, int]:
        """Where a categorical covariate's indicators are among the `terms`, and where one level's is."""
        start = 0
        for column in self.columns:
            width = len(column.levels or [column.name]) + (column.name in self.with_missing)
            if column.name == name and column.levels:
                return np.arange(start, start + width), start + column.levels.index(level)
            start += width
        raise KeyError(name)

    def codes(self, frame: pd.DataFrame) -> NDArray[np.float32]:
        """One matrix column for each covariate, for trees."""
        return np.array([column.values(frame) for column in self.columns]).T

    def indicators(self, frame: pd.DataFrame) -> sparse.csr_array:
        """One matrix column for each of `terms`, for linear models."""
        blocks = [self._indicators(block) for block in in_blocks(frame)]
        return sparse.vstack(blocks, "csr") if len(blocks) > 1 else blocks[0]

    def _indicators(self, frame: pd.DataFrame) -> sparse.csr_array:
        positions = np.empty((len(self.columns), len(frame)), np.int32)
        values = np.empty(positions.shape, np.float32)
        start = 0
        for row, column in enumerate(self.columns):
            value = column.values(frame)
            missing, flagged = np.isnan(value), column.name in self.with_missing
            width = len(column.levels) if column.levels else 1
            positions[row] = start + np.where(missing, width * flagged, value if column.levels else 0)
            values[row] = np.where(missing, flagged, 1 if column.levels else value)
            start += width + flagged
        stored = (values != 0).T
        ends = np.r_[0, np.cumsum(stored.sum(axis=1))].astype(np.int32)
        return sparse.csr_array((values.T[stored].astype(float), positions.T[stored], ends), (len(frame), start))


def in_blocks(frame: pd.DataFrame) -> list[pd.DataFrame]:
    """A block's matrix fits the processor's cache, and a whole table's may not fit the memory."""
    return [frame.iloc[start : start + _ROWS_A_BLOCK] for start in range(0, len(frame) or 1, _ROWS_A_BLOCK)]


def shrunken_rates(codes: Ints, hits: Bools, levels: int) -> Floats:
    """Each level's hit rate, pulled toward the overall one."""
    count = partial(np.bincount, codes, minlength=levels)
    return (count(hits) + _PRIOR_ROWS * hits.mean()) / (count() + _PRIOR_ROWS)


def _levels(column: pd.Series, hits: Bools | None) -> tuple[object, ...]:
    codes, levels = column.cat.codes.to_numpy(int) + 1, len(column.cat.categories) + 1
    present = np.bincount(codes, minlength=levels)[1:] > 0
    order = np.arange(len(present))
    if hits is not None:
        order = np.argsort(shrunken_rates(codes, hits, levels)[1:], kind="stable")
    return tuple(column.cat.categories[order[present[order]]])

"""Scores for every row, searched or not, from models that never saw that row's unit.

Outcomes are `known` on some rows only. `reweighted` gives the scores that bootstrap draws would have led to.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from core.arrays import Bools, Floats, Ints
from core.risk.encoding import Encoding, shrunken_rates
from core.risk.evaluation import auc
from core.risk.models import PRIOR_VARIANCE
from core.risk.signed_logit import fit_ridge, with_intercept

HALVINGS, TREES_A_HALF, MIN_LEAF = 16, 4, 15
_LOGIT_FOLDS = 10
_MAX_ROWS_TO_PERMUTE = 4000
_BELOW_ALL = -1e6

Singles = NDArray[np.float32]


class Scorer(Protocol):
    score: Floats

    def reweighted(self, weights: Singles) -> Singles:
        """`weights` has a row for each known outcome and a column a draw. The result has a row for every row."""


@dataclass(frozen=True)
class _Half:
    """Trees grown on one half of the units, which score the `held_out` rows. Levels stand as their hit rates."""

    held_out: Bools
    level_rates: dict[int, Floats]
    trees: list[DecisionTreeRegressor]

    def matrix(self, codes: Singles) -> Singles:
        for column, rates in self.level_rates.items():
            codes[:, column] = rates[codes[:, column].astype(np.intp)]
        return codes


class CrossFittedForest:
    """A random forest in which each tree grows on a random half of the units and scores only the other half.

    Out-of-bag scores would be noisier for the searched than for the rest, which alone would tie risk to searches.
    A draw keeps the trees' splits and re-estimates their leaves. Leaves grow with the square root of the outcomes.
    """

    def __init__(
        self, covariates: pd.DataFrame, hits: Bools, known: Bools, units: Ints, seed: int, halvings: int = HALVINGS
    ) -> None:
        encoding, random = Encoding.learn(covariates), np.random.default_rng(seed)
        self._names = [column.name for column in encoding.columns]
        self._levels = {place: len(column.levels) + 1 for place, column in enumerate(encoding.columns) if column.levels}
        missing = [len(column.levels) if column.levels else _BELOW_ALL for column in encoding.columns]
        codes = np.ascontiguousarray(encoding.codes(covariates))
        np.copyto(codes, np.array(missing, np.float32), where=np.isnan(codes))
        self._codes, self._hits = codes[known], hits[known]
        self._halves: list[_Half] = []

        # Nodes are numbered across all trees. Each row reaches one leaf in each tree that scores it.
        reached = np.empty((halvings, len(codes), TREES_A_HALF), np.int32)
        leaves, members, nodes = [], [], 0
        for halving, side in enumerate(islice(_halvings(units, known, random), halvings)):
            for held_out in (side, ~side):
                half = self._grow(held_out[known], random)
                train, test = np.flatnonzero(~half.held_out), np.flatnonzero(held_out)
                x, others = half.matrix(self._codes[train]), half.matrix(codes.take(test, axis=0))
                firsts = nodes + np.cumsum([0, *(tree.tree_.node_count for tree in half.trees)])
                numbered = list(zip(firsts, half.trees, strict=False))
                reached[halving, test] = np.transpose([first + tree.tree_.apply(others) for first, tree in numbered])
                leaves += [first + tree.tree_.apply(x) for first, tree in numbered]
                members += [train] * TREES_A_HALF
                nodes = firsts[-1]
                self._halves.append(half)

        used, leaf = np.unique(np.concatenate(leaves), return_inverse=True)
        entries = np.ones(len(leaf), np.float32), (leaf, np.concatenate(members))
        self._members = sparse.csr_array(entries, (len(used), len(self._hits)))
        renumbered = np.zeros(nodes, np.int32)
        renumbered[used] = np.arange(len(used))
        self._votes = _averaging(renumbered[reached.transpose(1, 0, 2)].reshape(len(codes), -1), len(used))
        self._leaf_rates = (self._members @ self._hits.astype(np.float32)) / self._members.sum(axis=1)
        self.score = (self._votes @ self._leaf_rates).astype(float).clip(0, 1)

    def _grow(self, held_out: Bools, random: np.random.Generator) -> _Half:
        x, hits = self._codes[~held_out], self._hits[~held_out]
        rates = {c: shrunken_rates(x[:, c].astype(np.intp), hits, levels) for c, levels in self._levels.items()}
        half, state = _Half(held_out, rates, []), np.random.RandomState(random.integers(2**32))
        x, y, leaf = half.matrix(x), hits.astype(float), max(MIN_LEAF, int(np.sqrt(len(self._hits)) / 3))
        with config_context(skip_parameter_validation=True):
            for _ in range(TREES_A_HALF):
                tree = DecisionTreeRegressor(min_samples_leaf=leaf, max_features=1 / 3, random_state=state)
                half.trees.append(tree.fit(x, y, check_input=False))
        return half

    def reweighted(self, weights: Singles) -> Singles:
        drawn, found = self._members @ weights, self._members @ (weights * self._hits[:, None])
        rates = np.where(drawn > 0, found / np.maximum(drawn, 1), self._leaf_rates[:, None])
        return self._votes @ rates

    def importance(self, seed: int) -> pd.Series:
        """The fall in AUC, on held-out rows, when each covariate is shuffled."""
        random = np.random.default_rng(seed)
        rows = random.permutation(len(self._hits))[:_MAX_ROWS_TO_PERMUTE]
        copies = np.tile(self._codes[rows], (len(self._names) + 1, 1, 1))
        for column in range(len(self._names)):
            random.shuffle(copies[column, :, column])
        totals = np.zeros(copies.shape[:2])
        for half in self._halves:
            held_out = half.held_out[rows]
            x = half.matrix(copies[:, held_out].reshape(-1, len(self._names)))
            totals[:, held_out] += np.sum([tree.tree_.predict(x) for tree in half.trees], axis=0).reshape(
                len(copies), -1
            )
        areas = np.array([auc(total, self._hits[rows]).value for total in totals])
        return pd.Series(areas[-1] - areas[:-1], self._names)


class CrossFittedLogit:
    """A main-effects ridge logit over ten folds. A draw moves its coefficients by one Newton step."""

    def __init__(self, covariates: pd.DataFrame, hits: Bools, known: Bools, units: Ints, seed: int) -> None:
        x = with_intercept(Encoding.learn(covariates[known]).indicators(covariates))
        folds = np.random.default_rng(seed).integers(_LOGIT_FOLDS, size=units.max() + 1)[units]
        self._log_odds = np.empty(len(hits))
        self._folds = []
        for fold in np.unique(folds):
            rows, train = np.flatnonzero(folds == fold), known & (folds != fold)
            fit = fit_ridge(x[train], hits[train], PRIOR_VARIANCE)
            self._log_odds[rows] = x[rows] @ fit.coefficients
            pulls = x[known].T.multiply(train[known] * (hits[known] - expit(x[known] @ fit.coefficients))).tocsr()
            self._folds.append((rows, x[rows], np.linalg.inv(fit.information), pulls))
        self.score = expit(self._log_odds)

    def reweighted(self, weights: Singles) -> Singles:
        scores = np.empty((len(self.score), weights.shape[1]), np.float32)
        for rows, x, covariance, pulls in self._folds:
            scores[rows] = expit(self._log_odds[rows, None] + x @ (covariance @ (pulls @ (weights - 1))))
        return scores


def _halvings(units: Ints, known: Bools, random: np.random.Generator) -> Iterator[Bools]:
    """A random side for each unit. Those with outcomes are dealt evenly, so that neither side lacks them."""
    with_outcomes = np.unique(units[known])
    while True:
        side = random.random(units.max() + 1) < 0.5
        side[random.permutation(with_outcomes)] = np.arange(len(with_outcomes)) % 2 == 0
        yield side[units]


def _averaging(columns: NDArray[np.int32], width: int) -> sparse.csr_array:
    """The matrix that takes, for each row, the mean of these columns."""
    ends = np.arange(0, columns.size + 1, columns.shape[1]).astype(np.int32 if columns.size < 2**31 else np.int64)
    shares = np.full(columns.size, 1 / columns.shape[1], np.float32)
    return sparse.csr_array((shares, columns.ravel(), ends), (len(columns), width))

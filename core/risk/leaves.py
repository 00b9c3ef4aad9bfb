"""Loops over a forest's leaves. Trees come in sets of four, and a row's leaves in one set lie side by side."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from core.arrays import Bools, Singles

TREES_A_SET = 4
_ROWS_A_BLOCK = 2**13

# A tree has under 1.5 sqrt(outcomes) leaves, so two bytes number two trees' for 400 million outcomes.
Leaves = NDArray[np.uint16]


def leaves_reached(trees: Sequence[DecisionTreeRegressor], x: Singles) -> Leaves:
    """For each row and tree, the leaf's number from 0. Walking the trees together is faster than their `apply`."""
    shape = (TREES_A_SET, max(tree.tree_.node_count for tree in trees))
    children, thresholds = np.zeros((*shape, 2), np.uint32), np.zeros(shape)
    features, numbers = np.zeros((2, *shape), np.uint32)
    for place, nodes in enumerate(tree.tree_ for tree in trees):
        own, is_leaf = np.arange(nodes.node_count), nodes.children_left < 0
        children[place, own] = np.where(is_leaf, own, [nodes.children_left, nodes.children_right]).T
        features[place, own], thresholds[place, own] = nodes.feature.clip(0), nodes.threshold
        numbers[place, own[is_leaf]] = np.arange(is_leaf.sum())
    return _walk(children, features, thresholds, numbers, x)


@njit(cache=True, nogil=True)
def _walk(
    children: np.ndarray, features: np.ndarray, thresholds: np.ndarray, numbers: np.ndarray, x: Singles
) -> Leaves:
    """A leaf is its own child."""
    reached, at = np.empty((len(x), TREES_A_SET), np.uint16), np.empty(TREES_A_SET, np.uint32)
    for row in range(len(x)):
        at[:], moved = 0, True
        while moved:
            moved = False
            for tree in range(TREES_A_SET):
                node = at[tree]
                at[tree] = children[tree, node, np.uint32(x[row, features[tree, node]] > thresholds[tree, node])]
                moved |= at[tree] != node
        for tree in range(TREES_A_SET):
            reached[row, tree] = numbers[tree, at[tree]]
    return reached


@njit(cache=True, nogil=True)
def misses_and_hits(leaves: Leaves, most_leaves: int, hits: Bools, weights: Singles) -> Singles:
    """By outcome, set, tree, leaf and draw: the weight of the rows. `leaves` is by set, row and tree."""
    totals = np.zeros((2, len(leaves), TREES_A_SET, most_leaves, weights.shape[1]), np.float32)
    for which in range(len(leaves)):
        for row in range(len(hits)):
            for tree in range(TREES_A_SET):
                outcome, leaf = np.uint32(hits[row]), leaves[which, row, tree]
                for draw in range(weights.shape[1]):
                    totals[outcome, which, tree, leaf, draw] += weights[row, draw]
    return totals


@njit(cache=True, nogil=True)
def mean_rates(leaves: Leaves, rates: Singles) -> Singles:
    """By draw and row: the mean over its leaves of `rates`, which are by set, tree, leaf and draw."""
    (sets, rows), draws = leaves.shape[:2], rates.shape[3]
    means, share = np.empty((draws, rows), np.float32), np.float32(1 / (sets * TREES_A_SET))
    for start in range(0, rows, _ROWS_A_BLOCK):
        sums = np.zeros((min(_ROWS_A_BLOCK, rows - start), draws), np.float32)
        for which in range(sets):  # one set's rates stay in the processor's cache
            own, block = rates[which], leaves[which, start:]
            for row in range(len(sums)):
                a, b, c, d = block[row, 0], block[row, 1], block[row, 2], block[row, 3]
                for draw in range(draws):
                    sums[row, draw] += own[0, a, draw] + own[1, b, draw] + own[2, c, draw] + own[3, d, draw]
        for first in range(0, len(sums), 128):
            for draw in range(draws):
                for row in range(first, min(first + 128, len(sums))):
                    means[draw, start + row] = sums[row, draw] * share
    return means

"""Logistic regression with sign constraints, ridge penalties and sparse rows, which statsmodels lacks."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.special import expit, logit

from core.arrays import Bools, Floats, Ints

# Too small to move an identified coefficient; it picks one answer where columns are collinear or separate.
_RIDGE = 1e-7
_MAX_STEPS = 100


@dataclass(frozen=True)
class LogitFit:
    coefficients: Floats
    information: Floats
    gradient: Floats
    loss: float


def fit_signed_logit(
    x: Floats | sparse.csr_array,
    hits: ArrayLike,
    non_negative: ArrayLike,
    *,
    trials: ArrayLike = 1.0,
    penalty: ArrayLike = 0.0,
    offset: ArrayLike = 0.0,
    start: Floats | None = None,
) -> LogitFit:
    """Minimise sum_i [n_i log(1 + e^z_i) - y_i z_i] + sum_j p_j b_j^2 / 2, where z = offset + x b.

    y is `hits` out of n `trials`, p is `penalty`, and b_j >= 0 wherever `non_negative`. Each step solves
    Newton's quadratic under the bounds, so a coefficient on its bound is exactly zero.
    """
    y, n, shift = (np.asarray(values, dtype=float) for values in (hits, trials, offset))
    x = sparse.csr_array(x, dtype=float)
    size = x.shape[1]
    ridge = np.broadcast_to(np.asarray(penalty) + _RIDGE, size)
    floor = np.where(np.broadcast_to(non_negative, size), 0.0, -np.inf)

    def loss_at(b: Floats, z: Floats) -> float:
        return float((n * (z.clip(0) + np.log1p(np.exp(-np.abs(z)))) - y * z).sum() + ridge @ b**2 / 2)

    b = np.zeros(size) if start is None else start
    loss = loss_at(b, z := shift + x @ b)
    for _ in range(_MAX_STEPS):
        p = expit(z)
        gradient = x.T @ (n * p - y) + ridge * b
        information = _gram(x, n * p * (1 - p)) + np.diag(ridge)
        # Rounding in a sum of many rows can outweigh the ridge. Damping shortens a step, and moves no optimum.
        root = cholesky(information + np.diag(information.diagonal() * len(p) * np.finfo(float).eps))
        step = -cho_solve((root, False), gradient)
        if (b + step < floor).any():
            target = root @ b - solve_triangular(root, gradient, trans="T")
            step = np.maximum(lsq_linear(root, target, (floor, np.inf), "bvls", tol=1e-14).x, floor) - b
        if -gradient @ step < 1e-8:
            return LogitFit(b + step, information, gradient, loss)
        while (next_loss := loss_at(b + step, z := shift + x @ (b + step))) > loss + 1e-10 * abs(loss):
            step /= 2
        b, loss = b + step, next_loss
    raise ArithmeticError("The logistic fit did not converge.")


def _gram(x: sparse.csr_array, weights: Floats) -> Floats:
    half = _half_gram(x.indptr, x.indices, x.data, weights, x.shape[1])
    return half + half.T - np.diag(half.diagonal())


@njit(cache=True, nogil=True)
def _half_gram(ends: Ints, columns: Ints, values: Floats, weights: Floats, size: int) -> Floats:
    """x' diag(weights) x for a CSR matrix, with each pair of columns summed on one side of the diagonal only."""
    gram = np.zeros((size, size))
    for row in range(len(weights)):
        _add_row(gram, ends, columns, values, row, weights[row])
    return gram


@njit(cache=True, nogil=True, inline="always")
def _add_row(gram: Floats, ends: Ints, columns: Ints, values: Floats, row: int, weight: float) -> None:
    for first in range(ends[row], ends[row + 1]):
        weighted, column = weight * values[first], np.uintp(columns[first])
        for second in range(np.uintp(first), np.uintp(ends[row + 1])):
            gram[column, np.uintp(columns[second])] += weighted * values[second]


def fit_ridge_logit(x: sparse.csr_array, hits: ArrayLike, prior_variance: float) -> tuple[float, Floats]:
    """The intercept, which is not penalised, and the slopes, each with a normal prior around 0."""
    b = fit_ridge(with_intercept(x), hits, prior_variance).coefficients
    return float(b[0]), b[1:]


def ridge_logits_without_each(
    x: sparse.csr_array, hits: Bools, prior_variance: float | Floats, units: Ints, last_unit: int
) -> tuple[Floats, Floats]:
    """The intercept and slopes from all rows, and a row of them for each unit left out, by one Newton step.

    Unlike random folds, this depends on no seed, and each fit keeps nearly all the rows.
    """
    x = with_intercept(x)
    fit = fit_ridge(x, hits, prior_variance)
    p = expit(x @ fit.coefficients)
    steps = _steps_without(x.indptr, x.indices, x.data, p, hits - p, units.astype(np.int32), last_unit, fit.information)
    return fit.coefficients, fit.coefficients - steps


@njit(cache=True, nogil=True)
def _steps_without(
    ends: Ints,
    columns: Ints,
    values: Floats,
    p: Floats,
    residuals: Floats,
    units: np.ndarray,
    last: int,
    information: Floats,
) -> Floats:
    """For each unit, the information of the other rows solved against the unit's own gradient.

    Rows are read in their own order, for as many units at once as fit the processor's cache.
    """
    size = len(information)
    steps, at_once = np.zeros((last + 1, size)), max(1, 2**19 // size**2)
    for start in range(0, last + 1, at_once):
        halves = np.zeros((min(at_once, last + 1 - start), size, size))
        for row, unit in enumerate(units):
            if start <= unit < start + at_once:
                _add_row(halves[unit - start], ends, columns, values, row, p[row] * (1 - p[row]))
                for entry in range(ends[row], ends[row + 1]):
                    steps[unit, columns[entry]] += values[entry] * residuals[row]
        for unit, half in enumerate(halves, start):
            if half[0, 0]:
                steps[unit] = np.linalg.solve(information - half - half.T + np.diag(np.diag(half)), steps[unit])
    return steps


def own_log_odds(x: sparse.csr_array, coefficients: Floats, units: Ints) -> Floats:
    """Each row's log odds, by the row of `coefficients` for its unit."""
    return _own_log_odds(x.indptr, x.indices, x.data, coefficients, units)


@njit(cache=True, nogil=True)
def _own_log_odds(ends: Ints, columns: Ints, values: Floats, coefficients: Floats, units: Ints) -> Floats:
    log_odds = coefficients[:, 0][units]
    for row in range(len(units)):
        for entry in range(ends[row], ends[row + 1]):
            log_odds[row] += values[entry] * coefficients[units[row], columns[entry] + 1]
    return log_odds


def with_intercept(x: sparse.csr_array) -> sparse.csr_array:
    rows = x.shape[0]
    ones = sparse.csr_array((np.ones(rows), np.zeros(rows, np.int32), np.arange(rows + 1, dtype=np.int32)), (rows, 1))
    return sparse.hstack([ones, x], format="csr")


def fit_ridge(with_ones: sparse.csr_array, hits: ArrayLike, prior_variance: float | Floats) -> LogitFit:
    """The first column is the intercept's."""
    slopes = np.zeros(with_ones.shape[1] - 1)
    start = np.r_[logit(np.mean(np.asarray(hits))), slopes]
    return fit_signed_logit(with_ones, hits, False, penalty=np.r_[0, slopes + 1 / prior_variance], start=start)

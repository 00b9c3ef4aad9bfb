"""Logistic regression with some coefficients held at or above zero, which statsmodels does not offer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.special import expit

from core.arrays import Floats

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
    size = x.shape[1]
    ridge = np.broadcast_to(np.asarray(penalty) + _RIDGE, size)
    floor = np.where(np.broadcast_to(non_negative, size), 0.0, -np.inf)

    def loss_at(b: Floats) -> float:
        z = shift + x @ b
        return float((n * np.logaddexp(0, z) - y * z).sum() + ridge @ b**2 / 2)

    b = np.zeros(size) if start is None else start
    loss = loss_at(b)
    for _ in range(_MAX_STEPS):
        p = expit(shift + x @ b)
        gradient = x.T @ (n * p - y) + ridge * b
        information = x.T @ (x * (n * p * (1 - p))[:, None]) + np.diag(ridge)
        root = cholesky(information)
        target = root @ b - solve_triangular(root, gradient, trans="T")
        step = np.maximum(lsq_linear(root, target, (floor, np.inf), "bvls", tol=1e-14).x, floor) - b
        if -gradient @ step < 1e-8:
            return LogitFit(b + step, information, gradient, loss)
        while (next_loss := loss_at(b + step)) > loss + 1e-10 * abs(loss):
            step /= 2
        b, loss = b + step, next_loss
    raise ArithmeticError("The logistic fit did not converge.")

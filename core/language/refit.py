"""The paper's model refitted to a user's ratings, and set against other learners (study 2)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LassoCV
from sklearn.svm import SVR
from statsmodels.regression.linear_model import OLS

from core.arrays import Floats

LEARNERS = ("stepwise", "lasso", "support_vector", "forest", "mean")
# A support-vector fit takes time in the square of its rows.
_MAX_SUPPORT_VECTOR_ROWS = 5000


def forward_selection(x: Floats, y: Floats) -> list[int]:
    """Add the column that raises R-squared most, for as long as adjusted R-squared rises too."""
    centred = np.column_stack([x, y])
    centred = centred - centred.mean(axis=0)
    products, chosen = centred.T @ centred, list[int]()
    while (freedom := len(y) - len(chosen) - 1) > 2:
        lengths = products.diagonal()[:-1]
        gains = np.where(lengths > 1e-9, products[-1, :-1] ** 2 / np.maximum(lengths, 1e-9), 0)
        if gains[best := int(gains.argmax())] <= max(products[-1, -1] / freedom, 1e-12):
            break
        chosen.append(best)
        products = products - np.outer(products[best], products[best]) / products[best, best]
    return chosen


def fit_stepwise(logged: pd.DataFrame, y: Floats) -> Any:
    """statsmodels' least-squares result on `intercept` and the selected columns of ln(1 + count)."""
    selected = logged.iloc[:, sorted(forward_selection(logged.to_numpy(), y))]
    return OLS(y, selected.assign(intercept=1.0)).fit()


def predict(learner: str, logged: pd.DataFrame, y: Floats, held_out: pd.DataFrame, seed: int) -> Floats:
    """Selection and tuning see only the training rows."""
    if learner == "mean":
        return np.full(len(held_out), y.mean())
    if learner == "stepwise":
        weights = fit_stepwise(logged, y).params
        return np.asarray(held_out.assign(intercept=1.0)[weights.index] @ weights)
    models: dict[str, Callable[[], Any]] = {
        "lasso": lambda: LassoCV(cv=3, max_iter=10_000),
        "support_vector": SVR,
        "forest": lambda: RandomForestRegressor(60, min_samples_leaf=5, max_features=1 / 3, random_state=seed),
    }
    rows = np.random.default_rng(seed).permutation(len(y))
    rows = rows[:_MAX_SUPPORT_VECTOR_ROWS] if learner == "support_vector" else rows
    return models[learner]().fit(logged.to_numpy()[rows], y[rows]).predict(held_out.to_numpy())

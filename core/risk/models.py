"""The one risk-model interface, and the models that scikit-learn fits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from core.arrays import Bools, Floats
from core.risk.encoding import Encoding
from core.run.parallel import SERIAL, Workers


class RiskModel(Protocol):
    def predict(self, covariates: pd.DataFrame) -> Floats:
        """The probability of a hit for each row."""


class Learner(Protocol):
    def fit(self, covariates: pd.DataFrame, hits: Bools, seed: int, workers: Workers = SERIAL) -> RiskModel:
        """A model of `hits`. The same seed gives the same model for any `workers`."""


@dataclass(frozen=True)
class _Classifier:
    matrix: Callable[[pd.DataFrame], Any]
    estimator: Any

    def predict(self, covariates: pd.DataFrame) -> Floats:
        return self.estimator.predict_proba(self.matrix(covariates))[:, 1]


@dataclass(frozen=True)
class RidgeLogit:
    """Main effects only. Each coefficient has a normal prior with mean 0 and `prior_variance`."""

    prior_variance: float = 0.3

    def estimator(self) -> LogisticRegression:
        return LogisticRegression(C=self.prior_variance, solver="newton-cg", tol=1e-5)

    def fit(self, covariates: pd.DataFrame, hits: Bools, seed: int, workers: Workers = SERIAL) -> RiskModel:
        matrix = Encoding.learn(covariates).indicators
        return _Classifier(matrix, self.estimator().fit(matrix(covariates), hits))


@dataclass(frozen=True)
class BoostedTrees:
    trees: int = 100
    learning_rate: float = 0.06

    def fit(self, covariates: pd.DataFrame, hits: Bools, seed: int, workers: Workers = SERIAL) -> RiskModel:
        matrix = Encoding.learn(covariates, hits=hits).codes
        estimator = HistGradientBoostingClassifier(
            max_iter=self.trees,
            learning_rate=self.learning_rate,
            max_leaf_nodes=24,
            min_samples_leaf=40,
            l2_regularization=10.0,
            max_features=0.3,
            early_stopping=False,
            random_state=seed,
        )
        return _Classifier(matrix, estimator.fit(matrix(covariates), hits))


@dataclass(frozen=True)
class Forest:
    """A random forest. Unless `ranked_levels`, each level of a category is a covariate of its own."""

    trees: int = 100
    min_leaf: int = 10
    min_split: int = 2
    ranked_levels: bool = True

    def fit(self, covariates: pd.DataFrame, hits: Bools, seed: int, workers: Workers = SERIAL) -> RiskModel:
        encoding = Encoding.learn(covariates, hits=hits if self.ranked_levels else None)
        matrix = encoding.codes if self.ranked_levels else partial(_dense_indicators, encoding)
        estimator = RandomForestClassifier(
            self.trees,
            min_samples_leaf=self.min_leaf,
            min_samples_split=self.min_split,
            n_jobs=workers.jobs,
            random_state=seed,
        )
        workers.progress("Growing the forest", 0, 1)
        estimator.fit(matrix(covariates), hits)
        workers.progress("Growing the forest", 1, 1)
        # Threads would add up the trees' votes in a different order each time.
        return _Classifier(matrix, estimator.set_params(n_jobs=1))


def _dense_indicators(encoding: Encoding, covariates: pd.DataFrame) -> np.ndarray:
    return encoding.indicators(covariates).astype(np.float32).toarray()

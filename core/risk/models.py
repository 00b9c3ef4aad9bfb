"""The one risk-model interface, and the models that scikit-learn fits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from core.arrays import Bools, Floats
from core.risk.encoding import Encoding
from core.risk.signed_logit import fit_ridge_logit
from core.run.parallel import SERIAL, Workers

PRIOR_VARIANCE = 0.3
_MAX_ROWS_A_CLASS = 40_000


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
    offset: float = 0.0

    def predict(self, covariates: pd.DataFrame) -> Floats:
        return expit(logit(self.estimator.predict_proba(self.matrix(covariates))[:, 1]) + self.offset)


@dataclass(frozen=True)
class _Linear:
    encoding: Encoding
    intercept: float
    slopes: Floats

    def predict(self, covariates: pd.DataFrame) -> Floats:
        return expit(self.intercept + self.encoding.indicators(covariates) @ self.slopes)


@dataclass(frozen=True)
class RidgeLogit:
    """Main effects only. Each coefficient has a normal prior with mean 0."""

    def fit(self, covariates: pd.DataFrame, hits: Bools, seed: int, workers: Workers = SERIAL) -> RiskModel:
        encoding = Encoding.learn(covariates)
        return _Linear(encoding, *fit_ridge_logit(encoding.indicators(covariates), hits, PRIOR_VARIANCE))


@dataclass(frozen=True)
class BoostedTrees:
    """Of a very common outcome only a sample is used, and the log odds are corrected for it (case-control)."""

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
        missed, found = (min(1.0, _MAX_ROWS_A_CLASS / rows.sum()) for rows in (~hits, hits))
        kept = np.random.default_rng(seed).random(len(hits)) < np.where(hits, found, missed)
        return _Classifier(matrix, estimator.fit(matrix(covariates[kept]), hits[kept]), np.log(missed / found))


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

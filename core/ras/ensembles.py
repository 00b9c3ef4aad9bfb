"""The ensembles of the paper's appendix D that need no neural network. Each is fitted on the validation part."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from core.arrays import Bools, Floats

ENSEMBLES = ("average", "weighted", "median", "stacking")


def ensemble_chances(name: str, validation: Floats, lawful: Bools, test: Floats) -> Floats:
    """`validation` and `test` have a column of chances for each model."""
    if name == "median":
        return np.median(test, axis=1)
    if name == "stacking":
        search = GridSearchCV(LogisticRegression(max_iter=1000), {"alpha": [10, 1, 0.1]}, scoring="neg_log_loss", cv=5)
        return search.fit(validation, lawful).predict_proba(test)[:, 1]
    weights = np.array([abs(np.corrcoef(own, lawful)[0, 1]) if np.ptp(own) else 0 for own in validation.T])
    return np.average(test, axis=1, weights=weights if name == "weighted" and weights.any() else None)

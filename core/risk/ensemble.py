"""Models chosen, combined and calibrated in one step, on out-of-fold predictions (stacking)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.arrays import Bools, Floats, Ints
from core.risk.models import Learner, RiskModel
from core.risk.signed_logit import fit_signed_logit
from core.run.parallel import SERIAL, Workers
from core.run.seeds import child_seed

COMBINED = "combined"


@dataclass(frozen=True)
class Blend:
    """logit P = intercept + sum_m w_m logit P_m with w_m >= 0. A model with no weight is not chosen."""

    models: Mapping[str, RiskModel]
    weights: Mapping[str, float]
    intercept: float
    floor: float

    def predict(self, covariates: pd.DataFrame) -> Floats:
        total = np.full(len(covariates), self.intercept)
        for name, weight in self.weights.items():
            if weight > 0:
                total += weight * _log_odds(self.models[name].predict(covariates), self.floor)
        return expit(total)


@dataclass(frozen=True)
class Ensemble:
    """Blend k is trained and weighted without fold k. `out_of_fold` has a column for each model and the blend."""

    blends: tuple[Blend, ...]
    out_of_fold: pd.DataFrame


def fit_ensemble(
    learners: Mapping[str, Learner],
    covariates_without: Callable[[int], pd.DataFrame],
    hits: Bools,
    folds: Ints,
    seed: int,
    workers: Workers = SERIAL,
) -> Ensemble:
    """`covariates_without(k)` gives all rows' covariates, made without the outcomes of fold k."""
    labels = np.unique(folds).tolist()
    tasks = [
        _FoldTask(learner, covariates, hits[folds != fold], folds == fold, child_seed(seed, name, fold))
        for fold in labels
        for covariates in [covariates_without(fold)]
        for name, learner in learners.items()
    ]
    fitted = iter(workers.map(_fit_fold, tasks, "Fitting models", spread=True, resume=True))
    models: dict[int, dict[str, RiskModel]] = {fold: {} for fold in labels}
    predicted = np.empty((len(hits), len(learners)))
    for fold in labels:
        for column, name in enumerate(learners):
            models[fold][name], predicted[folds == fold, column] = next(fitted)

    floor = float(hits.mean()) / 100  # a forest can say 0, whose log odds would swamp the blend
    x = np.column_stack([np.ones(len(hits)), _log_odds(predicted, floor)])
    is_weight = np.arange(x.shape[1]) > 0
    blends, combined = [], np.empty(len(hits))
    for fold in labels:
        rest = folds != fold
        b = fit_signed_logit(x[rest], hits[rest], is_weight, start=is_weight / len(learners)).coefficients
        blends.append(Blend(models[fold], dict(zip(learners, b[1:].tolist(), strict=True)), float(b[0]), floor))
        combined[~rest] = expit(x[~rest] @ b)
    return Ensemble(tuple(blends), pd.DataFrame(predicted, columns=list(learners)).assign(**{COMBINED: combined}))


@dataclass(frozen=True)
class _FoldTask:
    learner: Learner
    covariates: pd.DataFrame
    training_hits: Bools
    held_out: Bools
    seed: int


def _fit_fold(task: _FoldTask) -> tuple[RiskModel, Floats]:
    model = task.learner.fit(task.covariates[~task.held_out], task.training_hits, task.seed)
    return model, model.predict(task.covariates[task.held_out])


def _log_odds(probabilities: Floats, floor: float) -> Floats:
    return logit(probabilities.clip(floor, 1 - floor))

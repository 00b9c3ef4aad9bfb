"""Each test stop's chance of a hit, from a model that saw neither its outcome nor anything later."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.arrays import Bools, Floats, Ints
from core.risk.encoding import in_blocks
from core.risk.ensemble import Ensemble, fit_ensemble
from core.risk.folds import Split, refuse_too_few
from core.risk.models import Learner, RiskModel
from core.risk.recalibration import Lines, Timeline, monthly_lines
from core.risk.recipes import Recipe
from core.run.parallel import SERIAL, Workers
from core.run.seeds import child_seed


class SplitData(Protocol):
    """One split's covariates, and the `hits` of its training rows."""

    split: Split
    hits: Bools

    def training(self, held_out: int | None) -> pd.DataFrame:
        """All the training rows, with no covariate made from the outcomes of the fold that is held out."""

    def testing(self) -> pd.DataFrame:
        """The rows to score."""


@dataclass(frozen=True)
class Prediction:
    """Row k of `replicates` comes from a model made without fold k of the stops that it learnt from.

    Their spread measures how much a result owes to those stops.
    """

    risk: Floats
    replicates: Floats

    def __getitem__(self, rows: Bools | Ints) -> Prediction:
        return Prediction(self.risk[rows], self.replicates[:, rows])

    def replaced(self, rows: Bools, other: Prediction) -> Prediction:
        return Prediction(np.where(rows, other.risk, self.risk), np.where(rows, other.replicates, self.replicates))


@dataclass(frozen=True)
class ExAnteModel:
    """The fitted models and the test stops' covariates. Test stop i's risk is the mean of `models[split_of[i]]`.

    Those of a calibrated recipe each lack a fold, and may each have `lines` that recalibrate them. Any other recipe
    has one model, and `refits` that each lack a fold.
    """

    covariates: pd.DataFrame
    split_of: Ints
    models: tuple[tuple[RiskModel, ...], ...]
    ensembles: tuple[Ensemble, ...]
    refits: tuple[tuple[RiskModel, ...], ...] = ()
    lines: tuple[Lines, ...] = ()

    def predict(self, workers: Workers = SERIAL, where: Bools | None = None, **changes: object) -> Prediction:
        """Score the test stops (NaN outside `where`) as if each covariate in `changes` had the given value."""
        covariates = self.covariates.assign(
            **{
                name: pd.Series(value, self.covariates.index, self.covariates[name].dtype)
                for name, value in changes.items()
            }
        )
        scores = self._scores(self.models, covariates, where, workers)
        if self.refits:
            return Prediction(scores[0], self._scores(self.refits, covariates, where, workers))
        return self._averaged(scores)

    def recalibrated(self, timeline: Timeline, workers: Workers = SERIAL) -> tuple[ExAnteModel, Prediction]:
        """With each month's risks corrected by the earlier test stops' outcomes. Each model's lines lack a fold of the
        days, so that the replicates show the lines' own error too.
        """
        scores = self._scores(self.models, self.covariates, None, workers)
        lines = (monthly_lines(score, timeline.without_fold(fold, len(scores))) for fold, score in enumerate(scores))
        model = replace(self, lines=tuple(lines))
        return model, model._averaged(scores)

    def _averaged(self, scores: Floats) -> Prediction:
        if self.lines:
            scores = np.array([lines.applied_to(score) for lines, score in zip(self.lines, scores, strict=True)])
        return Prediction(expit(logit(scores.clip(1e-12, 1 - 1e-12)).mean(axis=0)), scores)

    def _scores(
        self, by_split: Sequence[Sequence[RiskModel]], covariates: pd.DataFrame, where: Bools | None, workers: Workers
    ) -> Floats:
        scores = np.full((len(by_split[0]), len(covariates)), np.nan)
        for split, models in enumerate(by_split):
            rows = self.split_of == split
            if where is not None:
                rows &= where
            if rows.any():
                chosen = covariates[rows]
                tasks = [(model, chosen) for model in models]
                scores[:, rows] = workers.map(_predict, tasks, "Scoring stops", threads=True, spread=True)
        return scores


def fit_ex_ante(splits: Iterable[SplitData], recipe: Recipe, seed: int, workers: Workers = SERIAL) -> ExAnteModel:
    """Fit `recipe` on each split. The test stops of all of them are put in the order of their rows."""
    models: list[tuple[RiskModel, ...]] = []
    ensembles, refits, covariates, test_rows = [], [], [], []
    for number, data in enumerate(splits):
        folds, split_seed = data.split.folds, child_seed(seed, "model", number)
        refuse_too_few(data.hits, folds)
        if recipe.calibrated:
            ensembles.append(fit_ensemble(recipe.learners, data.training, data.hits, folds, split_seed, workers))
            models.append(ensembles[-1].blends)
        else:
            (learner,) = recipe.learners.values()
            models.append((learner.fit(data.training(None), data.hits, split_seed, workers),))
            if recipe.for_refits:
                refits.append(_refits(recipe.for_refits, data, split_seed, workers))
        covariates.append(data.testing())
        test_rows.append(data.split.test)
    order = np.argsort(np.concatenate(test_rows))
    split_of = np.repeat(np.arange(len(test_rows)), [len(rows) for rows in test_rows])
    return ExAnteModel(
        covariates=pd.concat(covariates).take(order),
        split_of=split_of[order],
        models=tuple(models),
        ensembles=tuple(ensembles),
        refits=tuple(refits),
    )


def _refits(learner: Learner, data: SplitData, seed: int, workers: Workers) -> tuple[RiskModel, ...]:
    kept = {fold: data.split.folds != fold for fold in np.unique(data.split.folds).tolist()}
    return tuple(
        learner.fit(data.training(fold)[rows], data.hits[rows], child_seed(seed, "refit", fold), workers)
        for fold, rows in kept.items()
    )


def _predict(task: tuple[RiskModel, pd.DataFrame]) -> Floats:
    return np.concatenate([task[0].predict(block) for block in in_blocks(task[1])])

"""Each test stop's chance of a hit, from a model that saw neither its outcome nor anything later."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.risk.covariates import LOCAL_RATE
from core.risk.encoding import in_blocks
from core.risk.ensemble import Ensemble, fit_ensemble
from core.risk.evaluation import MIN_TRAINING_HITS
from core.risk.folds import FOLDS
from core.risk.local_rate import local_hit_rate
from core.risk.models import RiskModel
from core.risk.recipes import Recipe
from core.run.parallel import SERIAL, Workers
from core.run.seeds import child_seed


@dataclass(frozen=True)
class Split:
    """Row positions to train on and to score, and a fold for each training row."""

    train: Ints
    test: Ints
    folds: Ints


@dataclass(frozen=True)
class Prediction:
    """Row k of `replicates` comes from a model made without fold k of the training stops.

    Their spread measures how much a result owes to the training sample. An uncalibrated recipe has one row.
    """

    replicates: Floats

    @cached_property
    def risk(self) -> Floats:
        return expit(logit(self.replicates.clip(1e-12, 1 - 1e-12)).mean(axis=0))

    def __getitem__(self, rows: Bools | Ints) -> Prediction:
        return Prediction(self.replicates[:, rows])


@dataclass(frozen=True)
class ExAnteModel:
    """The fitted models and the test stops' covariates. Test stop i is scored by `models[split_of[i]]`."""

    covariates: pd.DataFrame
    split_of: Ints
    models: tuple[tuple[RiskModel, ...], ...]
    ensembles: tuple[Ensemble, ...]

    def predict(self, workers: Workers = SERIAL, where: Bools | None = None, **changes: object) -> Prediction:
        """Score the test stops (NaN outside `where`) as if each covariate in `changes` had the given value."""
        covariates = self.covariates.assign(
            **{
                name: pd.Series(value, self.covariates.index, self.covariates[name].dtype)
                for name, value in changes.items()
            }
        )
        replicates = np.full((len(self.models[0]), len(covariates)), np.nan)
        for split, models in enumerate(self.models):
            rows = (self.split_of == split) & (True if where is None else where)
            if rows.any():
                tasks = [(model, chosen) for chosen in [covariates[rows]] for model in models]
                replicates[:, rows] = workers.map(_predict, tasks, "Scoring stops", threads=True, spread=True)
        return Prediction(replicates)


def previous_year_rates(stops: pd.DataFrame, history: pd.DataFrame) -> tuple[Floats, dict[int, int]]:
    """Each stop's local hit rate among the stops of `history` in the year before, whose `hit` is known.

    Also gives, for each year, how many located stops that year before had.
    """
    rates, used = np.full(len(stops), np.nan), {}
    for year in np.unique(stops["year"]).tolist():
        before = history.loc[(history["year"] == year - 1) & history["x_km"].notna(), ["x_km", "y_km", "hit"]]
        rows = (stops["year"] == year).to_numpy()
        rates[rows] = local_hit_rate(_points(stops)[rows], _points(before), before["hit"])
        used[year] = len(before)
    return rates, used


def fit_ex_ante(
    stops: pd.DataFrame,
    covariates: pd.DataFrame,
    splits: list[Split],
    history_sizes: Mapping[int, int],
    recipe: Recipe,
    seed: int,
    workers: Workers = SERIAL,
) -> ExAnteModel:
    """Fit `recipe` on each split. Test stops keep the order of their rows in `stops`.

    `covariates` holds the previous year's local hit rate. For a year with no such history, the rate comes
    from the training stops instead, and never from a stop's own fold.
    """
    borrows = stops["year"].map(history_sizes).to_numpy() == 0
    models: list[tuple[RiskModel, ...]] = []
    ensembles, scored = [], []
    for number, split in enumerate(splits):
        design = _Design(stops, covariates, borrows, split, recipe)
        _check_enough(design.hits, split.folds)
        split_seed = child_seed(seed, "model", number)
        if recipe.calibrated:
            ensembles.append(
                fit_ensemble(recipe.learners, design.training, design.hits, split.folds, split_seed, workers)
            )
            models.append(ensembles[-1].blends)
        else:
            (learner,) = recipe.learners.values()
            models.append((learner.fit(design.training(None), design.hits, split_seed, workers),))
        scored.append(design.testing())
    order = np.argsort(np.concatenate([split.test for split in splits]))
    split_of = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    return ExAnteModel(pd.concat(scored).take(order), split_of[order], tuple(models), tuple(ensembles))


class _Design:
    """One split's covariates, with local hit rates filled in from its training stops where needed."""

    def __init__(
        self, stops: pd.DataFrame, covariates: pd.DataFrame, borrows: Bools, split: Split, recipe: Recipe
    ) -> None:
        self.points, self.covariates, self.borrows = _points(stops), covariates, borrows
        self.split, self.recipe = split, recipe
        self.hits = stops["hit"].to_numpy(bool)[split.train]
        self.training_rows = covariates.take(split.train)

    def training(self, held_out: int | None) -> pd.DataFrame:
        train, folds = self.split.train, self.split.folds
        rates = self.training_rows[LOCAL_RATE].to_numpy(copy=True)
        for fold in np.unique(folds[self.borrows[train]]):
            rows = self.borrows[train] & (folds == fold)
            rates[rows] = self._rates(train[rows], (folds != fold) & (folds != held_out))
        return self.recipe.prepare(self.training_rows, rates)

    def testing(self) -> pd.DataFrame:
        test = self.split.test
        rates = self.covariates[LOCAL_RATE].to_numpy()[test]
        rates[self.borrows[test]] = self._rates(test[self.borrows[test]], np.ones(len(self.hits), bool))
        return self.recipe.prepare(self.covariates.take(test), rates)

    def _rates(self, rows: Ints, usable: Bools) -> Floats:
        sources = self.points[self.split.train]
        usable = usable & ~np.isnan(sources[:, 0])
        return local_hit_rate(self.points[rows], sources[usable], self.hits[usable])


def _check_enough(hits: Bools, folds: Ints) -> None:
    if min(hits.sum(), (~hits).sum()) < MIN_TRAINING_HITS:
        raise InputError(
            f"The {len(hits):,} stops to train on have fewer than {MIN_TRAINING_HITS} hits, or as few misses: "
            "too few to fit a model. Give more stops: whole years of records, or more years with --train."
        )
    if min(len(np.unique(folds[hits])), len(np.unique(folds[~hits]))) < 3 or len(np.unique(folds)) < FOLDS:
        raise InputError(
            "The stops to train on, or their hits, fall on too few days to check a model on other days. "
            "Check the date column, or give a longer period."
        )


def _points(stops: pd.DataFrame) -> Floats:
    return stops[["x_km", "y_km"]].to_numpy()


def _predict(task: tuple[RiskModel, pd.DataFrame]) -> Floats:
    return np.concatenate([task[0].predict(block) for block in in_blocks(task[1])])

"""Section 2.2: an ex ante probability for each test stop."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.report.groups import Group
from core.risk.ex_ante import ExAnteModel, Prediction, fit_ex_ante
from core.risk.recipes import Recipe
from core.run.parallel import Workers
from core.uncertainty import Interval, jackknife_margin
from studies.stop_frisk.sample import Sample

REFERENCE = "white"
COMPARED = ("black", "hispanic")
MAIN_RACES = (*COMPARED, REFERENCE)


@dataclass(frozen=True)
class Scored:
    sample: Sample
    model: ExAnteModel
    prediction: Prediction

    @property
    def test(self) -> Group:
        return self.sample.test

    @property
    def risk(self) -> Floats:
        return self.prediction.risk


def score_stops(sample: Sample, recipe: Recipe, seed: int, workers: Workers) -> Scored:
    model = fit_ex_ante(sample.stops, sample.covariates, sample.splits, sample.history_sizes, recipe, seed, workers)
    return Scored(sample, model, model.predict(workers))


def with_model_error(interval: Interval, statistic: Callable[..., float], *predictions: Prediction) -> Interval:
    """Widen an interval by how far `statistic` of the risks moves when a fold of the training stops is left out."""
    replicates = [statistic(*risks) for risks in zip(*(p.replicates for p in predictions), strict=True)]
    return interval.widened(jackknife_margin(replicates)) if len(replicates) > 1 else interval


def pair(test: Group, race: str) -> Group:
    """The stops of one race together with the reference group's."""
    return test.where(f"{race} or {REFERENCE}", np.asarray(test.frame["race"].isin([race, REFERENCE])))

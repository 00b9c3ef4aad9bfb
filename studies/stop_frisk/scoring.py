"""Section 2.2: an ex ante probability for each test stop."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.report.groups import Group
from core.risk.ex_ante import ExAnteModel, Prediction, fit_ex_ante
from core.risk.local_history import WithLocalRates
from core.risk.recalibration import Timeline
from core.risk.recipes import Recipe, default_recipe, published_recipe
from core.run.parallel import Workers
from core.uncertainty import Interval, jackknife_margin, mean_interval
from studies.stop_frisk.options import Options
from studies.stop_frisk.sample import Sample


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


def recipe_for(options: Options, sample: Sample, model: str) -> Recipe:
    return published_recipe(model) if options.as_published else default_recipe(model, len(sample.training))


def score_stops(sample: Sample, recipe: Recipe, seed: int, workers: Workers) -> Scored:
    splits = (
        WithLocalRates(sample.stops, sample.covariates, split, without_history=sample.without_history, recipe=recipe)
        for split in sample.splits
    )
    model = fit_ex_ante(splits, recipe, seed, workers)
    if not recipe.calibrated or len(sample.splits) > 1:  # a year that is cross-fitted has no later one to drift in
        return Scored(sample, model, model.predict(workers))
    test = sample.stops.take(sample.splits[0].test)
    timeline = Timeline.of(test["date"], test["hit"].to_numpy(bool), years=test["year"].to_numpy(np.intp))
    return Scored(sample, *model.recalibrated(timeline, workers))


def with_model_error(interval: Interval, statistic: Callable[..., float], *predictions: Prediction) -> Interval:
    """Widen an interval by how far `statistic` of the risks moves when a fold of the training stops is left out."""
    replicates = [statistic(*risks) for risks in zip(*(p.replicates for p in predictions), strict=True)]
    return interval.widened(jackknife_margin(replicates)) if len(replicates) > 1 else interval


def mean_risk(group: Group, prediction: Prediction) -> Interval:
    """Here and below, predictions cover all the test stops."""
    if not len(group):
        return Interval()
    chosen = prediction[group.at]
    return with_model_error(mean_interval(chosen.risk, group["cluster"]), np.mean, chosen).clipped()


def mean_change(group: Group, before: Prediction, after: Prediction) -> Interval:
    if not len(group):
        return Interval()
    before, after = before[group.at], after[group.at]
    change = mean_interval(after.risk - before.risk, group["cluster"])
    return with_model_error(change, lambda new, old: (new - old).mean(), after, before)

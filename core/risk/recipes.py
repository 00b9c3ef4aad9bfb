"""Which models a name stands for, by default and as published."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.risk.covariates import LOCAL_RATE, YEAR
from core.risk.models import BoostedTrees, Forest, Learner, RidgeLogit
from core.risk.sgd import PairwiseSgd

# Past this many training stops a forest costs more than the other models together.
LARGE_SAMPLE = 50_000
MODELS = ("blend", "sgd", "forest", "boosted", "logit")


@dataclass(frozen=True)
class Recipe:
    """A calibrated recipe blends its learners on out-of-fold predictions. Any other has one, used as it is.

    That one is fitted again without each fold, in the quicker form `for_refits`, to show what it owes to its sample.
    """

    learners: Mapping[str, Learner]
    calibrated: bool
    for_refits: Learner | None = None

    def prepare(self, covariates: pd.DataFrame, local_rates: Floats) -> pd.DataFrame:
        prepared = covariates.copy(deep=False)
        prepared[LOCAL_RATE] = local_rates
        if self.calibrated:
            # A held-out period cannot vouch for a year's trend or a month's effect, so both are left out.
            for name in {YEAR, "month"}.intersection(prepared):
                del prepared[name]
            prepared[LOCAL_RATE] = np.log(local_rates + 0.01)
            if "observed_minutes" in prepared:
                prepared["observed_minutes"] = np.log1p(covariates["observed_minutes"])
        return prepared


def default_recipe(model: str, training_stops: int) -> Recipe:
    large = training_stops > LARGE_SAMPLE
    logit: dict[str, Learner] = {"logit": RidgeLogit()}
    boosted: dict[str, Learner] = {"boosted": BoostedTrees(50, 0.15) if large else BoostedTrees()}
    forest: dict[str, Learner] = {"forest": Forest()}
    sgd: dict[str, Learner] = {f"sgd at rate {rate}": PairwiseSgd(4, rate) for rate in (0.05, 0.15)}
    blend = logit | boosted if large else logit | boosted | forest
    forests = forest | {"forest with larger leaves": Forest(min_leaf=100)}
    return Recipe({"blend": blend, "logit": logit, "boosted": boosted, "forest": forests, "sgd": sgd}[model], True)


def published_recipe(model: str) -> Recipe:
    """Footnotes 6 and 21 of Goel, Rao and Shroff (2016). The paper has no boosted or main-effects model."""
    sgd = PairwiseSgd(unscaled=(LOCAL_RATE, YEAR))
    forest = Forest(trees=1000, min_leaf=1, min_split=10, ranked_levels=False)
    learners: dict[str, Learner] = {"sgd": sgd, "forest": forest, "boosted": BoostedTrees(), "logit": RidgeLogit()}
    quicker: dict[str, Learner] = {"sgd": replace(sgd, shuffles=10), "forest": replace(forest, trees=100)}
    return Recipe({model: learners[model]}, calibrated=False, for_refits=(learners | quicker)[model])

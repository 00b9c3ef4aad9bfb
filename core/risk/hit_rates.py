"""The hit-rate model, from a frame and the names of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.estimators.columns import cluster_codes, covariate_frame, yes_or_no
from core.estimators.result import Result
from core.report.charts import Axis, Chart, Guide, Series
from core.risk.days import dates_in, days_in
from core.risk.evaluation import auc, calibration_slope, percent_bins
from core.risk.ex_ante import fit_ex_ante
from core.risk.folds import Split, cross_fitted_splits, forward_split
from core.risk.recalibration import Timeline
from core.risk.recipes import MODELS, default_recipe
from core.uncertainty import Interval, rate_interval

MIN_STOPS_A_BIN = 100


@dataclass(frozen=True, repr=False, eq=False)
class HitRateModel(Result):
    """`risk` has the frame's index, and is NaN for a row that was only trained on.

    `auc`, `calibration_slope` and the table check it against the outcomes of the rows that it scored.
    `missing_outcomes` counts the rows that could be neither trained on nor checked.
    """

    risk: pd.Series
    auc: Interval
    calibration_slope: Interval
    calibration: pd.DataFrame
    missing_outcomes: int

    def to_frame(self) -> pd.DataFrame:
        """A row for each band of risk. `expected` is its mean risk, and `value` its hit rate: `count` of `n`."""
        return self.calibration.copy()

    def chart(self) -> Chart:
        expected, value, low, high = (self.calibration[name].tolist() for name in ("expected", "value", "low", "high"))
        points = Series("", expected, value, joined=False, low=low, high=high)
        axes = Axis("Expected hit rate"), Axis("Observed hit rate")
        return Chart("Hit rates, by predicted chance", *axes, [points], [Guide("Perfect calibration")])


def hit_rate_model(
    frame: pd.DataFrame,
    *,
    outcome: str,
    covariates: Sequence[str],
    train: str | None = None,
    date: str | None = None,
    cluster: str | None = None,
    model: str = "blend",
    seed: int = 0,
) -> HitRateModel:
    """Each stop's chance of a hit, from a model that never saw its outcome (after Goel, Rao and Shroff, 2016).

        logit P(hit | x) = a + sum_m w_m logit p_m(x),  with w_m >= 0

    Each p_m is a candidate model. a and w are fitted to their out-of-fold predictions within the training rows.
    Given both `train` and `date`, each month's chances are then recalibrated on the scored rows of the 12 before it.

    Parameters
    ----------
    frame : a row for each stop.
    outcome : the yes-or-no column that says whether the stop was a hit. A row without one is scored, but is neither
        trained on nor checked.
    covariates : the columns that the officer knew before the stop. Numbers count as amounts, so give a code, such as
        a precinct's, as text or a category. A row with a missing value stays in, and the model is told of it.
    train : a yes-or-no column. The model is trained where it is yes, and scores the other rows. By default every row
        is scored, each fifth of the days by a model that was trained on the rest.
    date : the column of dates. A day's stops are then kept in one fold. By default rows are dealt out at random.
    cluster : a column, such as the precinct, within which stops may be alike. It changes only the intervals.
    model : "blend", "logit", "boosted", "forest" or "sgd".
    seed : of the folds and the models.

    Examples
    --------
    >>> from core.simulate import City
    >>> stops = City(stops=4000, years=(2015,), weapon_share=1).year(2015)
    >>> known = ["suspicious_object", "suspicious_bulge", "location"]
    >>> fit = hit_rate_model(stops, outcome="weapon_found", covariates=known, date="date", model="logit")
    >>> fit.auc.low > 0.6
    True
    >>> list(fit.to_frame())
    ['risk', 'expected', 'value', 'low', 'high', 'n', 'count']
    """
    if model not in MODELS:
        raise InputError(f"model: there is no {model!r}. Choose from {', '.join(MODELS)}.")
    hits, known = yes_or_no(frame, outcome)
    if outcome in ([covariates] if isinstance(covariates, str) else covariates):
        raise InputError(f"covariates: {outcome} is the outcome, which is not known before the stop. Leave it out.")
    columns, clusters = covariate_frame(frame, covariates), cluster_codes(frame, cluster)
    splits = _splits(frame, train=train, known=known, days=days_in(frame, date, seed), seed=seed)
    trained = np.unique(np.concatenate([split.train for split in splits] or [np.zeros(0, np.intp)]))
    if not columns.take(trained).notna().any(axis=None):
        raise InputError(f"No row to train on has both {outcome} and a covariate. Check those columns.")

    recipe = default_recipe(model, len(trained))
    fitted = fit_ex_ante((_AsGiven(columns, hits, split) for split in splits), recipe, seed)
    risk, scored = np.full(len(frame), np.nan), np.sort(np.concatenate([split.test for split in splits]))
    if train is None or date is None:
        risk[scored] = fitted.predict().risk
    else:
        timeline = Timeline.of(dates_in(frame, date).take(scored), hits[scored], known=known[scored])
        risk[scored] = fitted.recalibrated(timeline)[1].risk

    checked = known & ~np.isnan(risk)
    checks = risk[checked], hits[checked], None if clusters is None else clusters[checked]
    return HitRateModel(
        risk=pd.Series(risk, frame.index, name="risk"),
        auc=auc(*checks),
        calibration_slope=calibration_slope(*checks),
        calibration=_calibration(*checks),
        missing_outcomes=int((~known).sum()),
    )


class _AsGiven:
    """A split of covariates that owe nothing to any outcome."""

    def __init__(self, covariates: pd.DataFrame, hits: Bools, split: Split) -> None:
        self.split, self.hits = split, hits[split.train]
        self._training, self._testing = covariates.take(split.train), covariates.take(split.test)

    def training(self, held_out: int | None) -> pd.DataFrame:
        return self._training

    def testing(self) -> pd.DataFrame:
        return self._testing


def _splits(frame: pd.DataFrame, *, train: str | None, known: Bools, days: Ints, seed: int) -> list[Split]:
    if train is None:
        return [
            Split(split.train[known[split.train]], split.test, split.folds[known[split.train]])
            for split in cross_fitted_splits(days, seed)
        ]
    in_training, is_marked = yes_or_no(frame, train)
    if not is_marked.all():
        raise InputError(f"{train} is missing in {(~is_marked).sum():,} rows. Say whether each is to be trained on.")
    if in_training.all():
        raise InputError(f"{train} is yes in every row, so none is left to score. Leave train out to score them all.")
    return [forward_split(days, np.flatnonzero(in_training & known), np.flatnonzero(~in_training))]


def _calibration(risk: Floats, hits: Bools, clusters: Ints | None) -> pd.DataFrame:
    rows = []
    if len(risk):
        bins, names = percent_bins(risk, MIN_STOPS_A_BIN)
        for number, name in enumerate(names):
            inside = bins == number
            rate = rate_interval(hits[inside], None if clusters is None else clusters[inside])
            rows.append((name, risk[inside].mean(), rate.value, rate.low, rate.high, inside.sum(), hits[inside].sum()))
    return pd.DataFrame(rows, columns=["risk", "expected", "value", "low", "high", "n", "count"])

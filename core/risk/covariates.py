"""What an officer knew before the stop: the covariates of Goel, Rao and Shroff's section 2.2."""

import calendar

import numpy as np
import pandas as pd

from core.records.stops import CIRCUMSTANCES

LOCAL_RATE = "local_hit_rate"
YEAR = "year"
_KEPT = ("sex", "race", "build", "location", "setting", "radio_run", "in_uniform", *CIRCUMSTANCES)
_MEASURED = ("height", "weight", "age", "observed_minutes")
_BLOCKS = [f"{hour:02}:00-{hour + 3:02}:59" for hour in range(0, 24, 4)]


def pre_stop_covariates(stops: pd.DataFrame) -> pd.DataFrame:
    """Only the fields named here reach a model, so nothing recorded after the stop can."""
    dates = stops["date"].dt
    return stops[[*_KEPT, *_MEASURED]].assign(
        precinct=stops["precinct"].astype("Int16").astype("category"),
        month=_levels(dates.month - 1, list(calendar.month_name)[1:]),
        weekday=_levels(dates.day_of_week, list(calendar.day_name)),
        time=_levels(stops["minute"] // 240, _BLOCKS),
    )


def _levels(positions: pd.Series, names: list[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(positions.fillna(-1).astype(np.int8), names)

"""A user's column of dates, as the days that folds are made of."""

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.errors import InputError
from core.estimators.columns import column, labels


def days_in(frame: pd.DataFrame, date: str | None, seed: int) -> Ints:
    """Rows without a date share a day. With no such column each row is its own day, in a random order."""
    if date is None:
        return np.random.default_rng(seed).permutation(len(frame))
    return pd.factorize(dates_in(frame, date).dt.date, sort=True)[0] + 1


def dates_in(frame: pd.DataFrame, date: str) -> pd.Series:
    dates = column(frame, date)
    if dates.dtype.kind != "M":
        texts = labels(frame, date).astype("string")
        dates = pd.to_datetime(texts.str.strip().str[:10], format="%Y-%m-%d", errors="coerce")
        if (unread := dates.isna() & texts.notna()).any():
            raise InputError(
                f"{date} must hold dates, or text like 2023-07-01, but it holds {texts[unread].iloc[0]!r}. "
                "Convert it with pandas.to_datetime."
            )
    return dates

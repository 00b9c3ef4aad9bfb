"""What the records say of a stop's circumstances, as columns to adjust for."""

import calendar
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.disparity.matching import can_be_matched_on
from core.records.subsets.controls import go_with_the_groups, without_the_compared
from studies.monitor.periods import month_name

_MAX_LEVELS, _MIN_LEVEL_STOPS, _MAX_TIME_LEVELS = 200, 20, 48
COORDINATES = ["x_km", "y_km"]
# These were so before the officer chose anything. Other circumstances are the officer's word, written afterwards.
_GIVEN = ("began", "radio_run", "call_for_service", "witness_on_scene", "location", "setting")


def recorded_controls(
    stops: pd.DataFrame, *, month: Floats, age_group: pd.DataFrame, circumstances: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """Those of `when`, `where`, `why`, `who` and `officer` that vary. `age_group` has that column, or none."""
    parts = {
        "when": _when(stops, month),
        "where": stops.filter(["district", *COORDINATES]),
        "why": stops.filter(["stop_type", "reason", *circumstances]),
        "who": stops.filter(["sex", "age"]).join(age_group).join(stops["race"]),
    }
    parts = {name: part.assign(**{c: _pooled(part[c]) for c in part}) for name, part in parts.items()} | {
        "officer": stops.filter(["officer"])
    }
    return {name: part[[c for c in part if part[c].nunique(dropna=False) > 1]] for name, part in parts.items()}


def for_comparing(controls: dict[str, pd.DataFrame], groups: pd.Series) -> dict[str, pd.DataFrame]:
    """Without whatever restates the groups, officers who have a stop or two each, and the parts that are empty."""
    where = controls["where"]
    if set(COORDINATES) <= set(where) and go_with_the_groups(where[COORDINATES], groups):
        controls = controls | {"where": where.drop(columns=COORDINATES)}
    officer = controls["officer"]
    if "officer" in officer and (go_with_the_groups(officer, groups) or not can_be_matched_on(officer["officer"])):
        controls = {name: part for name, part in controls.items() if name != "officer"}
    parts = {name: without_the_compared(part, groups) for name, part in controls.items()}
    return {name: part for name, part in parts.items() if len(part.columns)}


def in_the_account(control: str, circumstances: Sequence[str]) -> bool:
    """Whether it is part of the officer's own account of why the stop was made."""
    return control in ("reason", *circumstances) and control not in _GIVEN


def _when(stops: pd.DataFrame, month: Floats) -> pd.DataFrame:
    columns = {}
    if not np.isnan(month).all():
        span = np.ptp(month[~np.isnan(month)])
        width = next((months for months in (1, 3) if span < _MAX_TIME_LEVELS * months), 12)
        months = pd.Series(month // width * width, stops.index).astype("Int32").astype("category")
        columns["month"] = months.cat.rename_categories(month_name)
    elif "year" in stops:
        columns["year"] = stops["year"].astype("Int16").astype("category")
    if "date" in stops:
        weekdays = stops["date"].dt.day_of_week.astype("Int8").astype("category")
        columns["weekday"] = weekdays.cat.rename_categories(dict(enumerate(calendar.day_name)))
    if "minute" in stops:
        blocks = (stops["minute"] // 180).astype("Int8").astype("category")
        columns["time"] = blocks.cat.rename_categories(lambda block: f"{3 * block:02}:00 to {3 * block + 2:02}:59")
    return pd.DataFrame(columns, stops.index)


def _pooled(column: pd.Series) -> pd.Series:
    """Rare levels become one, so that free text cannot swell a model."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    commonest = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")[:_MAX_LEVELS]
    return column.cat.set_categories(commonest.index[commonest >= _MIN_LEVEL_STOPS].tolist())

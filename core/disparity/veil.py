"""The veil of darkness of Grogger and Ridgeway: is a group stopped less once it is hard to see who is driving?"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from math import isnan, nan

import numpy as np
import pandas as pd

from core.analysis.comparison import Comparison
from core.arrays import Ints
from core.disparity.darkness import MIN_STOPS, darkness_coefficient
from core.disparity.twilight import Place, in_the_twilight_hours
from core.errors import InputError
from core.estimators import columns
from core.estimators.clocks import days_and_minutes
from core.estimators.result import Result, interval_chart
from core.report.charts import Axis, Chart
from core.uncertainty import Interval, degrees_of_freedom
from geo.sun import time_zone as zone_at

CLOCK_CHANGE_DAYS = 30
_MAX_LATITUDE = 66
_HARMONICS = 3


@dataclass(frozen=True)
class DarknessFit:
    """`rows` are the positions in the frame of the stops that it used."""

    coefficient: Interval
    p_value: float
    rows: Ints


@dataclass(frozen=True, repr=False)
class VeilOfDarkness(Result):
    """`fits` are by group and then by model."""

    comparison: Comparison
    fits: Mapping[Hashable, Mapping[str, DarknessFit]]

    def p_value(self, level: Hashable) -> float:
        """That of the `seasons` model, or 1 if the changes of the clocks contradict it."""
        seasons, near = (self.fits[level][model] for model in ("seasons", "clock_change"))
        return 1.0 if contradicts(near.coefficient, seasons.coefficient) else seasons.p_value

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (level, model, *astuple(fit.coefficient), len(fit.rows), fit.p_value)
            for level, fits in self.fits.items()
            for model, fit in fits.items()
        ]
        return pd.DataFrame(rows, columns=["group", "model", "value", "low", "high", "n", "p_value"])

    def chart(self) -> Chart:
        table = self.to_frame()
        table["group"] = table["group"].astype(str) + ": " + table["model"].astype(str)
        axis = Axis(f"Change after dusk in the log odds, against {self.comparison.reference}", percent=False)
        return interval_chart("The veil of darkness: below 0 suggests profiling", table, axis)


def contradicts(near_clock_changes: Interval, seasons: Interval) -> bool:
    """Whether the first rules out an effect as strong as the second."""
    return near_clock_changes.low > seasons.value if seasons.value < 0 else near_clock_changes.high < seasons.value


def veil_of_darkness(
    frame: pd.DataFrame,
    *,
    group: str,
    reference: Hashable,
    date: str,
    time: str | None = None,
    place: Place | None = None,
    coordinates: tuple[str, str] | None = None,
    time_zone: str | None = None,
    covariates: Sequence[str] = (),
    levels: Iterable[Hashable] | None = None,
    cluster: str | None = None,
    min_count: int = MIN_STOPS,
) -> VeilOfDarkness:
    """How the odds that a stopped driver is of a group, and not of the reference, change after dusk.

        logit P(group) = a + value * dark + spline(clock time) + controls

    The `basic` model has no controls. `controls` has the covariates, the weekday and the year. Both are fooled if who
    drives changes with the season. `seasons` adds a smooth yearly curve, the same at all hours, and is the one that
    `.p_value(group)` tests. `clock_change` checks it on the 30 days on each side of a change of the clocks, when
    darkness jumps by an hour overnight.

    Parameters
    ----------
    frame : a row for each vehicle stop. One that lacks its group, date or time is not counted.
    group, reference : the column of groups, and the value in it that the others are compared with.
    date : the column of dates, or of text such as 2023-07-01. It may have the time too.
    time : the column of local clock times, such as "21:30", if that is apart.
    place : the latitude and longitude at which to reckon dusk. By default, the middle of the `coordinates`.
    coordinates : the columns of each stop's latitude and longitude.
    time_zone : of the clocks, such as "America/Chicago". By default, the place's.
    covariates : further columns to adjust for, such as the district.
    levels : the groups to compare. By default, all.
    cluster : a column, such as the officer, whose rows may be alike. Days are always tried, and the wider is given.
    min_count : the stops that each side needs in the light and in the dark.

    Examples
    --------
    >>> from core.simulate import Patrol
    >>> stops = Patrol(60_000, darkness=-1).people().query("stop_type == 'vehicle'")
    >>> veil = veil_of_darkness(
    ...     stops, group="race", reference="white", date="date", time="time", coordinates=("latitude", "longitude")
    ... )
    >>> coefficient = veil.fits["black"]["seasons"].coefficient
    >>> coefficient.low < -1 < coefficient.high < 0
    True
    """
    groups, comparison = columns.groups(frame, group, reference, levels)
    reference = comparison.reference
    stops = _coordinates(frame, coordinates)
    centre = _centre(stops, place)
    stops["date"], stops["minute"] = days_and_minutes(frame, date, time, time_zone or zone_at(*centre))
    evening = in_the_twilight_hours(stops, centre, time_zone)
    x = columns.covariate_frame(frame, covariates, never=[group]) if len(covariates) else stops[[]]
    clusters = columns.cluster_codes(frame, cluster)
    fits = {}
    for level in comparison.levels:
        pair = evening[groups.isin([level, reference]).to_numpy()[evening.index]]
        pair = pair.assign(in_group=(groups == level).to_numpy()[pair.index])
        fits[level] = {
            model: _fit(pair.loc[controls.index], controls, clusters, min_count)
            for model, controls in _controls_by_model(pair, x.take(pair.index)).items()
        }
    return VeilOfDarkness(comparison, fits)


def _coordinates(frame: pd.DataFrame, names: tuple[str, str] | None) -> pd.DataFrame:
    if names is None:
        return pd.DataFrame(index=pd.RangeIndex(len(frame)))
    latitude, longitude = (columns.numbers(frame, name) for name in names)
    possible = (np.abs(latitude) <= _MAX_LATITUDE) & (np.abs(longitude) <= 180) & (latitude != 0) & (longitude != 0)
    return pd.DataFrame({"latitude": latitude, "longitude": longitude}).where(pd.Series(possible), axis=0)


def _centre(stops: pd.DataFrame, place: Place | None) -> Place:
    if place is None and "latitude" in stops:
        place = stops["latitude"].median(), stops["longitude"].median()
    if place is None or not (abs(place[0]) <= _MAX_LATITUDE and abs(place[1]) <= 180):
        raise InputError(
            "Dusk needs a place. Give place=(latitude, longitude), or their two columns as coordinates, in degrees "
            f"and in that order. West is negative, and the latitude must be within {_MAX_LATITUDE} of the equator."
        )
    return place


def _controls_by_model(stops: pd.DataFrame, covariates: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Near a change of the clocks, who drives drifts slowly, which a trend for each season takes up."""
    days = pd.DatetimeIndex(stops["date"])
    common = covariates.add_prefix("given ").assign(weekday=pd.Categorical(days.day_of_week))
    spring = pd.DatetimeIndex(stops["clock_change"]).month < 7
    around_changes = common.assign(
        change=stops["clock_change"].astype("category"),
        spring_trend=stops["days_after"] * spring,
        autumn_trend=stops["days_after"] * ~spring,
    )
    by_year = common.assign(year=pd.Categorical(days.year))
    angle = 2 * np.pi * days.day_of_year.to_numpy() / 365.25
    waves = {f"{wave.__name__} {k}": wave(k * angle) for k in range(1, _HARMONICS + 1) for wave in (np.sin, np.cos)}
    return {
        "basic": common[[]],
        "controls": by_year,
        "seasons": by_year.assign(**waves),
        "clock_change": around_changes[(stops["days_after"] + 0.5).abs() < CLOCK_CHANGE_DAYS],
    }


def _fit(stops: pd.DataFrame, controls: pd.DataFrame, clusters: Ints | None, min_count: int) -> DarknessFit:
    rows, in_group, dark = stops.index.to_numpy(), stops["in_group"].to_numpy(bool), stops["dark"].to_numpy(bool)
    if np.bincount(2 * in_group + dark, minlength=4).min() < min_count:
        return DarknessFit(Interval(), nan, rows)
    clusterings = [pd.factorize(stops["date"], sort=True)[0], *([] if clusters is None else [clusters[rows]])]
    fit = darkness_coefficient(in_group, dark, stops["minute"].to_numpy(float), controls, clusterings)
    return DarknessFit(fit, nan if isnan(fit.value) else fit.p_value_with(degrees_of_freedom(clusterings[-1])), rows)

"""The veil of darkness."""

import numpy as np
import pandas as pd

from core.analysis.cells import Cell, Rounding
from core.analysis.estimates import Estimate, Estimates
from core.analysis.metrics import GROUP, Discloses, Metric
from core.arrays import Bools
from core.disparity.twilight import Place, in_the_twilight_hours
from core.disparity.veil import VeilOfDarkness, contradicts, veil_of_darkness
from core.errors import InputError
from core.report.document import Block, Caveat, Column, Paragraph, Row, Section, Table
from core.report.phrases import thousandths
from geo.sun import time_zone
from studies._shared.analyses import Analysis
from studies.monitor.context import Context
from studies.monitor.findings import TREATMENT
from studies.monitor.groups import Groups
from studies.monitor.wording import finding, verdict
from studies.monitor.work import Work

NAME = "The veil of darkness"
METRICS = [
    Metric(
        id="veil_of_darkness",
        definition="the change after dusk in the log odds that a driver is of the group, not the reference. `model` is "
        "`basic`, `controls`, `seasons` or `clock_change`. Black drivers against white have no key for the group",
        by=[("model",), ("model", GROUP)],
        discloses=Discloses.DIGITS,
        family=TREATMENT,
    )
]
METHOD = (
    "The veil of darkness uses vehicle stops between the year's earliest and latest civil dusk, but not between sunset "
    "and dusk. It is a logit on darkness and a natural spline of clock time with six degrees of freedom. The season "
    "is three pairs of yearly sines and cosines. Near clock changes, the model has a term for each change and a "
    "trend for each season. Intervals are also clustered by day, and the "
    "wider is given."
)
_MODELS = {
    "basic": "Clock time only",
    "controls": "+ district, weekday, year",
    "seasons": "+ season",
    "clock_change": "Near clock changes",
}
_SEEN_BY_DAYLIGHT = ("race", "hispanic", "sex", "age_group")
_FIELDS = ("date", "minute", "stop_type")
_MORE_STOPS = "more evening stops of drivers, both before sunset and after dusk, in several seasons"


def needs(work: Work) -> str:
    sample = work.sample
    if work.groups.naming.column not in _SEEN_BY_DAYLIGHT:
        return "groups that can be told apart from outside a car, such as races"
    if not sample.has("date", "minute"):
        return "columns for the date and time"
    if not sample.has("stop_type"):
        return "a column for the type of stop, or --all-vehicles"
    if not (driving := sample.stops["stop_type"] == "vehicle").any():
        return "stops of vehicles"
    if _place(work) is None:
        return "coordinates, or --latitude and --longitude"
    return "" if (sample.group[driving] == work.groups.reference).any() else _MORE_STOPS


def _place(work: Work) -> Place | None:
    options, ground = work.options, work.sample.ground
    if options.latitude is not None and options.longitude is not None:
        return options.latitude, options.longitude
    return ground.centre if ground else None


def _coordinates(work: Work) -> pd.DataFrame:
    """Each stop's, unless it is a stray. There are no columns if the user named one place for all."""
    stops = work.sample.stops
    if work.options.latitude is not None:
        return stops[[]]
    return stops[["latitude", "longitude"]].where(stops["x_km"].notna())


def estimate(work: Work) -> None:
    groups, place, stated_zone = work.groups, _place(work), work.options.stated_zone
    assert place
    zone = stated_zone or time_zone(*place)
    if not stated_zone and zone.startswith("Asia/") and time_zone(place[0], -place[1]).startswith("America/"):
        raise InputError(
            f"The longitudes put the stops in {zone}. West is negative. If they are right, give --time-zone."
        )
    work.notes[NAME] = f"around latitude {place[0]:.1f} and longitude {place[1]:.1f}, by the clocks of {zone}"
    result = _fit(work, place)
    for level in groups.levels:
        fits = result.fits[level]
        if level not in groups.main and np.isnan(fits["basic"].coefficient.value):
            continue
        for model, fit in fits.items():
            by = {"model": model, **_key(groups, level)}
            if np.isnan(fit.coefficient.value):
                work.results.add("veil_of_darkness", by, fit.coefficient)
                continue
            # The models' numbers of stops may differ by a few, from each other or from a group's total.
            rounding = Rounding.unless_shown(Cell(("darkness", level, model), np.sort(fit.rows)))
            work.results.add("veil_of_darkness", by, fit.coefficient, len(fit.rows), rounding=rounding)
        work.test("veil_of_darkness", groups.by(level), result.p_value(level), fits["seasons"].coefficient.value)
    if not any(fit.value is not None for fit in work.results if fit.id == "veil_of_darkness"):
        work.needs[NAME] = _MORE_STOPS


def _fit(work: Work, place: Place) -> VeilOfDarkness:
    sample, stops = work.sample, work.sample.stops
    districts = sample.all_controls["where"].filter(["district"])
    times = stops["minute"].to_numpy(float, na_value=np.nan) * np.timedelta64(60, "s")
    frame = sample.frame(date=stops["date"].where(stops["stop_type"] == "vehicle"), time=times, **districts)
    coordinates = _coordinates(work)
    return veil_of_darkness(
        frame.join(coordinates),
        group="group",
        reference=work.groups.reference,
        levels=work.groups.levels,
        date="date",
        time="time",
        place=place,
        coordinates=("latitude", "longitude") if "latitude" in coordinates else None,
        time_zone=work.options.stated_zone,
        covariates=list(districts),
        cluster="cluster" if sample.cluster_name in ("officer", "district") else None,
        min_count=work.min_count,
    )


def dark_stops(work: Work) -> Bools:
    """Which stops the test takes to be after dusk."""
    stops, place = work.sample.stops, _place(work)
    assert place
    timed = stops[["date", "minute"]].astype({"minute": float}).join(_coordinates(work))
    evening = in_the_twilight_hours(timed, place, work.options.stated_zone)
    return evening["dark"].reindex(stops.index, fill_value=False).to_numpy(bool)


def _key(groups: Groups, level: str) -> dict[str, str]:
    """The test's classic comparison goes without one."""
    return {} if (groups.column, level, groups.reference) == ("race", "black", "white") else groups.by(level)


def _coefficient(context: Context, results: Estimates, level: str, model: str) -> Estimate:
    return results.get("veil_of_darkness", model=model, **_key(context.groups, level))


def _odds(context: Context, results: Estimates, level: str) -> str:
    fit, naming = _coefficient(context, results, level, "seasons"), context.groups.naming
    odds, stops = fit.interval.exp(), "" if fit.n is None else f"; {fit.n:,} stops"
    return (
        f"After dusk, the odds that a stopped driver was {naming.short(level)} rather than "
        f"{context.groups.reference_short} were {odds.value:.2f} times those in daylight (95% interval {odds.low:.2f} "
        f"to {odds.high:.2f}{stops})"
    )


def summary(context: Context, results: Estimates) -> list[str]:
    groups, sentences = context.groups, []
    meanings = {-1: "That is what profiling would produce.", 1: "Profiling of that group would produce the reverse."}
    for level in groups.levels:
        if found := finding(results, "veil_of_darkness", **groups.by(level)):
            odds = _odds(context, results, level)
            sentences.append(f"{odds}, allowing for the season. {meanings[found]}")
    fitted = [level for level in groups.levels if _coefficient(context, results, level, "seasons").value is not None]
    if fitted and not sentences:
        fit, near = (_coefficient(context, results, fitted[0], model) for model in ("seasons", "clock_change"))
        if not fit.direction:
            why = ""
        elif contradicts(near.interval, fit.interval):
            why = ", but the weeks around the changes of the clocks contradict that"
        else:
            why = ", which is not significant after correction"
        sentences.append(f"The veil of darkness gives no finding. {_odds(context, results, fitted[0])}{why}.")
    elif not sentences and any(fit.id == "veil_of_darkness" and fit.value is not None for fit in results):
        sentences.append("The veil of darkness could not be tested, as darkness could not be told from the season.")
    return [" ".join(sentences) + context.doubt(*_FIELDS)] if sentences else []


def sections(context: Context, results: Estimates) -> list[Section]:
    groups = context.groups
    rows: list[Row] = [
        (
            groups.heading(level),
            *(_coefficient(context, results, level, model) for model in _MODELS),
            verdict(results, "veil_of_darkness", **groups.by(level)),
        )
        for level in groups.levels
        if _coefficient(context, results, level, "basic").value is not None
    ]
    if not rows:
        return []
    field, models = groups.naming.field, [Column(heading, thousandths, counts=True) for heading in _MODELS.values()]
    blocks: list[Block] = [
        Paragraph(
            f"A driver's {field} is harder to see in the dark. If officers select drivers by it, a group's share of "
            "stops should fall after dusk, at the same clock time. The test uses the evening hours that are light in "
            "some seasons and dark in others. Who drives also varies with the season, so the model that is tested "
            "allows for that. The last model uses only the month on each side of a change of the clocks, and there is "
            f"no finding if it rules out an effect as strong. It is not fitted where the clocks never change. Dusk "
            f"is reckoned {context.notes[NAME]}."
        ),
        Table(
            "veil_of_darkness",
            "The change after dusk in the log odds that a stopped driver is of the group rather than "
            f"{groups.reference_short}, with 95% intervals. Below 0 suggests profiling.",
            ["Drivers", *models, "Finding"],
            rows,
        ),
        Caveat(
            f"Street lights, or a car or place that signals {field}, can hide profiling from this test. Offences that "
            f"show only at night, such as broken lights, can move it either way. So can a season that changes who "
            f"drives at some hours and not at others.{context.doubt(*_FIELDS)}"
        ),
    ]
    return [Section(NAME, blocks)]


ANALYSIS = Analysis(
    name=NAME,
    metrics=METRICS,
    needs=needs,
    estimate=estimate,
    sections=sections,
    summary=summary,
    methods={"veil_of_darkness": METHOD},
)

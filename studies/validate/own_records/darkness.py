"""The veil of darkness, for the first group that the report tests. Dates and places stay real, and who is driving is
redrawn from a model that knows the clock time and the place, but not the date.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.simulate.plasmode import with_log_odds_added
from studies.monitor.analyses import darkness
from studies.validate.own_records.filing import Filing
from studies.validate.scenarios import Scenario
from studies.validate.scores import Scores

VEIL = "veil_of_darkness"
_PLANTED = (-1.0, -0.2)
_SEASONAL_LOG_ODDS = 0.2
_SCHOOL_SUMMER = (165, 240)  # days of the year
_EARLY_EVENING_ENDS = 19 * 60


def scenarios(filing: Filing) -> list[Scenario]:
    sample, groups = filing.sample, filing.sample.groups
    level = next((level for level in groups.levels if filing.has_tested(VEIL, **groups.by(level))), None)
    if level is None:
        return []
    in_pair = sample.group.isin([level, groups.reference]).to_numpy()
    flags = pd.arrays.BooleanArray((sample.group == level).to_numpy(), ~in_pair)
    chances = filing.chances(filing.fields(officer=False, left_out=("month", "year")), flags)
    day = sample.stops["date"].dt.day_of_year.fillna(0).to_numpy(float)
    winter, in_summer = np.cos(2 * np.pi * (day + 10) / 365.25), (day >= _SCHOOL_SUMMER[0]) & (day < _SCHOOL_SUMMER[1])
    seasonal = with_log_odds_added(chances, _SEASONAL_LOG_ODDS * (winter - in_summer))
    is_early = sample.stops["minute"].to_numpy(float, na_value=np.nan) < _EARLY_EVENING_ENDS
    by_hour = with_log_odds_added(chances, _SEASONAL_LOG_ODDS * np.where(is_early, winter, -1.0 * in_summer))
    dark = darkness.dark_stops(filing.work_on())
    about = "Darkness changes nothing, but who drives varies with the season and steps for the school summer"
    return [
        Scenario("records/seasons", about, partial(_trial, filing, level, seasonal, 0.0)),
        Scenario(
            "records/hours",
            "As in seasons, but the wave comes only before 19:00, and the step only after",
            partial(_trial, filing, level, by_hour, 0.0),
        ),
        *(
            Scenario(
                f"records/darkness{effect:g}",
                f"The odds that a driver is of the group are {np.exp(effect):.2f} times as high after dusk",
                partial(_trial, filing, level, with_log_odds_added(chances, np.where(dark, effect, 0.0)), effect),
            )
            for effect in _PLANTED
        ),
    ]


def _trial(filing: Filing, level: str, chances: Floats, effect: float, seed: int) -> Scores:
    sample, groups, scores = filing.sample, filing.sample.groups, Scores()
    in_pair, is_drawn = sample.group.isin([level, groups.reference]), np.random.default_rng(seed).random(len(chances))
    group = sample.group.mask(in_pair, groups.reference).mask(in_pair & (is_drawn < chances), level)
    work = filing.work_on(group=group, groups=replace(groups, levels=(level,)))
    darkness.estimate(work)
    filing.conclude(work)
    found = work.results.get("finding", of=VEIL, **groups.by(level)).value
    scores.finding(f"Finding on darkness, for {groups.people(level)}", VEIL, found, effect)
    return scores

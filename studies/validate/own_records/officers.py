"""Flags on officers. Assignments stay real. Whom each stops, and what follows, are redrawn from models that cannot see
the officer, with a habit for each. Three officers are then made to deviate.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.disparity.peers import MIN_STOPS
from core.simulate.plasmode import with_log_odds_added
from studies.monitor.analyses.peers import comparing, listing
from studies.validate.own_records.filing import PSEUDONYMS, Filing, with_outcomes
from studies.validate.scenarios import Scenario
from studies.validate.scores import Scores

_HABIT_SPREAD = 0.3  # in log odds
_MINORITY = ["black", "hispanic"]
# What each adds to the log odds: of stopping Black or Hispanic people, of searching them, and of searching others.
DEVIANTS = {
    "An officer who searches Black and Hispanic people about three times as often": (0, 1.15, 0),
    "An officer who searches them about seven times as often as others, at an ordinary overall rate": (0, 0.65, -1.4),
    "An officer whose odds of stopping them are 2.7 times those of peers": (1, 0, 0),
}
_MIN_OFFICERS = 10


def scenarios(filing: Filing) -> list[Scenario]:
    about = (
        f"Officers' habits differ by {_HABIT_SPREAD} in log odds. Three of those with {MIN_STOPS} stops or more deviate"
    )
    plant = planting(filing)
    return [Scenario("records/officers", about, plant.trial)] if plant else []


def planting(filing: Filing) -> Planting | None:
    """None unless the report compares enough officers, and compares races."""
    sample = filing.sample
    if not filing.has_tested("peers", unit="officer") or not sample.groups.are_races:
        return None
    sizes = np.bincount(sample.stops["officer"].cat.codes.to_numpy(np.intp) + 1)[1:]
    candidates = np.flatnonzero(sizes >= MIN_STOPS)
    measures = [m for m in comparing.peer_measures(sample, "officer") if m != comparing.WHO_IS_STOPPED]
    if len(candidates) < _MIN_OFFICERS or not measures:
        return None
    race, fields = sample.stops["race"], filing.fields(officer=False)
    flags = pd.arrays.BooleanArray(race.isin(_MINORITY).to_numpy(), (race == "unknown").to_numpy())
    of_outcomes = {measure.flag: filing.chances(fields, sample.outcome(measure)) for measure in measures}
    # In proportion to their stops, so that each is as busy as the officer whom a stopped person is likely to meet.
    return Planting(filing, filing.chances(fields, flags), of_outcomes, candidates, sizes[candidates])


@dataclass(frozen=True)
class Planting:
    """Each stop's chances, before any habit. Deviants are drawn from the `candidates` by their `weights`."""

    filing: Filing
    of_minority: Floats
    of_outcomes: Mapping[str, Floats]
    candidates: Ints
    weights: Ints
    deviations: Mapping[str, tuple[float, float, float]] = field(default_factory=DEVIANTS.copy)
    spread_in_who_is_stopped: float = _HABIT_SPREAD

    def trial(self, seed: int) -> Scores:
        filing, deviations = self.filing, self.deviations
        sample, random, scores = filing.sample, np.random.default_rng(seed), Scores()
        officers = sample.stops["officer"].cat
        code = officers.codes.to_numpy()
        deviants = random.choice(self.candidates, len(deviations), replace=False, p=self.weights / self.weights.sum())
        stopping, searching_them, searching_others = np.array(list(deviations.values())).T @ (deviants[:, None] == code)

        def with_habits(chances: Floats, added: Floats | float, spread: float = _HABIT_SPREAD) -> Floats:
            habits = random.normal(0, spread, len(officers.categories))
            return with_log_odds_added(chances, np.where(code >= 0, habits[code], 0) + added)

        is_minority = random.random(len(code)) < with_habits(self.of_minority, stopping, self.spread_in_who_is_stopped)
        # The first measure is searches, or else the nearest thing that is recorded.
        added = {next(iter(self.of_outcomes)): np.where(is_minority, searching_them, searching_others)}
        chances = {flag: with_habits(chance, added.get(flag, 0.0)) for flag, chance in self.of_outcomes.items()}
        stops = with_outcomes(sample, chances, random)
        known = stops["race"] != "unknown"
        stops["race"] = stops["race"].mask(known, "white").mask(known & is_minority, "black")
        work = filing.work_on(stops=stops, group=stops["race"])
        comparing.estimate(work, units=["officer"])
        filing.conclude(work)
        listing.list_units(work)
        flagged = listing.flagged_officers(work.results)
        names = [PSEUDONYMS(name) for name in officers.categories[deviants]]
        for claim, name in zip(deviations, names, strict=True):
            scores.finding(claim, "peers_flagged", name in flagged, 1)
        scores.flags("Officers flagged", "peers_flagged", flagged, set(names))
        return scores

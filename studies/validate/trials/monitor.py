"""The monitor's report. Estimands are those of a department with endlessly many officers like the simulated ones."""

import math
from dataclasses import replace
from functools import cache

from core.run.parallel import SERIAL
from core.simulate import Patrol
from studies.monitor.analyses.peers.listing import flagged_officers
from studies.monitor.analysis import estimate
from studies.monitor.findings import TREATMENT
from studies.monitor.options import Options
from studies.monitor.pseudonyms import Pseudonyms
from studies.monitor.sources import simulated_sources
from studies.validate.scores import Scores

ANY = "Any adjusted finding in a report"
RAW = "Raw gap in searches, read as unequal treatment"
LIKE_STOPS, LIKE_STOPS_FINDING = "Gap in searches among like stops", "Finding on searches among like stops"
OUTCOME_TEST = "Robust outcome test"
DARKNESS = {
    "basic": "Darkness, clock time only",
    "controls": "Darkness, with controls",
    "seasons": "Darkness, allowing for the season",
    "clock_change": "Darkness, near clock changes",
}


def trial(patrol: Patrol, seed: int) -> Scores:
    options, scores, truth = Options.resolve(None, {}), Scores(), _population(patrol)
    sources = simulated_sources(replace(patrol, seed=seed), options, SERIAL)
    work, _ = estimate(
        sources,
        options,
        Pseudonyms(b"simulated", named=True),
        SERIAL,
        skipped=("integrity", "maps", "sex_and_age"),
        only_what_is_tested=True,
    )
    results = work.results
    black, searches = {"race": "black"}, {"measure": "search_rate", "race": "black"}

    def found(of: str, **by: str) -> float | None:
        return results.get("finding", of=of, **by).value

    scores.interval("Search rate", results.get("search_rate", **black), truth["black"])
    scores.interval("Hit rate", results.get("hit_rate", **black), truth["hits"])
    scores.interval("Raw gap in searches", results.get("difference", **searches), truth["black"] - truth["white"], 0)
    scores.interval("Ratio of search rates", results.get("ratio", **searches), truth["black"] / truth["white"], 1)
    per_resident = results.get("benchmark_ratio", benchmark="population", **black)
    heads = [
        results.get("benchmark_count", benchmark="population", race=race).interval.value for race in ("black", "white")
    ]
    scores.interval("Stops per resident, over white", per_resident, truth["stops"] * heads[1] / heads[0], 1)
    scores.interval("Districts' stops, given crime", results.get("area_rate_ratio", model="crime", term="black"), 1)
    latest = {"measure": "search_rate", "period": str(max(patrol.years))}
    scores.interval("Change in the search rate", results.get("change", **latest), 0)
    scores.interval("Change in the gap", results.get("change_in_difference", **latest, **black), 0)
    scores.interval("Change in stops a day", results.get("change", **latest | {"measure": "stops_a_day"}), 0)
    longer = results.get("duration_difference", stops="not_searched", **black)
    scores.interval("Gap in duration, without a search", longer, patrol.delay, 0)
    for model, claim in DARKNESS.items():
        scores.interval(claim, results.get("veil_of_darkness", model=model), patrol.darkness, 0)
    if patrol.policy == "recorded":
        adjusted = results.get("adjusted_difference", **searches, adjusted_for="officer")
        scores.interval(LIKE_STOPS, adjusted, patrol.disparity, 0)

    scores.finding(
        LIKE_STOPS_FINDING, "adjusted_difference", found("adjusted_difference", **searches), patrol.disparity
    )
    scores.finding("Finding on darkness", "veil_of_darkness", found("veil_of_darkness", **black), patrol.darkness)
    if patrol.policy == "threshold" or not patrol.disparity:
        scores.finding(OUTCOME_TEST, "hit_rate", found("outcome_test", **searches), patrol.disparity)
    planted = patrol.disparity or patrol.darkness or patrol.deviant_share
    anything = any(e.value for e in results if e.id == "finding" and results.metrics[e.by["of"]].family == TREATMENT)
    scores.finding(ANY, "finding", anything, bool(planted))
    if not patrol.disparity:
        scores.finding(RAW, "difference", found("difference", **searches), 0)
        scores.finding("Any district flagged", "peers_flagged", results.get("peers_flagged", unit="district").value, 0)
    flagged = {name.partition("(")[2][:-1] for name in flagged_officers(results)}
    deviant = {str(1001 + number) for number in range(math.ceil(patrol.deviant_share * patrol.officers))}
    scores.flags("Officers flagged", "peers_flagged", flagged, deviant)
    scores.note_tests(results)
    return scores


@cache
def _population(patrol: Patrol) -> dict[str, float]:
    share = math.ceil(patrol.deviant_share * patrol.officers) / patrol.officers
    people = replace(patrol, stops=3_000_000, officers=300_000, deviant_share=share).people()
    black, white = (people[people["race"] == race] for race in ("black", "white"))
    rates = {"black": black["searched"].mean(), "white": white["searched"].mean()}
    return rates | {"hits": black["found"].sum() / black["searched"].sum(), "stops": len(black) / len(white)}

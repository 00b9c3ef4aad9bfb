"""The scenarios, and the claims whose assumptions each one breaks. Replicate k has seed child_seed(seed, name, k)."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from core.simulate import City, Conversations, Department, Patrol
from studies.validate.scores import Scores
from studies.validate.trials import monitor, ras, respect, risk_adjusted, stop_frisk


@dataclass(frozen=True)
class Scenario:
    """A `name` starts with its study. A slow one with no claim to test runs only a `share` of the replicates."""

    name: str
    about: str
    trial: Callable[[int], Scores]
    broken: Collection[str] = ()
    share: float = 1.0


def _patrol(name: str, about: str, *broken: str, **truth: Any) -> Scenario:
    patrol = Patrol(**{"stops": 10_000, "officers": 60, **truth})
    # A logit that omits the district gives an effect of darkness nearer 0 than the one planted within districts.
    broken += (monitor.DARKNESS["basic"],) * bool(patrol.darkness)
    return Scenario(f"monitor/{name}", about, partial(monitor.trial, patrol), (monitor.RAW, *broken))


def _department(
    name: str, about: str, *, valid: bool = True, as_published: bool = False, share: float = 1, **truth: Any
) -> Scenario:
    # Search bases are recorded only for the searched, so a model that has them always sees the decision.
    broken = (
        [risk_adjusted.MODELS["with_search_bases"]]
        if valid
        else [risk_adjusted.FINDING, *risk_adjusted.MODELS.values()]
    )
    trial = partial(risk_adjusted.trial, Department(**truth), as_published=as_published)
    return Scenario(f"risk_adjusted/{name}", about, trial, broken, share)


def _city(name: str, about: str, discrimination: float, stops: int = 12_000, **truth: Any) -> Scenario:
    # The paper's way compares one shrunken prediction with another, so it assumes that the model is right.
    city = City(stops, discrimination, years=(2014, 2015), weapon_share=1, precincts=30, **truth)
    return Scenario(
        f"stop_frisk/{name}", about, partial(stop_frisk.trial, city), (stop_frisk.RAW, stop_frisk.METHODS["paper"])
    )


def _conversations(name: str, about: str, *, as_published: bool = False, **truth: Any) -> Scenario:
    broken = (respect.UNCONTROLLED, *(respect.GAP, respect.FINDING) * as_published)
    trial = partial(respect.trial, Conversations(**{"stops": 400, "turns": 14, **truth}), as_published=as_published)
    return Scenario(f"respect/{name}", about, trial, broken, 0.5 if as_published else 1)


def _audit(name: str, about: str, **truth: Any) -> Scenario:
    return Scenario(f"ras/{name}", about, partial(ras.trial, ras.Audited(**truth)))


_OMITTED_RISK = monitor.LIKE_STOPS, monitor.LIKE_STOPS_FINDING, monitor.ANY
_MANY_FINDS = {"suspicious_object": 3, "suspicious_bulge": 1, "furtive_movements": 1.5, "high_crime_area": 1}
SCENARIOS = (
    _patrol("fair", "No discrimination; policing varies by place"),
    _patrol("clustered", "No discrimination; 25 officers with strong habits", officers=25, officer_spread=0.6),
    _patrol("few-white", "No discrimination; a small white sample", white_weight=0.08),
    _patrol(
        "seasons",
        "No discrimination; who drives varies with the season",
        *(monitor.DARKNESS[model] for model in ("basic", "controls")),
        seasonal=-0.3,
    ),
    _patrol(
        "one-threshold",
        "One threshold; groups' risks differ in unrecorded ways",
        *_OMITTED_RISK,
        policy="threshold",
        hidden_risk=0.4,
    ),
    _patrol("lower-threshold", "A search threshold 15 points lower", policy="threshold", disparity=0.15),
    _patrol(
        "planted-small",
        "2 points in searches, 0.3 in darkness, half a minute; 3 officers at 1 in log odds",
        **{"disparity": 0.02, "darkness": -0.3, "delay": 0.5, "deviant_share": 0.05, "deviance": 1.0},
    ),
    _patrol(
        "planted-large",
        "5 points in searches, 1 in darkness, 2 minutes; 3 officers at 2 in log odds",
        **{"disparity": 0.05, "darkness": -1.0, "delay": 2, "deviant_share": 0.05, "deviance": 2.0},
    ),
    _department("fair", "No discrimination; searches rise with risk"),
    _department("threshold", "One threshold, judged with error; groups' risks differ", policy="threshold"),
    _department("random", "Searches at random", policy="random"),
    _department("weak-model", "No discrimination; the records predict finds only weakly", signal=0.3),
    _department(
        "exact-threshold",
        "One exact threshold, so low risks are never seen",
        valid=False,
        share=0.5,
        policy="threshold",
        misjudgement=0,
    ),
    _department(
        "large-exact",
        "The same, with 60,000 stops",
        valid=False,
        share=0.25,
        policy="threshold",
        misjudgement=0,
        stops=60_000,
    ),
    _department(
        "as-published",
        "One threshold, with --as-published",
        valid=False,
        as_published=True,
        share=0.5,
        policy="threshold",
    ),
    _department("planted-5", "5 points in searches", disparity=0.05),
    _department("planted-10", "10 points in searches", disparity=0.1),
    _city("fair", "No discrimination; policing varies by place", 0),
    _city("few-white", "No discrimination; half the stops, so a small white sample", 0, 6000),
    _city("planted-0.4", "0.4 in the log odds of a hit", 0.4),
    _city("planted-0.8", "0.8 in the log odds of a hit", 0.8),
    _city("many-finds", "No discrimination; finds are common enough to compare in every city", 0, weights=_MANY_FINDS),
    _city("many-finds-0.8", "The same, with 0.8 in the log odds of a hit", 0.8, weights=_MANY_FINDS),
    _conversations("fair", "No gap; outcomes and names differ by race", gap=0),
    _conversations(
        "officers-differ", "No gap on average; 20 officers each have one", gap=0, stops_an_officer=20, gap_spread=0.055
    ),
    _conversations("as-published", "No gap, with --as-published", as_published=True, gap=0),
    _conversations("planted-0.03", "A gap of 0.03 points", gap=0.03),
    _conversations("planted-0.08", "A gap of 0.08 points", gap=0.08),
    _audit("at-limit", "The unlawful share is at the limit"),
    _audit("weak-model", "The same, with a classifier no better than chance", signal=0),
    _audit(
        "rare",
        "Few unlawful stops, a strong classifier and a small white sample",
        signal=3,
        unlawful_kept=0.15,
        white_kept=0.15,
    ),
    _audit("over-by-3", "The share is 3 points over the limit", excess=0.03),
    _audit("over-by-8", "The share is 8 points over the limit", excess=0.08),
)

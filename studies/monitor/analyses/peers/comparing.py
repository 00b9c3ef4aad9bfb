"""Each district and officer against peers: on its rates, on whom it stops, and on its own gap between groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from core.analysis.corrections import q_values
from core.disparity.peer_groups import PeerComparison, peer_comparison
from core.disparity.peer_spread import MIN_PEERS, PeerSpread
from core.disparity.peers import MIN_STOPS
from core.records.subsets.controls import OF_THE_PERSON
from studies.monitor.controls import COORDINATES
from studies.monitor.groups import Groups
from studies.monitor.measures import Measure
from studies.monitor.sample import Sample
from studies.monitor.work import Work

NAME = "Districts and officers against their peers"
WHO_IS_STOPPED = Measure(
    "black_or_hispanic_share",
    "Stops of Black or Hispanic people",
    "Black or Hispanic",
    "race",
    definition="stops of either, over stops of known race",
)
RATE, GAP = "rate", "gap"
UNLISTED = "peers, before the tests"
# That any officer stands out is one test, but it stands for hundreds, so it has more of the report's error rate.
WEIGHTS = {"district": 1, "officer": 10}
_COMPARED_FLAGS = ("searched", "discretionary", "frisked", "force")


@dataclass(frozen=True)
class Compared:
    """`table` has a row for each unit's `identifier`, `measure` and `kind`. `spread` is of the first rates."""

    table: pd.DataFrame
    spread: PeerSpread


def peer_measures(sample: Sample, unit: str) -> list[Measure]:
    """Who lives in a district decides who is stopped there, so only officers are compared on that."""
    rates = [measure for measure in sample.choices if measure.flag in _COMPARED_FLAGS]
    return [*rates, WHO_IS_STOPPED] if unit == "officer" and sample.has("district") else rates


def pooled_levels(groups: Groups) -> Sequence[str]:
    """The groups that together make one side of a unit's own gap. One unit has too few stops to take each apart."""
    return groups.main_compared if groups.naming.column in OF_THE_PERSON else ()


def gaps_run_either_way(groups: Groups) -> bool:
    """Against white people, the question is whether the others fare worse. No other reference has a settled side."""
    return not (groups.are_races and groups.reference == "white")


def estimate(work: Work, units: Sequence[str] = ("district", "officer")) -> None:
    """That any unit of a kind stands out is one test."""
    sample, compared = work.sample, {}
    work.notes[NAME] = {unit: peer_measures(sample, unit) for unit in units}
    for unit, measures in work.notes[NAME].items():
        name = f"{unit.title()}s against their peers"
        if not sample.has(unit) or not measures:
            work.needs[name] = f"a column for the {unit}, and one for searches, frisks or force"
            continue
        results = work.workers.map(partial(_compare, sample, unit), measures, f"Comparing {unit}s", threads=True)
        standings = [
            (standing.table.assign(measure=measure.id, kind=kind), standing.spread)
            for measure, result in zip(measures, results, strict=True)
            if result
            for kind, standing in ((RATE, result.rates), (GAP, result.gaps))
            if standing.spread
        ]
        if not standings:
            work.needs[name] = f"{MIN_PEERS} {unit}s or more with {MIN_STOPS} like stops each, and enough outcomes"
            continue
        table = pd.concat([table for table, _ in standings]).reset_index(names="identifier")
        table["q_value"] = q_values(table["p_value"].tolist())
        compared[unit] = Compared(table, standings[0][1])
        work.test("peers", {"unit": unit}, table["q_value"].min(), 1, weight=WEIGHTS[unit])
    work.notes[UNLISTED] = compared


def outcome_of(sample: Sample, measure: Measure) -> pd.arrays.BooleanArray:
    if measure != WHO_IS_STOPPED:
        return sample.outcome(measure)
    race = sample.stops["race"]
    return pd.arrays.BooleanArray(race.isin(["black", "hispanic"]).to_numpy(), (race == "unknown").to_numpy())


def _compare(sample: Sample, unit: str, measure: Measure) -> PeerComparison | None:
    left_out = {"officer", "where"} if unit == "district" else {"officer"}
    if measure == WHO_IS_STOPPED:
        left_out.add("who")
    parts = [part for name, part in sample.all_controls.items() if name not in left_out]
    controls = pd.concat(parts, axis=1).add_prefix(" ")  # no name can then clash
    if measure != WHO_IS_STOPPED:
        controls[" race"] = sample.stops["race"]
    if controls.columns.empty:
        return None
    in_group, in_reference = sample.group.isin(pooled_levels(sample.groups)), sample.group == sample.groups.reference
    sides = pd.arrays.BooleanArray(in_group.to_numpy(), ~(in_group | in_reference).to_numpy())
    local = sample.stops[[]]
    if unit == "district":
        local = pd.concat([sample.all_controls["where"].filter(COORDINATES), sample.all_controls["officer"]], axis=1)
    return peer_comparison(
        controls.assign(**local, outcome=outcome_of(sample, measure), unit=sample.stops[unit], in_group=sides),
        outcome="outcome",
        unit="unit",
        covariates=list(controls),
        alike_in=list(controls.filter([" district", " reason"])),
        in_group="in_group" if in_group.any() and measure != WHO_IS_STOPPED else None,
        either_way=gaps_run_either_way(sample.groups),
        within_units=list(local),
    )

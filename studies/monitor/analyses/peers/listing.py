"""Once the tests are corrected: which districts and officers stand out, and the figures of those that are listed."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.cells import ROUNDED_ENOUGH, Rounding
from core.analysis.corrections import FALSE_DISCOVERY_RATE
from core.analysis.estimates import Estimates
from core.analysis.findings import verdicts
from core.analysis.metrics import Discloses, Metric
from core.report.groups import Group
from core.uncertainty import Interval
from studies.monitor.analyses.peers.comparing import GAP, NAME, RATE, UNLISTED, WHO_IS_STOPPED, Compared, outcome_of
from studies.monitor.findings import TREATMENT
from studies.monitor.measures import Measure
from studies.monitor.work import Work

UNITS = ("district", "officer")
SIDES = ("group", "reference")
_OF_A_UNIT = [("measure", unit) for unit in UNITS]
_OF_A_KIND = [("measure", unit, "kind") for unit in UNITS]
METRICS = [
    Metric(id=WHO_IS_STOPPED.id, definition=WHO_IS_STOPPED.definition, by=[("officer",)], discloses=Discloses.COUNTS),
    Metric(
        id="peer_expected_rate",
        definition="the peers' rate in like stops. `kind` is `group` or `reference`, for each side of a gap",
        by=[*_OF_A_UNIT, *_OF_A_KIND],
        discloses=Discloses.DIGITS,
    ),
    Metric(
        id="peer_odds_ratio",
        definition="the unit's odds over its peers', shrunken for its noise",
        by=_OF_A_UNIT,
        discloses=Discloses.COUNTS,
    ),
    Metric(id="peer_q_value", definition="the corrected p-value", by=_OF_A_UNIT, discloses=Discloses.COUNTS),
    Metric(
        id="peer_gap_rate",
        definition="the unit's own rate on each side of its gap",
        by=_OF_A_KIND,
        discloses=Discloses.DIGITS,
    ),
    Metric(
        id="peer_gap_odds_ratio",
        definition="the odds ratio between those sides, over the peers', shrunken for its noise",
        by=_OF_A_UNIT,
        discloses=Discloses.DIGITS,
    ),
    Metric(id="peer_gap_q_value", definition="its corrected p-value", by=_OF_A_UNIT, discloses=Discloses.DIGITS),
    Metric(
        id="peer_flag",
        definition="1 if flagged for its rate, or with the `kind` `gap` for its own gap",
        by=[*_OF_A_UNIT, *_OF_A_KIND],
        discloses=Discloses.NOTHING,
    ),
    Metric(
        id="peers_compared", definition="how many districts or officers", by=[("unit",)], discloses=Discloses.NOTHING
    ),
    Metric(id="peers_flagged", definition="how many of them are flagged", by=[("unit",)], discloses=Discloses.NOTHING),
    Metric(
        id="peers_detectable",
        definition="the odds ratio at which one of middling size would be flagged four times in five, on the first "
        "measure compared",
        by=[("unit",)],
        discloses=Discloses.DIGITS,
    ),
    Metric(
        id="peers",
        definition="only as the `of` of a finding, that any stands out",
        by=[("unit",)],
        discloses=Discloses.NOTHING,
        family=TREATMENT,
    ),
]
_MAX_DISTRICTS_LISTED = 100


def list_units(work: Work) -> None:
    """Districts are all listed. An officer is listed only if flagged."""
    results = work.results
    for unit, compared in work.notes.pop(UNLISTED).items():
        any_stands_out, table = bool(results.get("finding", of="peers", unit=unit).value), compared.table
        table = table.assign(
            flagged=any_stands_out & (table["q_value"] < FALSE_DISCOVERY_RATE),
            name=table["identifier"].map(work.pseudonyms if unit == "officer" else str),
        ).sort_values(["p_value", "name"])
        results.add("peers_compared", {"unit": unit}, table["identifier"].nunique())
        results.add("peers_flagged", {"unit": unit}, table.loc[table["flagged"], "identifier"].nunique())
        results.add("peers_detectable", {"unit": unit}, _detectable(work, unit, compared), rounding=ROUNDED_ENOUGH)
        if unit == "officer" or table["identifier"].nunique() > _MAX_DISTRICTS_LISTED:
            table = table[table["flagged"]]
        for measure in work.notes[NAME][unit]:
            listed = table[table["measure"] == measure.id]
            _list_rates(work, unit, measure, listed[listed["kind"] == RATE])
            for row in listed[listed["kind"] == GAP].itertuples():
                _list_gap(results, {"measure": measure.id, unit: row.name}, row, work.options.min_cell)


def flagged_officers(results: Estimates) -> set[str]:
    return {flag.by["officer"] for flag in results if flag.id == "peer_flag" and "officer" in flag.by}


def _detectable(work: Work, unit: str, compared: Compared) -> float:
    """For a unit that is alone in standing out, and so has to pass the whole report's correction."""
    tests = [test for test in work.tests if work.results.metrics[test.of].family == TREATMENT]
    level = next(v.level for v in verdicts(tests, TREATMENT) if (v.test.of, v.test.by) == ("peers", {"unit": unit}))
    with np.errstate(over="ignore"):
        return _two_digits(np.exp(compared.spread.detectable(level / len(compared.table))))


def _list_rates(work: Work, unit: str, measure: Measure, listed: pd.DataFrame) -> None:
    results, outcome, units = work.results, outcome_of(work.sample, measure), work.sample.stops[unit].cat
    frame = pd.DataFrame(
        {"hit": outcome.to_numpy(bool, na_value=False), "cluster": 0, unit: pd.Categorical(units.codes)}
    )
    everyone = Group(frame, np.flatnonzero(~outcome.isna()), (measure.id, "peers"), personal=True)
    if len(without_a_unit := everyone.only(**{unit: "-1"})):
        results.unplaced.append(without_a_unit.cell(hits=True))
    for row in listed.itertuples():
        stops = everyone.only(**{unit: str(units.categories.get_loc(row.identifier))})
        if results.get(measure.id, **{unit: row.name}).status == "not_recorded":  # districts may be the groups
            replace(stops, by={unit: row.name}).add_hit_rate(results, measure.id)
        by, cells = {"measure": measure.id, unit: row.name}, results.get(measure.id, **{unit: row.name}).cells
        results.add("peer_expected_rate", by, float(f"{row.expected / row.stops:.3g}"), rounding=ROUNDED_ENOUGH)
        results.add("peer_odds_ratio", by, _odds_ratio(row), None, cells)
        results.add("peer_q_value", by, _two_digits(row.q_value), None, cells)
        results.add("peer_flag", by, row.flagged)


def _list_gap(results: Estimates, by: dict[str, str], row: Any, min_cell: int) -> None:
    """Its counts are not given. Beside the unit's exact totals, even rounded figures could fix a small one."""
    sides = {side: [getattr(row, f"{side}_{count}") for count in ("stops", "hits", "expected")] for side in SIDES}
    is_small = any(0 < count < min_cell for stops, hits, _ in sides.values() for count in (hits, stops - hits))

    def add_own(id: str, by: dict[str, str], figure: Interval | float, rounding: Rounding = ROUNDED_ENOUGH) -> None:
        results.add(id, by, np.nan if is_small else figure, absent="suppressed", rounding=rounding)

    for side, (stops, hits, expected) in sides.items():
        rounding = Rounding.beyond(0.001, int(stops))
        add_own("peer_gap_rate", by | {"kind": side}, round(hits / stops, 3), rounding)
        results.add("peer_expected_rate", by | {"kind": side}, round(expected / stops, 3), rounding=rounding)
    add_own("peer_gap_odds_ratio", by, _odds_ratio(row))
    add_own("peer_gap_q_value", by, _two_digits(row.q_value))
    results.add("peer_flag", by | {"kind": GAP}, row.flagged)


def _odds_ratio(row: Any) -> Interval:
    return Interval(*map(_two_digits, (row.odds_ratio, row.odds_ratio_low, row.odds_ratio_high)))


def _two_digits(number: float) -> float:
    return float(f"{number:.2g}")

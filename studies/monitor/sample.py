"""The stops of one question, with the levels that results are split by and adjusted for. No stop is set aside."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Ints
from core.disparity.gaps import RateGaps, rate_gaps
from core.errors import InputError
from core.estimators.columns import MAX_OFFICERS
from core.records import StopTable
from core.records.age_groups import age_groups
from core.records.clusters import choose_clusters
from core.records.ground import Ground, on_the_ground
from core.records.subsets.controls import restates
from core.report.groups import Group
from core.uncertainty import degrees_of_freedom
from studies.monitor.controls import for_comparing, recorded_controls
from studies.monitor.groups import UNRECORDED, Groups, choose_groups
from studies.monitor.measures import DISCRETIONARY, FRISKS, HITS, MEASURES, SEARCHES, Measure
from studies.monitor.options import Options
from studies.monitor.periods import Periods, choose_periods, days_and_months, stray_dates

_LIMITS = {"district": 5000, "officer": MAX_OFFICERS}


@dataclass(frozen=True)
class Sample:
    """`levels` has complete categories, among them the compared column, and the `cluster`.

    `group` is each stop's group, or missing. `month` counts months from year 0.
    """

    stops: pd.DataFrame
    levels: pd.DataFrame
    group: pd.Series
    groups: Groups
    circumstances: tuple[str, ...]
    month: Floats
    periods: Periods
    ground: Ground | None
    cluster_name: str
    stray_dates: int
    _gaps: dict[Measure, RateGaps] = field(default_factory=dict)

    def has(self, *columns: str) -> bool:
        return all(name in self.stops for name in columns)

    @cached_property
    def measures(self) -> list[Measure]:
        """Those that are recorded, and that do not themselves define the groups."""
        recorded = [measure for measure in MEASURES if self.has(*measure.fields)]
        return [m for m in recorded if not any(restates(self.stops[name], self.group) for name in m.fields)]

    @cached_property
    def outcomes(self) -> list[Measure]:
        return [measure for measure in self.measures if not measure.among]

    @cached_property
    def choices(self) -> list[Measure]:
        """A search on arrest or under a warrant is no choice, so discretionary searches stand in where known."""
        return [measure for measure in self.outcomes if measure != SEARCHES or DISCRETIONARY not in self.outcomes]

    @cached_property
    def clusters(self) -> Ints:
        return self.levels["cluster"].to_numpy()

    @cached_property
    def everyone(self) -> Group:
        return self._as_group("stops", np.zeros(len(self.stops), bool), np.ones(len(self.stops), bool))

    def flag(self, measure: Measure) -> tuple[Bools, Bools, Bools]:
        """The hits, the stops that the measure is of, and those among them whose outcome is known."""
        flag, among = self.stops[measure.flag], np.ones(len(self.stops), bool)
        if measure.among:
            among = self.stops[measure.among].to_numpy(bool, na_value=False)
        return flag.to_numpy(bool, na_value=False) & among, among, among & flag.notna().to_numpy()

    def outcome(self, measure: Measure) -> pd.arrays.BooleanArray:
        """Missing for a stop that is not in the measure's denominator."""
        hits, _, known = self.flag(measure)
        return pd.arrays.BooleanArray(hits, ~known)

    def frame(self, **columns: object) -> pd.DataFrame:
        """For an estimator: each stop's `group` and `cluster`, with these columns."""
        return pd.DataFrame({"group": self.group, "cluster": self.clusters, **columns}, copy=False)

    def gaps(self, measure: Measure) -> RateGaps:
        """The records must have the reference."""
        if measure not in self._gaps:
            self._gaps[measure] = rate_gaps(
                self.frame(outcome=self.outcome(measure)),
                outcome="outcome",
                group="group",
                reference=self.groups.reference,
                levels=self.groups.levels,
                cluster="cluster",
            )
        return self._gaps[measure]

    @cached_property
    def finds_need_a_search(self) -> bool:
        """Whether many frisks lack a result, and those are the ones that led to no search."""
        if not self.has("frisked", "searched", "weapon_found"):
            return False
        _, frisks, known = self.flag(HITS[FRISKS])
        alone = frisks & (~self.stops["searched"]).to_numpy(bool, na_value=False)
        return bool(alone.sum() > 0.05 * frisks.sum() and (alone & known).sum() < 0.05 * alone.sum())

    def known_and_unknown(self, measure: Measure) -> tuple[Group, Group]:
        """The stops whose outcome is known, and those whose outcome is not."""
        hits, among, known = self.flag(measure)
        return self._as_group(measure.id, hits, known), self._as_group(measure.id, hits, among & ~known)

    def degrees(self, rows: Ints) -> float:
        return degrees_of_freedom(self.clusters[rows])

    @cached_property
    def all_controls(self) -> dict[str, pd.DataFrame]:
        age_group = self.levels.filter(["age_group"])
        return recorded_controls(self.stops, month=self.month, age_group=age_group, circumstances=self.circumstances)

    @cached_property
    def controls(self) -> dict[str, pd.DataFrame]:
        """What a comparison of the groups can adjust for, under `when`, `where`, `why`, `who` and `officer`."""
        return for_comparing(self.all_controls, self.group)

    def _as_group(self, name: str, hits: Bools, chosen: Bools) -> Group:
        column = self.groups.column
        minor = frozenset((column, level) for level in self.groups.listed if level not in self.groups.main)
        frame = pd.DataFrame({**self.levels, "hit": hits}, copy=False)
        return Group(frame, np.flatnonzero(chosen).astype(np.int32), (name,), personal=True, deferred=minor)


def prepare(records: StopTable, options: Options) -> Sample:
    for name, limit in _LIMITS.items():
        if name in records.stops and (levels_found := records.stops[name].nunique()) > limit:
            raise InputError(
                f"The stops name {levels_found:,} {name}s, and the limit is {limit:,}. Check that column, or leave it "
                "out."
            )
    stops, ground = on_the_ground(records.stops.set_axis(np.arange(len(records.stops), dtype=np.int32)))
    if options.all_vehicles and "stop_type" not in stops:
        stops = stops.assign(stop_type=pd.Categorical.from_codes(np.zeros(len(stops), np.int8), ["vehicle"]))
    stops, month = days_and_months(stops)
    stray = stray_dates(stops["date"]) if "date" in stops else np.zeros(len(stops), bool)
    if stray.any():
        records.ledger.note("All files", "date", "months from all the rest; read as missing", stray)
        stops = stops.assign(date=stops["date"].mask(stray), year=stops["year"].mask(stray))
        month = np.where(stray, np.nan, month)
    group, groups = choose_groups(records, options.compare, options.reference, options.min_cell)
    periods = choose_periods(stops, month, options.period, options.subset)
    levels = stops.filter(["race", "sex", "district"])
    if "age" in stops or "youngest" in stops:
        levels["age_group"] = age_groups(stops)
    if "year" in stops:
        levels["period"] = periods.of(stops, month)
    levels[groups.column] = group = group.set_axis(stops.index)
    clusters = choose_clusters(stops)
    return Sample(
        stops=stops,
        levels=levels.apply(_complete).assign(cluster=clusters.codes),
        group=group,
        groups=groups,
        circumstances=records.circumstances,
        month=month,
        periods=periods,
        ground=ground,
        cluster_name=clusters.name,
        stray_dates=int(stray.sum()),
    )


def _complete(column: pd.Series) -> pd.Series:
    categories = column.cat.remove_unused_categories().cat.categories.union([UNRECORDED], sort=False)
    return column.cat.set_categories(categories).fillna(UNRECORDED)

"""What the report says of a run besides its estimates."""

import calendar
from dataclasses import dataclass

from core.analysis.estimates import Estimate, Estimates
from core.records import Ledger, StopTable
from studies.stop_frisk.atlas import Atlas
from studies.stop_frisk.groups import Groups
from studies.stop_frisk.options import Options
from studies.stop_frisk.questions import Question
from studies.stop_frisk.work import Work
from studies.stop_frisk.years import Years


@dataclass(frozen=True)
class YearRead:
    """After a filter, the counts may be shown only if suppression allows. See `analyses.records`."""

    year: int
    form: str
    stops: int
    weapon_stops: int
    weapons: int
    empty_months: list[str]


@dataclass(frozen=True, kw_only=True)
class Context:
    """A section on another question than weapons replaces the `question`."""

    options: Options
    simulated: bool
    question: Question
    groups: Groups
    years: Years
    years_read: list[YearRead]
    ledger: Ledger
    without_history: list[int]
    unrecorded: list[str]
    covariates: list[str]
    restating: list[str]
    incomplete_share: float
    cluster: str
    atlas: Atlas
    map_ledgers: dict[str, Ledger]
    other_ledgers: dict[str, Ledger | str]

    def id(self, name: str) -> str:
        return self.question.prefix + name

    def of_group(self, results: Estimates, name: str, level: str | None, **by: object) -> Estimate:
        """This question's estimate for one group, or with None for all stops."""
        return results.get(self.id(name), **({} if level is None else self.groups.by(level)), **by)

    @property
    def model_error(self) -> str:
        return "Intervals for the model's figures allow for the sample that it was trained on, not for a wrong model."


def describe_run(work: Work, atlas: Atlas, map_ledgers: dict[str, Ledger]) -> Context:
    sample = work.scored.sample
    return Context(
        options=work.options,
        simulated=work.records.simulated,
        question=work.question,
        groups=work.groups,
        years=work.years,
        years_read=_years_read(work.records),
        ledger=sample.ledger,
        without_history=sample.without_history,
        unrecorded=sample.unrecorded,
        covariates=[name for name, column in work.scored.model.covariates.items() if column.count()],
        restating=work.restating,
        incomplete_share=sample.incomplete_share,
        cluster=sample.cluster,
        atlas=atlas,
        map_ledgers=map_ledgers,
        other_ledgers=work.other_ledgers,
    )


def _years_read(records: StopTable) -> list[YearRead]:
    forms, years = records.forms, []
    for year, stops in records.stops[["year", "date", "suspected", "weapon_found"]].groupby("year"):
        found = stops.loc[stops["suspected"] == "weapon", "weapon_found"]
        months = set(stops["date"].drop_duplicates().dt.month)
        empty = [calendar.month_abbr[month] for month in range(1, 13) if month not in months]
        counts = {"stops": len(stops), "weapon_stops": len(found), "weapons": int(found.sum())}
        years.append(YearRead(year, forms[year], **counts, empty_months=empty))
    return years

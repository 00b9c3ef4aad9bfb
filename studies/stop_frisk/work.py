"""What every analysis computes from, and adds to."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from core.analysis.cells import Cell
from core.analysis.estimates import Estimates
from core.records import Ledger, StopTable
from core.records.subsets.controls import restates
from core.report.groups import Group
from core.risk.covariates import LOCAL_RATE
from core.risk.ex_ante import Prediction
from core.run.parallel import Workers
from studies.stop_frisk.groups import UNKNOWN, Groups
from studies.stop_frisk.options import Options
from studies.stop_frisk.questions import Question
from studies.stop_frisk.scoring import Scored
from studies.stop_frisk.table import COMPARED
from studies.stop_frisk.years import Years


@dataclass(frozen=True, kw_only=True)
class Work:
    """`scored` has the stops of this `question`. An analysis that asks another replaces both.

    It then leaves that question's ledger in `other_ledgers`, by prefix, or else the reason that it could not be asked.
    """

    options: Options
    workers: Workers
    results: Estimates
    records: StopTable
    years: Years
    groups: Groups
    question: Question
    scored: Scored
    other_ledgers: dict[str, Ledger | str] = field(default_factory=dict)

    @property
    def test(self) -> Group:
        return self.scored.test

    def id(self, name: str) -> str:
        return self.question.prefix + name

    def stops_of(self, level: str) -> Group:
        return self.test.only(**self.groups.by(level))

    def by_group(self, stops: Group) -> list[Group]:
        """Splits them by the compared column.

        Those that lack a value are set aside, so that no group is hidden only to protect their number. An unknown race
        is a group, though, since officers record it.
        """
        column = self.groups.column
        if column == "race":
            return stops.split(column)
        lacking = stops.only(**{column: UNKNOWN})
        if len(lacking) and lacking.cell(hits=True) not in self.results.unplaced:
            self.results.unplaced.append(lacking.cell(hits=True))
        return [part for part in stops.split(column) if part.by[column] != UNKNOWN]

    def profiled(self, stops: Group) -> list[Group]:
        """Each profiled group's part of them, even if it is empty."""
        parts = {part.by[self.groups.column]: part for part in self.by_group(stops)}
        return [parts.get(level) or stops.only(**self.groups.by(level)) for level in self.groups.profiled]

    def pair(self, level: str) -> Group:
        """The stops of one group, together with the reference's."""
        levels = [level, self.groups.reference]
        return self.test.where(" or ".join(levels), np.asarray(self.test.frame[self.groups.column].isin(levels)))

    def cells_of_pair(self, level: str) -> list[Cell]:
        """What a comparison of their hit rates gives away."""
        return [self.stops_of(name).cell(hits=True) for name in (level, self.groups.reference)]

    @cached_property
    def restating(self) -> list[str]:
        """The model's covariates that are the compared field, or say the same."""
        covariates = self.scored.model.covariates
        groups = self.test.frame[COMPARED].rename(self.groups.column)
        names = [name for name, column in covariates.items() if restates(column, groups)]
        # It varies within a precinct, but is still the place by another name.
        return [*names, LOCAL_RATE] if "precinct" in names and LOCAL_RATE not in names else names

    @cached_property
    def as_reference(self) -> Prediction:
        """The compared stops, scored with the `restating` covariates at the reference's commonest values."""
        covariates, reference = self.scored.model.covariates, self.stops_of(self.groups.reference)
        usual = {name: _commonest(covariates[name].take(reference.at)) for name in self.restating}
        if self.groups.are_the_papers:  # even if no white person was stopped
            usual["race"] = self.groups.reference
        differs = np.zeros(len(covariates), bool)
        for name, value in usual.items():
            differs |= ~covariates[name].isin([value]).to_numpy(bool)
        changed = differs & np.asarray(self.test.frame[self.groups.column].isin(self.groups.comparison.groups))
        return self.scored.prediction.replaced(changed, self.scored.model.predict(self.workers, changed, **usual))


def needs_the_papers_comparison(work: Work) -> str:
    return "" if work.groups.are_the_papers else "the paper's comparison, of races with white people"


def needs_the_whole_paper(work: Work) -> str:
    return "" if work.options.whole_paper else "--whole-paper"


def _commonest(values: pd.Series) -> object:
    return next(iter(values.mode()), None)

"""What the analyses of one question compute from, and add to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.cells import Cell
from core.analysis.estimates import Estimate, Estimates
from core.analysis.findings import Test
from core.records import Ledger
from core.report.groups import Group
from core.run.parallel import SERIAL, Workers
from core.uncertainty import Interval
from studies._shared.files import Inputs
from studies.monitor.groups import UNRECORDED, Groups
from studies.monitor.options import Options
from studies.monitor.pseudonyms import Pseudonyms
from studies.monitor.sample import Sample

_MIN_COUNT = 10


@dataclass
class Work:
    """`earlier` has the work on the report's earlier questions. Analyses add to the fields from `results` on.

    `needs` says, for each part that did not run, what it would take. `notes` are what an analysis tells its own
    section besides the estimates, and must give away no count. `doubts` are the columns that cannot be trusted.
    With `only_what_is_tested`, as in a simulation, estimates that lead to no test may be skipped.
    `benchmarks` are the rows of each that match these stops. `inputs` are further files that were read.
    """

    sample: Sample
    options: Options
    results: Estimates
    given_benchmarks: Mapping[str, tuple[pd.DataFrame, Ledger]] = field(default_factory=dict)
    pseudonyms: Pseudonyms = field(default_factory=lambda: Pseudonyms(b""))
    workers: Workers = SERIAL
    earlier: Sequence[Work] = ()
    races_recorded: frozenset[str] = frozenset()
    only_what_is_tested: bool = False
    tests: list[Test] = field(default_factory=list)
    needs: dict[str, str] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    doubts: set[str] = field(default_factory=set)
    benchmarks: dict[str, pd.DataFrame] = field(default_factory=dict)
    ledgers: dict[str, Ledger] = field(default_factory=dict)
    inputs: Inputs = field(default_factory=list)

    @property
    def groups(self) -> Groups:
        return self.sample.groups

    @property
    def min_count(self) -> int:
        """A model's figure gives away no count. It is made only where every count behind it is at least this."""
        return max(_MIN_COUNT, self.options.min_cell)

    def parts(self, known: Group, unknown: Group | None, *columns: str, hits: bool = True) -> list[Group]:
        """A table's cells. Stops that lack its outcome or one of its levels are in none."""
        if unknown is not None and len(unknown):
            self.results.unplaced += [part.cell() for part in unknown.split(*columns)]
        parts = known.split(*columns) if len(known) else []
        self.results.unplaced += [part.cell(hits=hits) for part in parts if UNRECORDED in part.by.values()]
        return [part for part in parts if UNRECORDED not in part.by.values()]

    def rate_cells(self, id: str, level: str) -> list[Cell]:
        """Those of a group's rate and the reference's, which a gap between them could give away."""
        rates = (self.results.get(id, **self.groups.by(side)) for side in (level, self.groups.reference))
        return [cell for rate in rates for cell in rate.cells]

    def test(
        self,
        of: str,
        by: Mapping[str, str],
        p_value: float,
        value: float,
        cells: Sequence[Cell] = (),
        *,
        weight: float = 1,
    ) -> None:
        """Nothing is tested if the `value` or its `p_value` is NaN."""
        if np.isfinite(value + p_value):
            self.tests.append(Test(of, by, p_value, int(np.sign(value)), cells, weight=weight))

    def test_gap(
        self,
        of: str,
        by: Mapping[str, str],
        gap: Interval,
        *,
        degrees: float,
        cells: Sequence[Cell] = (),
        rate: Estimate | None = None,
    ) -> None:
        """Whether it is other than 0. The report can then say what size could have been missed.

        If the gap is in a rate, give the group's `rate`.
        """
        if np.isfinite(gap.value + degrees):
            test = Test(of, by, gap.p_value_with(degrees), int(np.sign(gap.value)), cells)
            share = (rate.interval.value, rate.n) if rate and rate.n else None
            self.tests.append(replace(test, interval=gap, degrees=degrees, share=share))

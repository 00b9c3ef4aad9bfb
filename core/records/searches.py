"""Any supported files, to one table of search decisions."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from core.errors import InputError
from core.records import nypd, nypd_2003, nypd_2017, ripa, ripa_berkeley, ripa_statewide
from core.records.fields import YES, Fields
from core.records.ledger import Ledger
from core.records.repeats import each_stop_once
from core.records.stops import SIMULATED_COLUMN, SearchRecords, StopRecords, refuse_part_simulated
from core.records.table import TextTable, column_key, read_tables, stacked
from core.run.parallel import SERIAL, Workers

_LAYOUTS = (ripa_statewide, ripa_berkeley, nypd_2003, nypd_2017)
_MIN_KNOWN_COLUMNS = 6


def read_searches(paths: Sequence[Path], workers: Workers = SERIAL) -> SearchRecords | StopRecords:
    """California's records in either layout, or NYPD's stops."""
    wanted = [SIMULATED_COLUMN, *(column for layout in _LAYOUTS for column in layout.COLUMNS)]
    files = workers.map(partial(read_tables, wanted=wanted), paths, "Reading files", threads=True)
    tables = [table for file in files for table in file]
    layouts = [_layout(table) for table in tables]
    from_new_york = [layout in (nypd_2003, nypd_2017) for layout in layouts]
    if all(from_new_york):
        return nypd.stops_of_tables(tables)
    if any(from_new_york):
        source = tables[from_new_york.index(True)].source
        raise InputError(f"{source}: it is NYPD's, and other files are California's. Give one kind in a run.")
    ledger, simulated = Ledger(), []
    parts: list[pd.DataFrame] = []
    for table, layout in zip(tables, layouts, strict=True):
        fields = Fields(table, own := table.open_ledger())
        parts.append(pd.DataFrame(layout.read(fields)).assign(source=np.int16(len(parts))))
        fields.check()
        ledger.extend(own)
        simulated.append(bool(fields.matches(SIMULATED_COLUMN, YES).any()))
    sources = [table.source for table in tables]
    refuse_part_simulated(sources, simulated)
    return _california(stacked(parts), sources, ledger, simulated[0])


def _layout(table: TextTable) -> ModuleType:
    def known(layout: ModuleType) -> int:
        return len({column_key(name) for name in layout.COLUMNS}.intersection(table.columns))

    if known(best := max(_LAYOUTS, key=known)) < _MIN_KNOWN_COLUMNS:
        raise InputError(
            f"{table.source}: unknown layout. It is not California's statewide layout, Berkeley's or NYPD's. For any "
            "other table, name its columns with --group, --decision, --outcome and --covariates."
        )
    return best


def _california(people: pd.DataFrame, sources: list[str], ledger: Ledger, simulated: bool) -> SearchRecords:
    people = ledger.exclude(people, people["agency"].isna(), "No agency").reset_index(drop=True)
    if people.empty:
        raise InputError(f"{sources[0]}: no row names its agency. Fill in the column AGENCY_NAME.")
    people["agency"] = _distinct_agencies(people["agency"], people.pop("agency_number"))
    agency = people["agency"].cat.codes.to_numpy(np.int64)
    people = each_stop_once(people, agency * 1000 + people["person"].fillna(0).to_numpy(np.int64), sources, ledger)
    record = pd.factorize(people["serial"], sort=True)[0]
    record = np.where(record < 0, len(people) + np.arange(len(people)), record)
    stop = np.unique(people["agency"].cat.codes.to_numpy(np.int64) * 2 * len(people) + record, return_inverse=True)[1]
    people["unit"], people["multi_person"] = stop, (np.bincount(stop)[stop] > 1) | (people["person"] > 1)
    return SearchRecords(people, ripa.COVARIATES, ripa.SEARCH_BASES, "offence", "california", ledger, simulated)


def _distinct_agencies(names: pd.Series, numbers: pd.Series) -> pd.Categorical:
    """Agencies that share a name are told apart by their numbers. A name with one number has it in every row."""
    numbers = numbers.where(numbers.groupby(names, observed=True).transform("nunique") > 1)
    pairs = pd.DataFrame({"name": names, "number": numbers.cat.add_categories("").fillna("")})
    grouped = pairs.groupby(["name", "number"], observed=True)
    found = grouped.size().index.to_frame(index=False)
    shared = found["name"].duplicated(keep=False)
    labels = [
        f"{n} ({number or 'no number'})" if twice else n
        for (n, number), twice in zip(found.values, shared, strict=True)
    ]
    return pd.Categorical.from_codes(grouped.ngroup(), labels)

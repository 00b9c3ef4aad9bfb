"""The one table reader: a file as people save it, to columns of text.

Columns come back as categoricals, so that a column of millions of cells is parsed once per distinct value.
"""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from python_calamine import CalamineError

from core.errors import InputError
from core.records.formats import delimited, margins, typed, workbook
from core.records.formats.columns import Columns, Wanted, check_size, column_key
from core.records.ledger import READ_FROM, Ledger

_GIVE_HEADER = "Give the agency's file with its header row, and check any names that you gave"
_DAMAGE = (
    EOFError,
    NotImplementedError,
    OSError,
    zlib.error,
    zipfile.BadZipFile,
    CalamineError,
    pa.ArrowInvalid,
    csv.Error,
    UnicodeError,
)
_READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), workbook.read),
    **dict.fromkeys((".parquet", ".pq"), typed.read_parquet),
    **dict.fromkeys((".rds", ".rda", ".rdata"), typed.read_r),
    ".dta": typed.read_stata,
}

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Part:
    """The rows that came from one file or sheet. Each has its own way to write numbers and dates."""

    source: str
    rows: int
    separator: str


@dataclass(frozen=True)
class TextTable:
    """The wanted columns of one CSV or sheet, keyed by `column_key`, with surrounding spaces removed.

    `names` has each key's column as the header spells it.
    """

    source: str
    columns: pd.DataFrame
    names: Mapping[str, str]
    rows_read: int
    not_records: Mapping[str, int]
    parts: Sequence[Part]

    def open_ledger(self) -> Ledger:
        ledger = Ledger()
        ledger.record(READ_FROM + self.source, self.rows_read)
        for reason, rows in self.not_records.items():
            if rows:
                ledger.record(f"{reason} in {self.source}", -rows)
        return ledger


def read_tables(
    path: Path, wanted: Collection[str] | None, *, whole: bool = False, least: int = 2, remedy: str | None = None
) -> list[TextTable]:
    """Read the `wanted` columns, or with None all, from each table in a file of any known format.

    The header is the row near the top that names the most wanted columns, under the separator that does. It must
    name `least` of them, or the user is told the `remedy`.
    If `whole`, one such column is enough and the rest are read too, so that a row is empty only if all of it is.
    """
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    keys = Wanted(
        None if wanted is None else set(map(column_key, wanted)), whole, 1 if whole else least, remedy or _GIVE_HEADER
    )
    try:
        check_size(path.name, path.stat().st_size)
        if path.suffix.lower() != ".zip":
            return _read_member(path.name, lambda: path.open("rb"), keys)
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if _holds_table(m.filename)]
            if not members:
                raise InputError(f"{path.name}: the archive holds no table. Give the data file.")
            check_size(path.name, sum(member.file_size for member in members))
            if any(member.flag_bits & 1 for member in members):
                raise InputError(f"{path.name}: the archive has a password. Unpack it first.")
            return [
                table
                for member in members
                for table in _read_member(f"{path.name}/{member.filename}", partial(archive.open, member), keys)
            ]
    except PermissionError as error:
        raise InputError(f"{path}: it may not be read. Close it elsewhere, or change its rights.") from error
    except _DAMAGE as error:
        raise InputError(
            f"{path.name}: the file is truncated or damaged ({error}). Download or export it again."
        ) from error


def _holds_table(name: str) -> bool:
    resource_fork = Path(name).name.startswith("._")
    return name.lower().endswith((".csv", ".tsv", ".gz", *_READERS)) and not resource_fork


def _read_member(source: str, opener: Opener, keys: Wanted) -> list[TextTable]:
    with opener() as raw:
        stream: Any = gzip.GzipFile(fileobj=raw) if source.lower().endswith(".gz") else raw
        return list(map(_tidy, _READERS.get(Path(source).suffix.lower(), delimited.read)(source, stream, keys)))


def _tidy(read: Columns) -> TextTable:
    frame = pd.DataFrame(read.texts, copy=False)
    key, first = next(iter(read.texts.items()))
    empty = np.flatnonzero(first == "")
    for column in read.texts.values():
        empty = empty[np.flatnonzero(column[empty] == "")]
    names = {key: name.strip() for key, name in read.names.items()}
    header = np.flatnonzero(first.isin(list({names[key], names[key].lower(), names[key].upper()} - {""})))
    records = np.delete(np.arange(len(frame), dtype=np.int32), np.r_[empty, header])
    if not len(records):
        raise InputError(f"{read.source}: there are no rows under the header. Download or export it again.")
    units, totals = (int(check(read.texts.values(), records)) for check in (margins.is_units, margins.is_totals))
    records, rows_read = records[units : len(records) - totals], len(frame) + read.skipped
    if len(records) < len(frame):
        frame = frame.take(records).reset_index(drop=True)
        frame = frame.assign(
            **{key: own.cat.remove_unused_categories() for key, own in frame.select_dtypes("category").items()}
        )
    others = {
        "Empty rows": len(empty) + read.skipped,
        "Repeated headers": len(header),
        "A row of units": units,
        "A row of totals": totals,
    }
    return TextTable(read.source, frame, names, rows_read, others, [Part(read.source, len(frame), read.separator)])

"""The one table reader: a file as people save it, to columns of text.

Columns come back as categoricals, so that a column of millions of cells is parsed once per distinct value.
"""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from python_calamine import CalamineError, CalamineWorkbook

from core.errors import InputError
from core.records.ledger import Ledger

MAX_BYTES = 20 * 2**30
HEADER_SEARCH_ROWS = 50
_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_GIVE_HEADER = "Give the agency's file with its header row, and check any names that you gave"
_DAMAGE = (EOFError, OSError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowInvalid, csv.Error)

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class TextTable:
    """The wanted columns of one CSV or sheet, keyed by `column_key`, with surrounding spaces removed.

    `names` has each key's column as the header spells it.
    """

    source: str
    columns: pd.DataFrame
    names: Mapping[str, str]
    rows_read: int
    empty_rows: int
    repeated_headers: int

    def open_ledger(self) -> Ledger:
        ledger = Ledger()
        ledger.record(f"Read from {self.source}", self.rows_read)
        for reason, rows in (("Empty rows", self.empty_rows), ("Repeated headers", self.repeated_headers)):
            if rows:
                ledger.record(f"{reason} in {self.source}", -rows)
        return ledger


@dataclass(frozen=True)
class _Keys:
    wanted: set[str] | None
    whole: bool
    least: int
    remedy: str


@lru_cache(2**12)
def column_key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def read_tables(
    path: Path, wanted: Collection[str] | None, *, whole: bool = False, least: int = 2, remedy: str | None = None
) -> list[TextTable]:
    """Read the `wanted` columns, or with None all, from each table in a CSV, gz, zip or workbook.

    The header is the row near the top that names the most wanted columns, under the separator that does. It must
    name `least` of them, or the user is told the `remedy`.
    If `whole`, one such column is enough and the rest are read too, so that a row is empty only if all of it is.
    """
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    keys = _Keys(
        None if wanted is None else set(map(column_key, wanted)), whole, 1 if whole else least, remedy or _GIVE_HEADER
    )
    try:
        _check_size(path.name, path.stat().st_size)
        if path.suffix.lower() != ".zip":
            return _read_member(path.name, lambda: path.open("rb"), keys)
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if _holds_table(m.filename)]
            if not members:
                raise InputError(f"{path.name}: the archive holds no CSV or workbook. Give the data file.")
            _check_size(path.name, sum(member.file_size for member in members))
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


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One below another. Where a column's categories differ, it gets all of them, in order.

    A column that a frame lacks is missing there.
    """
    if len(frames) == 1:
        return frames[0].reset_index(drop=True)
    models = {
        name: own.convert_dtypes().array[:0] if own.dtype == bool else own.array[:0]
        for frame in frames
        for name, own in frame[:1].items()
    }
    frames = [
        frame.assign(**{n: models[n].take(np.full(len(frame), -1), allow_fill=True) for n in models if n not in frame})
        for frame in frames
    ]
    kinds = {}
    for name in frames[0].select_dtypes("category"):
        if any(frame[name].dtype != frames[0][name].dtype for frame in frames):
            kinds[name] = pd.CategoricalDtype(
                sorted({level for frame in frames for level in frame[name].cat.categories})
            )
    return pd.concat([frame.astype(kinds) for frame in frames], ignore_index=True)


def _holds_table(name: str) -> bool:
    resource_fork = Path(name).name.startswith("._")
    return name.lower().endswith((".csv", ".tsv", ".gz", *_WORKBOOKS)) and not resource_fork


def _check_size(source: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{source}: it is over the limit of {MAX_BYTES >> 30} GiB a file. Split it by year.")


def _read_member(source: str, opener: Opener, keys: _Keys) -> list[TextTable]:
    if source.lower().endswith(_WORKBOOKS):
        return _read_workbook(source, opener, keys)
    with opener() as raw:
        stream: Any = gzip.GzipFile(fileobj=raw) if source.lower().endswith(".gz") else raw
        return [_read_csv(source, stream, keys)]


def _read_csv(source: str, stream: IO[bytes], keys: _Keys) -> TextTable:
    head = stream.read(2**18)
    stream.seek(0)
    if b"\0" in head:
        raise InputError(f"{source}: it is UTF-16 or not text. Save it as 'CSV UTF-8' or as xlsx.")
    lines = [line.decode("utf-8-sig", "replace") for line in head.splitlines()[:HEADER_SEARCH_ROWS]]
    readings = {mark: [next(csv.reader([line], delimiter=mark)) for line in lines] for mark in _SEPARATORS}
    separator = max(readings, key=lambda mark: max((_named(row, keys) for row in readings[mark]), default=0))
    top, positions = _find_header(source, readings[separator], keys)
    names = [str(position) for position in range(len(readings[separator][top]))]
    kept = [names[position] for position in positions.values()]
    ragged = _RaggedRows(separator)
    try:
        table = pyarrow.csv.read_csv(
            stream,
            pyarrow.csv.ReadOptions(use_threads=False, skip_rows=top + 1, column_names=names, block_size=2**22),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=ragged,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=kept, column_types=dict.fromkeys(kept, pa.dictionary(pa.int32(), pa.binary()))
            ),
        )
    except pa.ArrowInvalid as error:
        if ragged.first is None:
            raise
        raise InputError(
            f"{source}: row {ragged.first.number} has {ragged.first.actual_columns} fields where the header "
            f"has {len(names)}. The file is truncated, or a value holds a stray separator or quotation mark. "
            "Download or export it again, or mend that row."
        ) from error
    columns = {}
    for key, name in zip(positions, kept, strict=True):
        cells = table[name].combine_chunks()
        labels = [value.decode("utf-8", "replace") for value in cells.dictionary.to_pylist()]
        columns[key] = _text_column(cells.indices.to_numpy(), labels)
    return _tidy(source, columns, {key: readings[separator][top][at] for key, at in positions.items()}, ragged.empty)


class _RaggedRows:
    """Counts short rows that hold nothing, and stops the parser at any other row of the wrong length."""

    def __init__(self, separator: str) -> None:
        self.filler = separator + ' \t"\x1a'
        self.empty = 0
        self.first: Any = None

    def __call__(self, row: Any) -> str:
        if row.text.strip(self.filler):
            self.first = row
            return "error"
        self.empty += 1
        return "skip"


def _read_workbook(source: str, opener: Opener, keys: _Keys) -> list[TextTable]:
    with opener() as stream:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
    sheets = {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
    }
    tops = {name: [list(_cell_texts(row)) for row in rows[:HEADER_SEARCH_ROWS]] for name, rows in sheets.items()}
    # A legend or cover sheet names at most one column a row.
    with_data = [name for name in sheets if any(_named(row, keys) >= keys.least for row in tops[name])]
    tables = []
    for name in with_data or workbook.sheet_names[:1]:
        label = f"{source}, sheet {name}" if len(with_data) > 1 else source
        top, positions = _find_header(label, tops[name], keys)
        columns = {}
        for key, position in positions.items():
            codes, values = pd.factorize(np.array([row[position] for row in sheets[name][top + 1 :]], object))
            columns[key] = _text_column(codes, list(_cell_texts(values)))
        tables.append(_tidy(label, columns, {key: tops[name][top][at] for key, at in positions.items()}, 0))
    return tables


def _cell_texts(cells: Sequence[object]) -> Iterator[str]:
    return (str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell) for cell in cells)


def _named(row: Sequence[str], keys: _Keys) -> int:
    named = set(map(column_key, row))
    return len({key for key in named if key.strip("0123456789")} if keys.wanted is None else keys.wanted & named)


def _find_header(source: str, rows: Sequence[Sequence[str]], keys: _Keys) -> tuple[int, dict[str, int]]:
    """The header's row number, and the position of each wanted column in it."""
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"{source}: the file is empty. Download or export it again.")
    top = max(range(len(rows)), key=lambda number: _named(rows[number], keys))
    if _named(rows[top], keys) < keys.least:
        raise InputError(
            f"{source}: unknown layout. None of its first {HEADER_SEARCH_ROWS} rows names the columns that this "
            f"study reads. {keys.remedy}."
        )
    positions: dict[str, int] = {}
    for position, name in enumerate(rows[top]):
        if column_key(name) in positions:
            raise InputError(f"{source}: two columns are named {name!r}. Remove or rename one.")
        if column_key(name) if keys.wanted is None else column_key(name) in keys.wanted:
            positions[column_key(name)] = position
        elif keys.whole:
            positions[f"_{position}"] = position
    return top, positions


def _text_column(codes: np.ndarray, labels: Sequence[str]) -> pd.Categorical:
    merged, distinct = pd.factorize(np.array([label.strip() for label in labels], dtype=object))
    narrow = merged.astype(np.min_scalar_type(-len(distinct) - 1))
    return pd.Categorical.from_codes(narrow[codes], distinct, validate=False)


def _tidy(source: str, columns: dict[str, pd.Categorical], names: dict[str, str], skipped: int) -> TextTable:
    frame = pd.DataFrame(columns, copy=False)
    empty = np.arange(len(frame))
    for column in columns.values():
        empty = empty[column[empty] == ""]
    key, first = next(iter(columns.items()))
    header = np.flatnonzero(first.isin([text for text in first.categories if column_key(text) == key]))
    if len(empty) + len(header) == len(frame):
        raise InputError(f"{source}: there are no rows under the header. Download or export it again.")
    rows_read = len(frame) + skipped
    if len(empty) + len(header):
        frame = frame.drop(np.r_[empty, header]).reset_index(drop=True)
    return TextTable(
        source, frame, {key: name.strip() for key, name in names.items()}, rows_read, len(empty) + skipped, len(header)
    )

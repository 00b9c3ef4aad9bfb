"""Excel and OpenDocument workbooks."""

import io
import zipfile
from dataclasses import replace
from typing import IO

import numpy as np
from python_calamine import CalamineWorkbook

from core.records.formats.columns import (
    HEADER_SEARCH_ROWS,
    MAX_BYTES_IN_MEMORY,
    Columns,
    Wanted,
    cell_texts,
    cells_column,
    check_size,
)
from core.records.formats.quotes import shape


def read(source: str, stream: IO[bytes], wanted: Wanted) -> list[Columns]:
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            check_size(source, max((part.file_size for part in archive.infolist()), default=0), 2 * MAX_BYTES_IN_MEMORY)
    stream.seek(0)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
    sheets = {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
    }
    tops = {name: list(map(cell_texts, rows[:HEADER_SEARCH_ROWS])) for name, rows in sheets.items()}
    named = {name: max(map(wanted.named_in, tops[name]), default=0) for name in sheets}
    main = max(sheets, key=lambda name: (named[name], len(sheets[name])))

    def is_a_summary(name: str) -> bool:
        """Short, and with few of the columns. A header alone holds no stop either."""
        is_slight = 2 * named[name] <= named[main] and 10 * len(sheets[name]) < len(sheets[main])
        return name != main and (is_slight or len(sheets[name]) == 1)

    # A legend or cover sheet names at most one column a row.
    with_data = [name for name in sheets if named[name] >= wanted.least and not is_a_summary(name)]
    tables: list[Columns] = []
    unread: dict[str, int] = {}
    header: dict[str, tuple[int, str]] = {}
    last_row: list[str] = []
    for name, rows in sheets.items():
        label = f"{source}, sheet {name}" if len(with_data) > 1 or tables else source
        if name in (with_data or workbook.sheet_names[:1]):
            top, positions = wanted.header(label, tops[name])
            header, rows = {key: (at, tops[name][top][at]) for key, at in positions.items()}, rows[top + 1 :]
        elif not (rows and _goes_on_from(last_row, tops[name][0])):
            unread[f"{source}, sheet {name}"] = len(rows)
            continue
        texts = {key: cells_column(np.array([row[at] for row in rows], object)) for key, (at, _) in header.items()}
        tables.append(Columns(label, texts, {key: heading for key, (_, heading) in header.items()}))
        last_row = cell_texts(rows[-1]) if rows else []
    return [replace(tables[0], unread=unread), *tables[1:]]


def _goes_on_from(last_row: list[str], first_row: list[str]) -> bool:
    """A long table may run on to another sheet with no header. Its rows then look like those before."""
    if len(first_row) != len(last_row):
        return False
    shapes = [(shape(ours), shape(theirs)) for ours, theirs in zip(last_row, first_row, strict=True) if ours and theirs]
    alike = [ours for ours, theirs in shapes if ours == theirs]
    return len(alike) >= max(3, 0.8 * len(shapes)) and any("9" in own for own in alike)

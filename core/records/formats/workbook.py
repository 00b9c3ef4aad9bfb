"""Excel and OpenDocument workbooks."""

import io
import zipfile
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
    # A legend or cover sheet names at most one column a row.
    with_data = [name for name in sheets if any(wanted.named_in(row) >= wanted.least for row in tops[name])]
    tables = []
    for name in with_data or workbook.sheet_names[:1]:
        label = f"{source}, sheet {name}" if len(with_data) > 1 else source
        top, positions = wanted.header(label, tops[name])
        rows = sheets[name][top + 1 :]
        texts = {key: cells_column(np.array([row[at] for row in rows], object)) for key, at in positions.items()}
        tables.append(Columns(label, texts, {key: tops[name][top][at] for key, at in positions.items()}))
    return tables

"""Every table as a sheet of numbers. Text is always written as text, so nothing becomes a formula or a link."""

import io
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import xlsxwriter

from core.report.csv_tables import Records, used_columns
from core.report.layout import Layout, exhibits


def tables_xlsx(layout: Layout, tables: Mapping[str, Records], made: datetime) -> bytes:
    """A sheet is named for its exhibit, such as Table 3."""
    laid, notice = exhibits(layout, "table"), [[layout["notice"]]] * bool(layout["notice"])
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": made})
        bold = book.add_format({"bold": True, "text_wrap": True})
        listed = ([block["label"], block["name"], block["caption"]] for block in laid)
        _sheet(book.add_worksheet("Contents"), [*notice, [layout["title"]]], ["Sheet", "Name", "Caption"], listed, bold)
        for block in laid:
            names = used_columns(records := tables[block["name"]])
            rows = ([record.get(name) for name in names] for record in records)
            _sheet(book.add_worksheet(block["label"]), [*notice, [block["caption"]]], names, rows, bold)
    return file.getvalue()


def _sheet(
    sheet: Any, above: list[list[str]], headings: list[str], rows: Iterable[Sequence[object]], bold: Any
) -> None:
    for number, row in enumerate([*above, headings, *rows]):
        for column, cell in enumerate(row):
            if isinstance(cell, str):
                sheet.write_string(number, column, cell, bold if number == len(above) else None)
            elif cell is not None:
                sheet.write_number(number, column, cell)
    sheet.set_column(0, 0, 34)
    sheet.set_column(1, max(1, len(headings) - 1), 16)
    sheet.freeze_panes(len(above) + 1, 0)

"""The ledger as tables of a report."""

from core.records.ledger import Ledger
from core.report.document import Column, Table


def ledger_table(ledger: Ledger, name: str, caption: str) -> Table:
    rows = [(entry.reason, entry.rows, entry.left) for entry in ledger.entries]
    return Table(name, caption, ["Step", Column("Rows"), Column("Rows left")], rows)


def notes_table(ledger: Ledger) -> Table:
    rows = [(note.source, note.column, note.treatment, note.rows) for note in ledger.notes]
    caption = "Cells that could not be taken at face value. No row was dropped in reading them."
    return Table("ledger_notes", caption, ["File", "Column", "Treatment", Column("Rows")], rows)

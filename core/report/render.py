"""A document as the files of an output folder."""

from collections.abc import Callable, Collection
from datetime import UTC, datetime
from functools import partial

from core.report.chapters import DOCUMENT, document_json
from core.report.charts import Figure
from core.report.csv_tables import exhibit_records, records_csv
from core.report.document import Document, Excerpt
from core.report.excel import tables_xlsx
from core.report.html import document_html
from core.report.layout import lay_out
from core.report.pdf import document_pdf, figure_pngs
from core.report.svg import figure_svg
from core.report.word import document_docx
from core.run.parallel import SERIAL, Workers


def render(
    document: Document,
    workers: Workers = SERIAL,
    formats: Collection[str] = ("pdf", "docx", "xlsx"),
    made: datetime | None = None,
) -> dict[str, bytes]:
    """HTML, SVG and CSV are always written, and the other `formats` as asked. They are dated `made`, or now."""
    made = made or datetime.now(UTC)
    figures = [block for block in document.blocks() if isinstance(block, Figure)]
    tables = exhibit_records(document)
    drawn = workers.map(partial(figure_svg, simulated=document.simulated), figures, "Drawing figures")
    svgs, layout = {figure.name: svg for figure, svg in zip(figures, drawn, strict=True)}, lay_out(document)
    svgs |= {block.name: block.svg for block in document.blocks() if isinstance(block, Excerpt) and block.svg}
    makers: dict[str, Callable[[], bytes]] = {
        "report.docx": lambda: document_docx(layout, figure_pngs(svgs), made),
        "report.pdf": lambda: document_pdf(layout, svgs, made),
        "tables.xlsx": lambda: tables_xlsx(layout, tables, made),
    }
    wanted = [name for name in makers if name.partition(".")[2] in formats]
    written = workers.map(lambda name: makers[name](), wanted, "Writing documents", threads=True)
    return {
        "report.html": document_html(layout, svgs),
        **dict(zip(wanted, written, strict=True)),
        **{f"{name}.html": document_html(lay_out(handout), {}) for name, handout in document.handouts.items()},
        **{f"figures/{name}.svg": svg for name, svg in svgs.items()},
        **{f"tables/{name}.csv": records_csv(records, document.simulated) for name, records in tables.items()},
        DOCUMENT: document_json(layout, tables),
    }

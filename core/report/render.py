"""A document as the files of an output folder."""

from functools import partial

from core.report.charts import Figure
from core.report.csv_tables import figure_csv, table_csv
from core.report.document import Document, Table
from core.report.html import document_html
from core.report.svg import figure_svg
from core.run.parallel import SERIAL, Workers


def render(document: Document, workers: Workers = SERIAL) -> dict[str, bytes]:
    figures = [block for block in document.blocks() if isinstance(block, Figure)]
    tables = [block for block in document.blocks() if isinstance(block, Table) and block.rows]
    drawn = workers.map(partial(figure_svg, simulated=document.simulated), figures, "Drawing figures")
    svgs = {figure.name: svg for figure, svg in zip(figures, drawn, strict=True)}
    return {
        "report.html": document_html(document, svgs),
        **{f"{name}.html": document_html(handout, {}) for name, handout in document.handouts.items()},
        **{f"figures/{name}.svg": svg for name, svg in svgs.items()},
        **{f"tables/{table.name}.csv": table_csv(table, document.simulated) for table in tables},
        **{f"tables/figure_{figure.name}.csv": figure_csv(figure, document.simulated) for figure in figures},
    }

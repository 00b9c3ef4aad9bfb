"""The document for Word, in its built-in styles, so that lawyers can restyle it and paste from it."""

import io
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Inches, Pt, RGBColor

from core.report.layout import Layout, spelled_out, with_text

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def document_docx(layout: Layout, pngs: Mapping[str, bytes], made: datetime) -> bytes:
    layout, document = (
        with_text(layout, lambda text: _NOT_XML.sub(lambda found: spelled_out(found[0]), text)),
        docx.Document(),
    )
    properties, page = document.core_properties, document.sections[0]
    properties.title, properties.author, properties.comments = layout["title"][:255], "", ""
    properties.created = properties.modified = made
    page.left_margin = page.right_margin = Inches(1)
    page.header.paragraphs[0].add_run(layout["notice"]).bold = True
    footer = page.footer.paragraphs[0]
    footer.alignment = page.header.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    captions = document.styles["Caption"].font
    captions.bold, captions.color.rgb = False, RGBColor(0, 0, 0)
    document.add_heading(layout["title"], 0)
    for line in (layout["subtitle"], *layout["cover"]):
        document.add_paragraph(line)
    if layout["cover"]:
        document.add_page_break()
    for section in layout["sections"]:
        document.add_heading(section["title"])
        for block in section["blocks"]:
            if block["kind"] == "table":
                _table(document, block)
            elif block["kind"] == "figure":
                paragraph = document.add_paragraph()
                paragraph.paragraph_format.keep_with_next = True
                picture = paragraph.add_run().add_picture(io.BytesIO(pngs[block["name"]]))
                scale = min(Inches(6.5 if block["wide"] else 4.6) / picture.width, Inches(8) / picture.height)
                picture.width, picture.height = Emu(int(scale * picture.width)), Emu(int(scale * picture.height))
                document.add_paragraph(f"{block['label']}. {block['caption']}", "Caption")
            else:
                for text, style in ((block["text"], None), (block["caveat"], "Quote")):
                    if text:
                        document.add_paragraph(text, style)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _table(document: Any, block: Layout) -> None:
    document.add_paragraph(f"{block['label']}. {block['caption']}", "Caption").paragraph_format.keep_with_next = True
    rows = [[[heading] for heading in block["headings"]], *block["rows"]]
    table = document.add_table(0, len(block["headings"]), "Table Grid")
    longest = [max(len(line) for row in rows[1:] for line in row[place]) for place in range(len(rows[0]))]
    needs = [
        4 + min(40, max(size, *map(len, heading.split()), 0))
        for size, heading in zip(longest, block["headings"], strict=True)
    ]
    for column, need in zip(table.columns, needs, strict=True):
        column.width = Inches(6.5 * need / max(sum(needs), 80))
    for number, texts in enumerate(rows):
        row = table.add_row()
        row._tr.get_or_add_trPr().extend(map(OxmlElement, ["w:cantSplit", *["w:tblHeader"] * (number == 0)]))
        for cell, lines, numeric in zip(row.cells, texts, block["numeric"], strict=True):
            paragraph = cell.paragraphs[0]
            font = paragraph.add_run("\n".join(lines)).font
            font.size, font.bold = Pt(8), number == 0 or None
            if numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    document.add_paragraph()

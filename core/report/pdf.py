"""The document as PDF/A, set by typst. Text reaches it only as JSON data, never as markup."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import matplotlib
import typst
from matplotlib.ft2font import FT2Font

from core.report.layout import Layout, spelled_out, with_text

_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
_PIXELS_AN_INCH = 130
_ONE_FIGURE_A_PAGE = """#set page(width: auto, height: auto, margin: 0pt, fill: white)
#json("data.json").map(name => image(name + ".svg")).join(pagebreak())"""


def document_pdf(layout: Layout, svgs: Mapping[str, bytes], made: datetime | None) -> bytes:
    template = (resources.files("core.report") / "templates" / "report.typ").read_text(encoding="utf-8")
    with _project(template, with_text(layout, _printable), svgs) as settings:
        return typst.compile(
            **settings, pdf_standards=["a-2b"], pdf_tags=False, timestamp=made and int(made.timestamp())
        )


def figure_pngs(svgs: Mapping[str, bytes]) -> dict[str, bytes]:
    if not svgs:
        return {}
    with _project(_ONE_FIGURE_A_PAGE, list(svgs), svgs) as settings:
        pages = typst.compile(**settings, format="png", ppi=_PIXELS_AN_INCH)
    return dict(zip(svgs, pages if isinstance(pages, list) else [pages], strict=True))


@contextmanager
def _project(source: str, data: object, svgs: Mapping[str, bytes]) -> Iterator[dict[str, Any]]:
    """Only bundled fonts are used, so a report looks the same on every machine."""
    with tempfile.TemporaryDirectory() as scratch:
        texts = {f"{name}.svg": _printable(svg.decode()) for name, svg in svgs.items()}
        for name, text in (texts | {"main.typ": source, "data.json": json.dumps(data)}).items():
            Path(scratch, name).write_text(text, encoding="utf-8")
        yield {"input": Path(scratch, "main.typ"), "font_paths": [_FONTS], "ignore_system_fonts": True}


@cache
def _in_the_font() -> frozenset[str]:
    characters = map(chr, FT2Font(str(_FONTS / "DejaVuSans.ttf")).get_charmap())
    return frozenset(character for character in characters if character.isprintable()) | {
        "\n",
        "\t",
        "\N{NO-BREAK SPACE}",
    }


def _printable(text: str) -> str:
    """PDF/A allows no character that its fonts lack."""
    return text.translate({ord(character): spelled_out(character) for character in set(text) - _in_the_font()})

"""The document as one HTML page that needs no other file."""

import base64
from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from core.report.layout import Layout


def document_html(layout: Layout, svgs: Mapping[str, bytes]) -> bytes:
    environment = Environment(
        loader=PackageLoader("core.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html")
    return page.render(**layout, image=lambda name: base64.b64encode(svgs[name]).decode()).encode()

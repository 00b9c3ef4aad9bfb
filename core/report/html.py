"""The document as one HTML page that needs no other file."""

import base64
from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from core.report import phrases
from core.report.document import SIMULATED_NOTICE, Document


def document_html(document: Document, svgs: Mapping[str, bytes]) -> bytes:
    environment = Environment(
        loader=PackageLoader("core.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        document=document,
        notice=SIMULATED_NOTICE,
        phrases=phrases,
        kind=lambda thing: type(thing).__name__,
        image=lambda name: base64.b64encode(svgs[name]).decode(),
    )
    return page.encode()

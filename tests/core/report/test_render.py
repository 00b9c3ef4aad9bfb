import csv
import html
import io
import json
from xml.etree import ElementTree

import pytest

from core.report import phrases
from core.report.charts import Axis, Chart, Figure, Series
from core.report.document import Column, Document, Finding, Section, Table
from core.report.estimates import Estimates
from core.report.render import render
from core.uncertainty import Interval


@pytest.mark.parametrize("text", ["<script>alert(1)</script>", "=1+1", r"$\frac{$ & {{ 7 * 7 }}"])
def test_text_stays_text(text):
    chart = Chart("title", Axis(), Axis(), [Series(text, [0, 1], [0, 1])])
    blocks = [Finding(text), Table("t", text, ["Place", Column("Rows")], [[text, -3]]), Figure("f", text, [chart])]
    files = render(Document(text, "", False, [Section(text, blocks)]))
    page = files["report.html"].decode()
    assert "<script" not in page
    assert html.unescape(page).count(text) == 7
    assert text in ElementTree.fromstring(files["figures/f.svg"]).itertext()
    assert list(csv.reader(io.StringIO(files["tables/t.csv"].decode())))[1] == ["'" * (text[0] == "=") + text, "-3"]


def test_what_cannot_be_estimated_is_null_with_a_reason():
    estimates = Estimates()
    estimates.add("ratio", {"year": 2015}, Interval(float("inf")), 4)
    (written,) = json.loads(estimates.to_json("study", False))["estimates"]
    assert (written["by"], written["value"], written["status"]) == ({"year": "2015"}, None, "too_few")
    with pytest.raises(KeyError):
        estimates.add("ratio", {"year": "2015"}, 1.0)


def test_a_small_rate_is_never_written_as_zero():
    assert [phrases.percent(x) for x in (0, 0.00002, 0.0061, 0.1269)] == ["0.0%", "0.002%", "0.61%", "12.7%"]

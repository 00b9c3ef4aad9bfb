"""A run's file against the same file made again."""

import base64
import csv
import io
import json
import math
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

import pypdf

from core.ras.predictor import CARD
from core.run.manifest import model_label

RELATIVE, ABSOLUTE = 1e-6, 1e-9
DRAWING_POINTS = 0.05
_NUMBER = re.compile(r"(-?\d+\.\d+(?:e[+-]?\d+)?)")
_IMAGE = re.compile(r'(?<= src="data:image/svg\+xml;base64,)([A-Za-z0-9+/=]*)(?=")')
_MAX_UNPACKED = 2**30


class RepeatedError(ValueError):
    """A file holds two things of one name. One program would show the first, and another the last."""


def strict_json(content: bytes) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        _refuse_repeats(key for key, _ in pairs)
        return dict(pairs)

    return json.loads(content, object_pairs_hook=without_repeats)


def differences(name: str, theirs: bytes, ours: bytes) -> tuple[list[str], bool]:
    """How the words and numbers differ, and whether only the drawing does."""
    if theirs == ours:
        return [], False
    try:
        if name == "results.json":
            return list(_in_data("", *map(_estimates, (theirs, ours)))), False
        if name.endswith(".json"):
            return list(_in_data("", _data(name, theirs), _data(name, ours))), False
        if name.endswith(".csv"):
            return list(_in_data("", *map(_cells, (theirs, ours)))), False
        (words, drawing), (own_words, own_drawing) = (_parts(name, content) for content in (theirs, ours))
    except RepeatedError as error:
        return [str(error)], False
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        EOFError,
        zlib.error,
        csv.Error,
        zipfile.BadZipFile,
        pypdf.errors.PyPdfError,
    ) as error:
        return [f"it cannot be read ({type(error).__name__})"], False
    # A workbook holds numbers in full. Anywhere else they are rounded for print, and must be the same.
    if fault := _in_text(words, own_words, RELATIVE * name.endswith(".xlsx"), ABSOLUTE):
        return [fault], False
    redrawn = bool(_in_text(drawing, own_drawing, 0, DRAWING_POINTS))
    return ["its drawing or layout is not the recomputed one"] * redrawn, redrawn


def _refuse_repeats(names: Iterable[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise RepeatedError(f"it gives {name[:200]!r} more than once")


def _data(name: str, content: bytes) -> Any:
    data = strict_json(content)
    # A model's card says where its base lay on the machine that trained it.
    if name.endswith(CARD) and data.get("llama"):
        data["llama"]["base"] = model_label(data["llama"]["base"])
    return data


def _estimates(content: bytes) -> dict[str, Any]:
    results = strict_json(content)
    entries = results.pop("estimates")
    keyed = {f"{entry['id']} {json.dumps(entry['by'], sort_keys=True)}": entry for entry in entries}
    return {**keyed, **results, "number of estimates": len(entries)}


def _cells(content: bytes) -> dict[str, Any]:
    def typed(text: str) -> object:
        return float(text) if _NUMBER.fullmatch(text) or re.fullmatch(r"-?\de[+-]\d+", text) else text

    headings, *rows = csv.reader(io.StringIO(content.decode(), newline=""))
    return {"headings": headings} | {
        f"row {number}": dict(zip_longest(headings, map(typed, row))) for number, row in enumerate(rows, 2)
    }


def _in_data(where: str, theirs: Any, ours: Any) -> Iterator[str]:
    if isinstance(theirs, list) and isinstance(ours, list):
        theirs, ours = dict(enumerate(theirs)), dict(enumerate(ours))
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in dict.fromkeys([*ours, *theirs]):
            if key in theirs and key in ours:
                yield from _in_data(f"{where}{key}: ", theirs[key], ours[key])
            else:
                yield f"{where}{key} is {'missing' if key in ours else 'not among those recomputed'}"
    elif isinstance(theirs, float) and isinstance(ours, float) and not _could_be_a_count(ours):
        if not math.isclose(theirs, ours, rel_tol=RELATIVE, abs_tol=ABSOLUTE):
            yield f"{where}{theirs!r} was recomputed as {ours!r}"
    elif theirs != ours or isinstance(theirs, bool) != isinstance(ours, bool):
        yield f"{where}{repr(theirs)[:200]} was recomputed as {repr(ours)[:200]}"


def _could_be_a_count(number: float) -> bool:
    """0 and 1 are also where a rate ends, which another processor may miss by a hair."""
    return number.is_integer() and abs(number) > 1


def _parts(name: str, content: bytes) -> tuple[str, str]:
    """A file's words, and all else that decides how it looks."""
    if name.endswith(".html"):
        text = content.decode()
        images = [_parts(".svg", base64.b64decode(image)) for image in _IMAGE.findall(text)]
        return _IMAGE.sub("", text) + "".join(words for words, _ in images), "".join(drawn for _, drawn in images)
    if name.endswith(".svg"):
        return " ".join(re.findall(r">([^<]+)</text>", content.decode())), content.decode()
    if name.endswith(".pdf"):
        pages = (pdf := pypdf.PdfReader(io.BytesIO(content))).pages
        marks = sorted({str(mark.get_object().get("/Subtype")) for page in pages for mark in page.get("/Annots", [])})
        title = [str(own) for key, own in sorted((pdf.metadata or {}).items()) if key not in ("/Creator", "/Producer")]
        appended = content.partition(b"%%EOF")[2].decode("latin-1")
        return " ".join(
            " ".join([*title, appended, *marks, *(page.extract_text() for page in pages)]).split()
        ), _objects(pdf)
    if name.endswith((".docx", ".xlsx")):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
                raise ValueError(name)
            _refuse_repeats(archive.namelist())
            parts = {part: archive.read(part) for part in sorted(archive.namelist())}
            texts = [
                *parts,
                archive.comment.decode(),
                *(own.decode() for part, own in parts.items() if part.endswith(".xml")),
            ]
        words = " ".join(re.sub("<[^>]*>", " ", " ".join(texts)).split())
        return words, "".join(
            own.hex() if part.endswith(".png") else own.decode("latin-1") for part, own in parts.items()
        )
    return content.hex(), ""


def _objects(pdf: pypdf.PdfReader) -> str:
    """Every object in the file, with its stream unpacked."""
    objects = [pdf.get_object(number) for number in sorted({*pdf.xref.get(0, ()), *pdf.xref_objStm})]
    streams = (own.get_data().decode("latin-1") for own in objects if isinstance(own, pypdf.generic.StreamObject))
    structure = re.sub(
        r"(IndirectObject\(\d+, \d+), \d+|'/(Length|ID)': (\d+|\[.*?\])", r"\1", repr([pdf.trailer, *objects])
    )
    return structure + re.sub(r"<xmpMM:(Instance|Document)ID>[^<]*", "", "".join(streams))


def _in_text(theirs: str, ours: str, relative: float, absolute: float) -> str:
    """The first place where they differ, other than in a decimal by less than the tolerance."""
    if theirs == ours:
        return ""
    for place, (their, our) in enumerate(zip_longest(_NUMBER.split(theirs), _NUMBER.split(ours), fillvalue="")):
        if their == our or (
            place % 2 and their and our and math.isclose(float(their), float(our), rel_tol=relative, abs_tol=absolute)
        ):
            continue
        start = max(0, next((n for n, pair in enumerate(zip_longest(their, our)) if pair[0] != pair[1]), 0) - 30)
        return f"{their[start : start + 70]!r} was recomputed as {our[start : start + 70]!r}"
    return ""

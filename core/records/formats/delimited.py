"""CSV and its kin."""

import csv
import io
from typing import IO, Any

import pyarrow as pa
import pyarrow.csv
from bs4.dammit import EncodingDetector

from core.errors import InputError
from core.records.formats.columns import HEADER_SEARCH_ROWS, Columns, Wanted, check_rows, check_size, text_column
from core.records.formats.margins import MOST_FOOTERS, is_prose
from core.records.formats.quotes import CountedLines, refuse_swallowed_rows
from core.text import decoded

_SEPARATORS = ",;\t|"
_HEAD_BYTES = 2**18
csv.field_size_limit(2**31 - 1)


def read(source: str, stream: IO[bytes], wanted: Wanted) -> list[Columns]:
    """The separator is the one under which a row near the top names the most wanted columns."""
    head, marked = EncodingDetector.strip_byte_order_mark(stream.read(_HEAD_BYTES))
    stream.seek(0)
    wide = marked not in (None, "utf-8")
    text = head.decode(marked or "", "replace") if wide else decoded(head[: head.rfind(b"\n") + 1 or None])
    if text.count("\0") > len(text) / 20:
        raise InputError(f"{source}: it is not text, or is UTF-16 without its mark. Save it as 'CSV UTF-8' or xlsx.")
    lines = list(io.StringIO(text, newline=""))[:HEADER_SEARCH_ROWS]
    readings = {mark: [next(csv.reader([line], delimiter=mark)) for line in lines] for mark in _SEPARATORS}
    separator = max(readings, key=lambda mark: max(map(wanted.named_in, readings[mark]), default=0))
    top, positions = wanted.header(source, readings[separator])
    header = readings[separator][top]
    kept, ragged, batches, rows = list(map(str, positions.values())), _RaggedRows(separator), [], 0
    width, counted = _width(header, readings[separator][top + 1 :]), CountedLines(stream)
    try:
        with pyarrow.csv.open_csv(
            counted,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                skip_rows=top + 1,
                column_names=list(map(str, range(width))),
                block_size=2**22,
                encoding=marked if wide else "utf8",
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=ragged
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=kept, column_types=dict.fromkeys(kept, pa.dictionary(pa.int32(), pa.binary()))
            ),
        ) as reader:
            # A gzip file does not say how large it is, so the limits are checked as it is read.
            for batch in reader:
                batches.append(batch)
                check_rows(source, rows := rows + len(batch))
                check_size(source, len(batches) * 2**22 - 2**22)
            table = pa.Table.from_batches(batches, reader.schema)
    except pa.ArrowInvalid as error:
        if ragged.first is None:
            raise
        raise _wrong_length(source, ragged.first, len(header)) from error
    batches.clear()
    parsed = top + 1 + rows + ragged.empty + len(ragged.footers)
    if ragged.footers and ragged.footers[0].number <= parsed - MOST_FOOTERS:
        raise _wrong_length(source, ragged.footers[0], len(header))
    if counted.lines != parsed:
        stream.seek(0)
        again = io.TextIOWrapper(stream, marked if wide else "latin-1", "replace", newline="")
        refuse_swallowed_rows(source, again, separator, top + 1)
        again.detach()
    texts = {}
    for key, name in zip(positions, kept, strict=True):
        cells, table = table[name].combine_chunks(), table.drop_columns(name)
        texts[key] = text_column(cells.indices.to_numpy(), _labels(cells.dictionary))
        pa.default_memory_pool().release_unused()
    names = {key: header[at] for key, at in positions.items()}
    return [Columns(source, texts, names, ragged.empty, separator, len(ragged.footers))]


def _width(header: list[str], rows: list[list[str]]) -> int:
    """Some programs end each row with a separator, but not the header."""
    whole = [row for row in rows[:-1] or rows if len(row) > 1]  # the last may have been cut short
    if len(widths := set(map(len, whole))) == 1 and not any(any(row[len(header) :]) for row in whole):
        return max(len(header), *widths)
    return len(header)


def _wrong_length(source: str, row: Any, columns: int) -> InputError:
    return InputError(
        f"{source}: row {row.number} has {row.actual_columns} fields where the header has {columns}. The file is "
        "truncated, or a value holds a stray separator or quotation mark. Download or export it again, or mend that "
        "row."
    )


def _labels(raw: pa.Array) -> pa.Array:
    try:
        return raw.cast(pa.string())
    except pa.ArrowInvalid:  # not all of it is UTF-8
        return pa.array(list(map(decoded, raw.to_pylist())), pa.large_string())


class _RaggedRows:
    """Counts short rows that hold nothing or are footers, and stops the parser at any other row of the wrong length."""

    def __init__(self, separator: str) -> None:
        self.filler = separator + ' \t"\x1a'
        self.empty = 0
        self.footers: list[Any] = []
        self.first: Any = None

    def __call__(self, row: Any) -> str:
        if row.actual_columns == 1 and is_prose(row.text):
            self.footers.append(row)
            return "skip"
        if row.text.strip(self.filler):
            self.first = row
            return "error"
        self.empty += 1
        return "skip"

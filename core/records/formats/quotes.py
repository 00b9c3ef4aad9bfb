"""A quotation mark that is never closed turns the rows after it into one cell, and a parser says nothing."""

import csv
import io
import re
from collections.abc import Iterator
from typing import IO

from core.errors import InputError

_END = "\0the end\0"


class CountedLines(io.RawIOBase):
    """A stream that counts its own line breaks as it is read, and so owes nothing to the parser."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._breaks, self._ends_a_line = stream, 0, True

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if block := self._stream.read(size):
            self._breaks += block.count(b"\n") or block.count(b"\r")
            self._ends_a_line = block.endswith((b"\n", b"\r"))
        return block

    @property
    def lines(self) -> int:
        return self._breaks + (not self._ends_a_line)


def refuse_swallowed_rows(source: str, text: IO[str], separator: str, skipped: int) -> None:
    """For a file with more lines than rows. A narrative may well span lines, but not ones that read as rows."""

    def lines() -> Iterator[str]:
        yield from text
        yield _END

    for _ in range(skipped):
        text.readline()
    reader, line = csv.reader(lines(), delimiter=separator), skipped + 1
    for row in reader:
        if skipped + reader.line_num > line and (_END in row[-1] or _holds_a_row(row, separator)):
            raise InputError(
                f"{source}: a quotation mark on line {line:,} is not closed, so the rows after it would be read as one "
                "cell. Close it or remove it."
            )
        line = skipped + reader.line_num + 1


def _holds_a_row(row: list[str], separator: str) -> bool:
    """Whether a further line of some cell starts as this row does, and has at least as many fields up to there."""
    for place, cell in enumerate(row):
        start = list(map(shape, row[: min(place, 3)]))
        if any("9" in own for own in start):
            for further in cell.splitlines()[1:]:
                fields = [field.strip('"') for field in further.split(separator)]
                if len(fields) > place and list(map(shape, fields[: len(start)])) == start:
                    return True
    return False


def shape(cell: str) -> str:
    """2023-01-31 as 9-9-9, and any words as a."""
    return re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", re.sub(r"\d+", "9", cell.strip()))

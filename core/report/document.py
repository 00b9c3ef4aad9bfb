"""The one document model. It holds finished words and numbers, so renderers compute nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from core.report.charts import Figure
from core.report.estimates import Estimate
from core.report.phrases import percent

SIMULATED_NOTICE = "Simulated data: no real person, officer or place"

Row = Sequence[str | int | Estimate]


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Caveat:
    """A limit on the numbers next to it."""

    text: str


@dataclass(frozen=True)
class Finding:
    claim: str
    caveat: str = ""


@dataclass(frozen=True)
class Column:
    """`style` writes the numbers of the column's estimates. `counts` adds each one's numerator and denominator."""

    heading: str
    style: Callable[[float], str] = percent
    counts: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    columns: Sequence[Column | str]
    rows: Sequence[Row]


Block = Paragraph | Caveat | Finding | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    simulated: bool
    sections: Sequence[Section]

    def blocks(self) -> Iterator[Block]:
        return (block for section in self.sections for block in section.blocks)

"""Figures as data. `style` picks one of a few looks that differ in shape or shade as well as in colour."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.analysis.estimates import Estimate
from core.arrays import Floats

Numbers = Sequence[float]
STYLES = 5


@dataclass(frozen=True)
class Axis:
    """Of its `categories`, `every` so many are labelled."""

    label: str = ""
    percent: bool = True
    log: bool = False
    limits: tuple[float | None, float | None] = (None, None)
    categories: Sequence[str] = ()
    every: int = 1


@dataclass(frozen=True)
class Series:
    """A line, or points if not `joined`. `low` and `high` bound y; `sizes` are counts of stops."""

    label: str
    x: Numbers
    y: Numbers
    style: int = 0
    joined: bool = True
    low: Numbers = ()
    high: Numbers = ()
    sizes: Numbers = ()

    @classmethod
    def of(cls, label: str, x: Numbers, y: Sequence[Estimate], style: int = 0, *, joined: bool = True) -> Series:
        """Estimates with their intervals. One without a value leaves a gap."""
        values, lows, highs = ([getattr(e.interval, end) for e in y] for end in ("value", "low", "high"))
        return cls(label, x, values, style, joined, lows, highs)

    @classmethod
    def side_by_side(cls, label: str, y: Sequence[Estimate], style: int, among: int) -> Series:
        """A point over each category, moved aside so that it does not hide those of the other series."""
        return cls.of(label, [n + 0.12 * (style - (among - 1) / 2) for n in range(len(y))], y, style, joined=False)

    @classmethod
    def bubbles(cls, label: str, pairs: Sequence[tuple[Estimate, Estimate]], style: int = 0) -> Series:
        """A point for each (x, y) where both have a value, as large as x's count of stops."""
        shown = [(x.value, y.value, x.n or 0) for x, y in pairs if x.value is not None and y.value is not None]
        xs, ys, sizes = zip(*shown, strict=True) if shown else ((), (), ())
        return cls(label, xs, ys, style, joined=False, sizes=sizes)


@dataclass(frozen=True)
class Guide:
    """A thin reference line: upright at `x`, level at `y`, or with neither the diagonal.

    With `shaded_to`, it is a hatched band from `x` to there.
    """

    label: str = ""
    x: float | None = None
    y: float | None = None
    style: int | None = None
    shaded_to: float | None = None


@dataclass(frozen=True)
class Region:
    """Polygons in one band of a map. `shade` runs from 0 (light) to 1 (dark); None is background."""

    label: str
    rings: Sequence[Floats]
    shade: float | None
    outline: bool = False


@dataclass(frozen=True)
class Chart:
    """A `sideways` chart has its x axis down the left, which suits many categories. Its series are points."""

    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    guides: Sequence[Guide] = ()
    sideways: bool = False


@dataclass(frozen=True)
class Map:
    """`extent` is west, south, east and north, in kilometres."""

    title: str
    regions: Sequence[Region]
    extent: tuple[float, float, float, float]


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    panels: Sequence[Chart | Map]

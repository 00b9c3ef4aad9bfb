"""Maps show bands, never values, so that no count can be read off one or found by subtraction."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from core.arrays import Floats
from core.report.charts import Region


def banded(
    areas: Iterable[tuple[Sequence[Floats], float]], starts: Sequence[float], labels: Sequence[str]
) -> list[Region]:
    """Group (rings, value) pairs by the band that each value falls in. `starts` are the bands' lower ends."""
    rings: list[list[Floats]] = [[] for _ in starts]
    for outline, value in areas:
        if value >= starts[0]:
            rings[int(np.searchsorted(starts, value, "right")) - 1] += outline
    shades = np.linspace(0, 1, len(starts)).tolist()
    return [Region(*band) for band in zip(labels, rings, shades, strict=True) if band[1]]


def count_bands(smallest: int, largest: int) -> tuple[list[int], list[str]]:
    """Bands that start at `smallest` and triple."""
    starts = [smallest]
    while 3 * starts[-1] <= largest:
        starts.append(3 * starts[-1])
    return starts, [f"{start:,} to {3 * start - 1:,}" for start in starts]


def share_bands(starts: Sequence[float]) -> tuple[Sequence[float], list[str]]:
    middle = [f"{100 * low:g}% to {100 * high:g}%" for low, high in pairwise(starts[1:])]
    return starts, [f"under {100 * starts[1]:g}%", *middle, f"{100 * starts[-1]:g}% or more"]

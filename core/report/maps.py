"""The ground that a report's maps share, and layers of counts on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.report.bands import banded, count_bands
from core.report.charts import Map, Region
from geo.grid import Grid

MIN_POINTS = 10  # in a cell of a map, even with --min-cell 0


@dataclass(frozen=True)
class Canvas:
    """Each precinct's shape, and what is drawn under and over every map."""

    precincts: dict[Any, list[Floats]]
    from_boundaries: bool
    grid: Grid

    def map(self, title: str, regions: Sequence[Region]) -> Map:
        land = [ring for rings in self.precincts.values() for ring in rings]
        layers = [Region("", land, None), *regions, *[Region("", land, None, outline=True)] * self.from_boundaries]
        layers = [layer for layer in layers if layer.rings]
        corners = np.concatenate([ring for layer in layers for ring in layer.rings] or [np.zeros((1, 2))])
        (west, south), (east, north) = corners.min(axis=0) - self.grid.cell_km, corners.max(axis=0) + self.grid.cell_km
        return Map(title, layers, (west, south, east, north))

    def count_maps(self, points: dict[str, pd.DataFrame]) -> list[Map]:
        """A map under each title, all with the same bands."""
        counts = {title: self.grid.counts(own) for title, own in points.items()}
        bands = count_bands(self.grid.min_points, max(own.to_numpy().max(initial=0) for own in counts.values()))
        return [
            self.map(title, banded((([self.grid.square(centre)], n) for centre, n in own.items()), *bands))
            for title, own in counts.items()
        ]

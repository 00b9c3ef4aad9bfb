"""Square cells, the finest unit that a map of people shows. A cell with few points is never returned."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ring = NDArray[np.float64]
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) / 2


@dataclass(frozen=True)
class Grid:
    """Frames of points have columns `x_km` and `y_km`. The grid is fixed, so its lines say nothing of the data."""

    cell_km: float
    min_points: int

    def counts(self, points: pd.DataFrame) -> pd.Series:
        """The number of points in each full enough cell, indexed by the cell's centre."""
        counts = self._centres(points).value_counts(sort=False).sort_index()
        return counts[counts >= self.min_points]

    def footprints(self, points: pd.DataFrame, label: str) -> dict[Any, list[Ring]]:
        """Stand-ins for boundaries: each cell goes to the commonest `label` among its points."""
        counts = (
            self._centres(points).assign(label=points[label]).groupby(["x_km", "y_km", "label"], observed=True).size()
        )
        commonest = counts[counts >= self.min_points].groupby(level=[0, 1], observed=True).idxmax()
        rings: dict[Any, list[Ring]] = {}
        for x, y, name in commonest:
            rings.setdefault(name, []).append(self.square((x, y)))
        return rings

    def square(self, centre: tuple[float, float]) -> Ring:
        return np.asarray(centre) + self.cell_km * _CORNERS

    def _centres(self, points: pd.DataFrame) -> pd.DataFrame:
        return (np.floor(points[["x_km", "y_km"]] / self.cell_km) + 0.5) * self.cell_km

"""The layers of the paper's figures 2 and 7. They leave here as bands on full cells, never as points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.report.bands import banded, count_bands, share_bands
from core.report.charts import Map, Region
from core.report.groups import Group
from core.report.phrases import race_in_sentence
from core.risk import local_hit_rate
from geo.grid import Grid
from studies.stop_frisk.sources import Places
from studies.stop_frisk.steps.scoring import MAIN_RACES

CELL_KM = 1.5
FOOTPRINT_CELL_KM = 0.75
MIN_POINTS = 10  # holds even with --min-cell 0
_HIT_RATE_BANDS = (0, 0.02, 0.05, 0.1, 0.2)
_RESIDENT_BANDS = (0, 0.1, 0.25, 0.5, 0.75)
_MIN_RESIDENTS = 1000  # a park's few residents are no population


@dataclass(frozen=True)
class Canvas:
    """Each precinct's shape, and what is drawn under and over every map."""

    precincts: dict[int, list[Floats]]
    from_boundaries: bool

    def map(self, title: str, regions: Sequence[Region]) -> Map:
        land = [ring for rings in self.precincts.values() for ring in rings]
        layers = [Region("", land, None), *regions, *[Region("", land, None, outline=True)] * self.from_boundaries]
        layers = [layer for layer in layers if layer.rings]
        corners = np.concatenate([ring for layer in layers for ring in layer.rings] or [np.zeros((1, 2))])
        (west, south), (east, north) = corners.min(axis=0) - CELL_KM, corners.max(axis=0) + CELL_KM
        return Map(title, layers, (west, south, east, north))


@dataclass(frozen=True)
class Atlas:
    canvas: Canvas
    min_points: int
    stops: list[Map]
    surroundings: list[Map]


def map_layers(all_stops: pd.DataFrame, test: Group, places: Places, min_cell: int) -> Atlas:
    grid = Grid(CELL_KM, max(MIN_POINTS, min_cell))
    footprints = Grid(FOOTPRINT_CELL_KM, grid.min_points).footprints
    canvas = Canvas(places.boundaries or footprints(all_stops, "precinct"), bool(places.boundaries))
    located = test.frame[["x_km", "y_km", "race", "hit"]].dropna()

    def count_map(title: str, counts: pd.Series, largest: int) -> Map:
        cells = (([grid.square(centre)], count) for centre, count in counts.items())
        return canvas.map(title, banded(cells, *count_bands(grid.min_points, largest)))

    by_race = {race: grid.counts(located[located["race"] == race]) for race in MAIN_RACES}
    largest = max(counts.to_numpy().max(initial=0) for counts in by_race.values())
    stops = [count_map(f"Stops of {race_in_sentence(race)} people", n, largest) for race, n in by_race.items()]
    centres = grid.counts(located).index
    rates = local_hit_rate(centres.to_frame(), located[["x_km", "y_km"]], located["hit"])
    surface = zip(([grid.square(centre)] for centre in centres), rates, strict=True)
    stops.append(canvas.map("Local hit rate", banded(surface, *share_bands(_HIT_RATE_BANDS))))

    surroundings = []
    if places.homicides is not None:
        counts = grid.counts(places.homicides)
        surroundings.append(count_map("Homicides", counts, counts.to_numpy().max(initial=0)))
    if places.residents is not None:
        residents = places.residents[places.residents["total"] >= _MIN_RESIDENTS]
        for race in MAIN_RACES:
            shares = ((canvas.precincts.get(p, []), s) for p, s in (residents[race] / residents["total"]).items())
            title = f"Residents who are {race_in_sentence(race)}"
            surroundings.append(canvas.map(title, banded(shares, *share_bands(_RESIDENT_BANDS))))
    return Atlas(canvas, grid.min_points, stops, surroundings)

"""Stops' latitudes and longitudes, as kilometres from the middle of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Bools
from geo.projection import NYC, Plane, offsets_km, plane_around

_STRAY_MULTIPLE, _LEAST_RADIUS_KM = 4, 5


@dataclass(frozen=True)
class Ground:
    """Where the stops are. `centre` is a latitude and longitude, and `stray` marks points too far from the rest."""

    plane: Plane
    centre: tuple[float, float] | None
    stray: Bools


def on_the_ground(stops: pd.DataFrame) -> tuple[pd.DataFrame, Ground | None]:
    """Adds `x_km` and `y_km`. A point is stray if it is four times as far out as nine in ten are."""
    if "x_km" in stops:
        return stops, Ground(NYC, None, np.zeros(len(stops), bool))
    if "latitude" not in stops or "longitude" not in stops:
        return stops, None
    latitude, longitude = stops["latitude"].to_numpy(), stops["longitude"].to_numpy()
    possible = (np.abs(latitude) < 90) & (np.abs(longitude) <= 180) & (latitude != 0) & (longitude != 0)
    if not possible.any():
        return stops, None
    centre = float(np.median(latitude[possible])), float(np.median(longitude[possible]))
    east, north = offsets_km(latitude, longitude, *centre)
    distance = np.hypot(east, north)
    radius = max(_LEAST_RADIUS_KM, _STRAY_MULTIPLE * float(np.quantile(distance[possible], 0.9)))
    near = possible & (distance <= radius)
    located = stops.assign(x_km=np.where(near, east, np.nan), y_km=np.where(near, north, np.nan))
    return located, Ground(plane_around(*centre, radius), centre, ~near & ~np.isnan(distance))

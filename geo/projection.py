"""The planes on which distances are measured."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

NYC_CRS = "EPSG:2263"  # New York Long Island state plane, in US survey feet
NYC_EXTENT_FEET = (900_000, 110_000, 1_080_000, 285_000)  # west, south, east, north: the city and a margin
KM_PER_SURVEY_FOOT = 1200 / 3937 / 1000
_EARTH_RADIUS_KM = 6371.0


@dataclass(frozen=True)
class Plane:
    """`extent` is west, south, east and north in the plane's own units, and `place` says what lies there."""

    crs: str
    km_per_unit: float
    extent: tuple[float, float, float, float]
    place: str


NYC = Plane(NYC_CRS, KM_PER_SURVEY_FOOT, NYC_EXTENT_FEET, "New York City")


def feet_to_km(feet: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(feet, dtype=np.float64) * KM_PER_SURVEY_FOOT


def plane_around(latitude: float, longitude: float, radius_km: float) -> Plane:
    """The equirectangular plane of `offsets_km`."""
    crs = f"+proj=eqc +lat_ts={latitude} +lat_0={latitude} +lon_0={longitude} +R={1000 * _EARTH_RADIUS_KM} +units=km"
    return Plane(crs, 1.0, (-radius_km, -radius_km, radius_km, radius_km), "the area of the stops")


def offsets_km(
    latitudes: ArrayLike, longitudes: ArrayLike, latitude: float, longitude: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Kilometres east and north of one point."""
    east = np.radians(np.subtract(longitudes, longitude)) * np.cos(np.radians(latitude))
    return _EARTH_RADIUS_KM * east, _EARTH_RADIUS_KM * np.radians(np.subtract(latitudes, latitude))

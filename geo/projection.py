"""The plane on which New York's distances are measured."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

NYC_CRS = "EPSG:2263"  # New York Long Island state plane, in US survey feet
NYC_EXTENT_FEET = (900_000, 110_000, 1_080_000, 285_000)  # west, south, east, north: the city and a margin
KM_PER_SURVEY_FOOT = 1200 / 3937 / 1000


def feet_to_km(feet: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(feet, dtype=np.float64) * KM_PER_SURVEY_FOOT

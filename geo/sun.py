"""When the sun sets, by the local clock."""

import math
from datetime import date
from functools import lru_cache
from zoneinfo import ZoneInfo

import tzfpy
from astral import Observer, sun


def time_zone(latitude: float, longitude: float) -> str:
    """Today's zone, from boundaries that come with the library."""
    return str(tzfpy.get_tz(longitude, latitude))


@lru_cache(2**14)
def evening(day: date, latitude: float, longitude: float, zone: str) -> tuple[float, float, float]:
    """The minutes of the day in which sunset and civil dusk fall, and the clock's minutes ahead of UTC.

    The first two are NaN where that day has no dusk before midnight.
    """
    place, clock = Observer(latitude, longitude), ZoneInfo(zone)
    offset = (noon := sun.noon(place, day, clock)).utcoffset()
    ahead = offset.total_seconds() / 60 if offset else 0.0
    try:
        sunset, dusk = sun.sunset(place, day, clock), sun.dusk(place, day, tzinfo=clock)
    except ValueError:
        return math.nan, math.nan, ahead
    if not noon < sunset < dusk:
        return math.nan, math.nan, ahead
    return 60 * sunset.hour + sunset.minute, 60 * dusk.hour + dusk.minute, ahead

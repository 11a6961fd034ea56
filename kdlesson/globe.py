"""Geographic locations as 3-D unit vectors, whose chords rank like great-circle distances."""

import math

from numpy.typing import ArrayLike

from kdlesson.geometry import Point
from kdlesson.validation import as_query

EARTH_RADIUS = 6371.0  # km, for a spherical Earth


def unit_vector(lat: float, lon: float) -> Point:
    """Return the point of the unit sphere at latitude `lat` and longitude `lon`, in degrees."""
    return convert_to_cartesian(*check_location((lat, lon)))


def convert_to_cartesian(lat: float, lon: float) -> Point:
    """Return `unit_vector(lat, lon)` without validating the range of the angles."""
    lat, lon = math.radians(lat), math.radians(lon)
    return math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)


def chord_to_km(chord: float) -> float:
    """Return the great-circle distance between two unit vectors that are `chord` apart."""
    if chord < 0 or 2 + 1e-9 < chord < math.inf:
        raise ValueError(f"chord must be from 0 to 2, as between unit vectors, not {chord:g}.")
    return 2 * EARTH_RADIUS * math.asin(min(chord / 2, 1))


def km_to_chord(km: float) -> float:
    """Return the chord between two unit vectors whose great-circle distance is `km`."""
    half_angle = km / (2 * EARTH_RADIUS)
    # A radius of half the circumference or more includes every location.
    return math.inf if half_angle >= math.pi / 2 else 2 * math.sin(half_angle)


def check_location(location: ArrayLike) -> Point:
    """Return a valid (latitude, longitude) in degrees. Longitudes above 180 become negative."""
    lat, lon = as_query(location, 2, name="The location")
    if abs(lat) > 90 or not -180 <= lon <= 360:
        raise ValueError(
            f"The location ({lat:g}, {lon:g}) must be a latitude from -90 to 90, followed by a "
            "longitude from -180 to 180. Check whether the two are swapped."
        )
    return lat, lon - 360 if lon > 180 else lon

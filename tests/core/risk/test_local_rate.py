import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod, Transformer
from scipy.special import softmax

from core.records import read_nypd
from core.risk import local_hit_rate
from geo.projection import KM_PER_SURVEY_FOOT, NYC_CRS


def direct_sum(distances, hits):
    return softmax(-(distances**2) / 2, axis=1) @ hits


def plane(queries, stops):
    return np.linalg.norm(queries[:, None] - stops, axis=2)


@given(st.integers(0, 10**6), st.sampled_from([0.01, 0.3, 1, 20]), st.sampled_from([0.1, 5, 40, 3000]), st.booleans())
def test_equals_the_direct_sum(seed, bandwidth, spread, strays):
    random = np.random.default_rng(seed)
    stops = random.normal(300, spread, (random.integers(1, 400), 2))
    queries = np.r_[random.normal(300, 2 * spread, (60, 2)), stops[:20] + 0.1]
    if strays:
        stops[0], queries[0] = (-4e4, 9e4), (7e4, 0)
    hits = random.random(len(stops)) < 0.3
    expected = direct_sum(plane(queries, stops) / bandwidth, hits)
    np.testing.assert_allclose(local_hit_rate(queries, stops, hits, bandwidth_km=bandwidth), expected, 0, 1e-9)


def test_holds_at_every_distance_from_a_dense_cluster():
    random = np.random.default_rng(0)
    stops = np.r_[random.normal(0, 0.05, (20_000, 2)), [[16, 0]]]
    hits = np.arange(len(stops)) == 20_000
    queries = np.column_stack([np.linspace(-20, 30, 300), np.zeros(300)])
    np.testing.assert_allclose(local_hit_rate(queries, stops, hits), direct_sum(plane(queries, stops), hits), 0, 1e-9)


def test_real_stops_match_plane_and_geodesic_sums(nypd):
    stops = read_nypd(nypd.glob("sqf-201[45]*")).stops.query("suspected == 'weapon'").dropna(subset="x_km")
    sources = stops.query("year == 2014")[["x_km", "y_km"]].to_numpy()
    hits = stops.query("year == 2014").weapon_found.to_numpy(bool)
    queries = stops.query("year == 2015")[["x_km", "y_km"]].to_numpy()[::25]
    to_degrees = Transformer.from_crs(NYC_CRS, "EPSG:4269", always_xy=True).transform
    (qx, qy), (sx, sy) = (to_degrees(*(points / KM_PER_SURVEY_FOOT).T) for points in (queries, sources))
    metres = Geod(ellps="GRS80").inv(*(a.copy() for a in np.broadcast_arrays(qx[:, None], qy[:, None], sx, sy)))[2]
    rates = local_hit_rate(queries, sources, hits)
    np.testing.assert_allclose(rates, direct_sum(plane(queries, sources), hits), 0, 1e-9)
    np.testing.assert_allclose(rates, direct_sum(metres / 1000, hits), 0, 1e-4)


def test_missing_is_never_zero():
    assert np.isnan(local_hit_rate([[np.nan, 1], [0, 0]], [[0, 0]], [1])).tolist() == [True, False]
    assert np.isnan(local_hit_rate([[0, 0]], np.empty((0, 2)), [])).all()
    with pytest.raises(ValueError, match="finite"):
        local_hit_rate([[0, 0]], [[np.nan, 0]], [1])

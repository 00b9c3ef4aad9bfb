import zipfile

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from geo.boundaries import BoundaryError, read_boundaries
from geo.grid import Grid
from geo.projection import KM_PER_SURVEY_FOOT, NYC_CRS


def area(rings):
    """Signed, so that holes count against it only if they run the other way."""
    return sum(shapely.Polygon(ring).area * (1 if shapely.LinearRing(ring).is_ccw else -1) for ring in rings)


@pytest.fixture
def precincts():
    ringed = shapely.box(1e6, 2e5, 1.01e6, 2.1e5) - shapely.box(1.002e6, 2.02e5, 1.004e6, 2.04e5)
    bow_tie = shapely.Polygon([(9.8e5, 1.8e5), (9.9e5, 1.9e5), (9.9e5, 1.8e5), (9.8e5, 1.9e5)])
    return geopandas.GeoDataFrame({"Precinct": ["7", "9"]}, geometry=[ringed, bow_tie], crs=NYC_CRS)


@pytest.mark.parametrize(("name", "crs"), [("a.shp", 2263), ("a.geojson", 4326), ("a.gpkg", 3857), ("a.zip", 32618)])
def test_any_format_and_projection_gives_the_same_shapes(precincts, tmp_path, name, crs):
    precincts.to_crs(crs).to_file(tmp_path / name.replace("zip", "shp"))
    if name.endswith("zip"):
        parts = list(tmp_path.iterdir())
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for part in parts:
                archive.write(part, f"folder/{part.name}")
    rings = read_boundaries(tmp_path / name)
    assert {n: area(r) / KM_PER_SURVEY_FOOT**2 for n, r in rings.items()} == pytest.approx({7: 96e6, 9: 50e6}, 1e-4)
    assert rings[7][0].min(axis=0) == pytest.approx([304.8006, 60.9601], abs=0.005)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.rename(columns={"Precinct": "name"}), "named precinct"),
        (lambda frame: frame.assign(Precinct="north"), "number"),
        (lambda frame: frame.set_crs(3857, allow_override=True), "outside New York"),
        (lambda frame: frame.set_geometry(frame.envelope.centroid), "no polygons"),
    ],
)
def test_unusable_boundaries_say_why(precincts, tmp_path, change, message):
    change(precincts).to_file(tmp_path / "a.gpkg")
    with pytest.raises(BoundaryError, match=message):
        read_boundaries(tmp_path / "a.gpkg")


def test_a_shapefile_without_its_projection_is_refused(precincts, tmp_path):
    precincts.to_file(tmp_path / "a.shp")
    (tmp_path / "a.prj").unlink()
    with pytest.raises(BoundaryError, match="prj"):
        read_boundaries(tmp_path / "a.shp")


@pytest.mark.parametrize(("name", "count"), [("precincts-77.zip", 77), ("precincts-76-march-2013.zip", 76)])
def test_the_real_precincts_cover_the_citys_land(nypd, name, count):
    rings = read_boundaries(nypd / name)
    assert len(rings) == count
    assert sum(map(area, rings.values())) == pytest.approx(783, rel=0.02)


@given(st.integers(0, 10**6))
def test_every_cell_shown_holds_enough_points(seed):
    points = pd.DataFrame(np.random.default_rng(seed).normal(0, 2, (400, 2)), columns=["x_km", "y_km"])
    grid = Grid(1.5, 10)
    counts = grid.counts(points)
    inside = [
        shapely.contains_xy(shapely.Polygon(grid.square(centre)), points.to_numpy()).sum() for centre in counts.index
    ]
    assert counts.tolist() == inside
    assert min(inside) >= 10

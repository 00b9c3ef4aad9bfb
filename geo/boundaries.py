"""Precinct boundaries from any common format and projection, as rings in kilometres on one plane."""

import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from geo.grid import Ring
from geo.projection import NYC, Plane

_FORMATS = (".shp", ".geojson", ".json", ".gpkg")
_PRECINCT_COLUMN = re.compile(r"(police_?)?(precinct|pct|district)_?(num(ber)?|no|id|name)?", re.IGNORECASE)
_SIMPLIFY_KM = 0.045


class BoundaryError(ValueError):
    """A boundary file that cannot be used. The message gives the cause and the remedy."""


def read_boundaries(path: Path, plane: Plane = NYC, *, numbered: bool = True) -> dict[Any, list[Ring]]:
    """Each precinct's rings, by its number or else its name.

    Outer rings run anticlockwise and holes clockwise. Invalid polygons are mended.
    """
    frame = _read(path)
    if frame.empty:
        raise BoundaryError("it holds no shapes. Export the precincts again.")
    if frame.crs is None:
        raise BoundaryError("it does not state its projection. For a shapefile, keep the .prj file beside it.")
    columns = [column for column in frame.columns if _PRECINCT_COLUMN.fullmatch(column)]
    if len(columns) != 1:
        raise BoundaryError(f"it needs one column named precinct, pct or district, and has {', '.join(frame.columns)}.")
    try:
        precincts = frame[columns[0]].astype(float).astype(int) if numbered else frame[columns[0]].astype(str)
    except (ValueError, TypeError) as error:
        raise BoundaryError(f"column {columns[0]} must hold a precinct's number in every row.") from error
    shapes = frame.geometry.to_crs(plane.crs)
    if not (np.isfinite(shapes.total_bounds).all() and shapes.envelope.intersects(shapely.box(*plane.extent)).any()):
        raise BoundaryError(f"read as {frame.crs.name}, it lies outside {plane.place}. Check its projection.")
    rings: dict[Any, list[Ring]] = {}
    for precinct, shape in zip(precincts, shapes.make_valid().simplify(_SIMPLIFY_KM / plane.km_per_unit), strict=True):
        for part in shapely.get_parts(shapely.get_parts(shape)):
            if isinstance(part, shapely.Polygon):
                outline = shapely.get_rings(shapely.geometry.polygon.orient(part))
                rings.setdefault(precinct, []).extend(
                    plane.km_per_unit * np.array(ring.coords)[:, :2] for ring in outline
                )
    if not rings:
        raise BoundaryError("it holds no polygons. Give the precincts' areas, not points or lines.")
    return rings


def boundary_files(path: Path) -> list[Path]:
    """The file, and for a shapefile the companions that are read with it."""
    companions = [path.with_suffix(suffix) for suffix in (".shx", ".dbf", ".prj", ".cpg")]
    return [path, *(file for file in companions if path.suffix.lower() == ".shp" and file.exists())]


def _read(path: Path) -> geopandas.GeoDataFrame:
    if not path.is_file():
        raise BoundaryError("there is no such file. Check the path.")
    if path.suffix.lower() not in (*_FORMATS, ".zip"):
        raise BoundaryError("its format is not known. Give a shapefile, zip, GeoJSON or GeoPackage.")
    try:
        source = str(path.resolve())
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                names = [n for n in archive.namelist() if n.lower().endswith(_FORMATS) and "__MACOSX" not in n]
            if len(names) != 1:
                raise BoundaryError(f"the archive holds {len(names)} map files. Give the one with the precincts.")
            source = f"/vsizip/{source}/{names[0]}"
        layers = geopandas.list_layers(source).dropna()["name"]
        if len(layers) != 1:
            raise BoundaryError(f"it has {len(layers)} map layers. Save the precincts as a file of their own.")
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # about polygons that we then mend
            return geopandas.read_file(source, layer=layers.iloc[0])
    except (DataSourceError, DataLayerError, zipfile.BadZipFile) as error:
        raise BoundaryError(f"it is damaged or incomplete ({error}). Download it again.") from error

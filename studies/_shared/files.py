"""The files that a study is given."""

import glob
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from core.arrays import Floats
from core.errors import InputError
from core.run.manifest import describe_input
from core.run.parallel import Workers
from geo.projection import Plane

Inputs = list[dict[str, Any]]


def expand(paths: Sequence[Path]) -> list[Path]:
    """Windows shells and configs pass wildcards on as they are."""
    matches = ([path] if path.exists() else sorted(map(Path, glob.glob(str(path)))) or [path] for path in paths)  # noqa: PTH207
    return [path for found in matches for path in found]


def describe_stop_files(paths: Sequence[Path], workers: Workers) -> Inputs:
    return workers.map(partial(describe_input, role="stops"), paths, "Hashing files", threads=True)


def load_boundaries(path: Path, plane: Plane, *, numbered: bool) -> tuple[dict[Any, list[Floats]], Inputs]:
    from geo.boundaries import BoundaryError, boundary_files, read_boundaries  # geopandas is slow to import

    try:
        rings = read_boundaries(path, plane, numbered=numbered)
    except BoundaryError as error:
        raise InputError(f"{path}: {error}") from error
    return rings, [describe_input(file, "boundaries") for file in boundary_files(path)]

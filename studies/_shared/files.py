"""The files that a study is given."""

import glob
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from core.run.manifest import describe_input
from core.run.parallel import Workers

Inputs = list[dict[str, Any]]


def expand(paths: Sequence[Path]) -> list[Path]:
    """Windows shells and configs pass wildcards on as they are."""
    matches = ([path] if path.exists() else sorted(map(Path, glob.glob(str(path)))) or [path] for path in paths)  # noqa: PTH207
    return [path for found in matches for path in found]


def describe_stop_files(paths: Sequence[Path], workers: Workers) -> Inputs:
    return workers.map(partial(describe_input, role="stops"), paths, "Hashing files", threads=True)

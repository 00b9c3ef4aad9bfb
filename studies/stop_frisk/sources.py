"""Where the records come from: the user's files or the simulated city."""

import glob
import tempfile
from pathlib import Path
from typing import Any

from core.records import StopRecords, read_nypd
from core.run.manifest import describe_input
from core.run.parallel import Workers
from core.simulate import City
from studies.stop_frisk.options import Options


def load_records(options: Options, workers: Workers) -> tuple[StopRecords, list[dict[str, Any]]]:
    """The stops, and the manifest's entry for each file that they came from."""
    if not options.files:
        workers.progress("No files were given, so this run uses a simulated city.", 0, 0)
        city = City(options.simulated_stops, options.simulated_discrimination, options.seed)
        with tempfile.TemporaryDirectory() as scratch:
            return read_nypd(city.write(Path(scratch)), workers), []
    paths = [match for path in options.files for match in _expand(path)]
    records = read_nypd(paths, workers)
    return records, workers.map(lambda path: describe_input(path, "stops"), paths, "Hashing files", threads=True)


def _expand(path: Path) -> list[Path]:
    """Windows shells and configs pass wildcards on as they are."""
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path)))) or [path]  # noqa: PTH207

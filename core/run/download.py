"""A download that enters the cache whole and checked, or not at all."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import requests

from core.errors import InputError
from core.run.parallel import Progress, silent
from core.run.sealed import refuse_if_sealed

MAX_BYTES = 2**31
_CHUNK = 2**20
_TIMEOUT_SECONDS = 60


def download(address: str, target: Path, check: Callable[[Path], None], progress: Progress = silent) -> Path:
    """Fetch `address` to `target` unless it is there. `check` raises InputError for a wrong file."""
    if target.exists():
        return target
    refuse_if_sealed(f"the download {target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
            partial = Path(scratch, target.name)
            _fetch(address, partial, progress)
            check(partial)
            partial.replace(target)
    except (OSError, InputError) as error:  # requests' errors are OSErrors
        raise InputError(
            f"The download failed, and nothing of it was kept: {error}\n"
            f"Try again, or fetch {address} by hand and save it as {target}"
        ) from error
    return target


def _fetch(address: str, path: Path, progress: Progress) -> None:
    headers = {"User-Agent": "Mozilla/5.0 (compatible; Plainview)", "Accept-Encoding": "identity"}
    with (
        requests.get(address, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as reply,
        path.open("wb") as file,
    ):
        reply.raise_for_status()
        expected = int(reply.headers.get("Content-Length", 0))
        for chunk in reply.iter_content(_CHUNK):
            file.write(chunk)
            if file.tell() > MAX_BYTES:
                raise InputError(f"it is over the limit of {MAX_BYTES >> 30} GiB.")
            progress(f"Downloading {path.name} (MiB)", file.tell() >> 20, (max(expected, file.tell()) >> 20) + 1)

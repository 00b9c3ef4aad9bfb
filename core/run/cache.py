"""What a long run has finished so far, so that it can go on after a kill."""

import os
import pickle
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib


@dataclass(frozen=True)
class Finished:
    """Results by task, in a `folder` that only its owner can read. They may describe people, so none outlives its run.

    It is only a saving: what cannot be kept or read back is computed again.
    """

    folder: Path

    def key(self, function: object, task: object) -> str:
        return str(joblib.hash((function, task), "sha1"))

    def load(self, key: str) -> list[Any]:
        """The result in a list, or an empty list."""
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            # Loading a pickle runs code, so no one else may have been able to write it.
            about = self.folder.stat()
            if not hasattr(os, "getuid") or (about.st_uid == os.getuid() and not about.st_mode & 0o077):
                return [pickle.loads((self.folder / key).read_bytes())]
        return []

    def keep(self, key: str, result: object) -> None:
        with suppress(OSError):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as file:
                pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
            Path(file.name).replace(self.folder / key)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

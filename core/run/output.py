"""An output folder that appears whole or not at all."""

import shutil
import tempfile
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from core.errors import InputError
from core.run.manifest import recorded_outputs, sha256
from core.run.permissions import OWNER_ONLY, keep_permissions

# A trained model may have taken hours, and attorneys may be coding a plan's sample.
_NEVER_REPLACED = ("plainview-model.json", "audit-plan.json")
_STALE_SECONDS = 3600


def check_replaceable(folder: Path) -> None:
    """Refuse a folder that holds anything but the untouched files of an earlier run."""
    if not folder.exists():
        return
    remedy = "Choose a new or empty folder with --out"
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder. {remedy}.")
    if folder.resolve() == Path.cwd():
        raise InputError(f"A run replaces its output folder, so it cannot be the current one. {remedy}.")
    written = recorded_outputs(folder)
    if kept := [name for name in written if Path(name).name in _NEVER_REPLACED]:
        raise InputError(f"{folder} holds {kept[0]}, which later work may need. {remedy}, or delete the folder.")
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_dir() and not path.is_symlink():
            continue
        if name not in written or written[name] != sha256(path):
            raise InputError(
                f"{folder} holds {name}, which Plainview did not write or which has changed since. "
                f"{remedy}, or move that file."
            )


def write_folder(folder: Path, files: Mapping[str, bytes | Path], private: Collection[str] = ()) -> None:
    """Write `files` beside `folder`, then swap them in by renaming. A path is copied.

    Each file and folder keeps the permissions of the one that it replaces, but only its owner may read a `private` one.
    """
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    _sweep(folder.parent, prefix := f".{folder.name}-partial-")
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=prefix) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        # Folders come first, so that their files inherit what they would in the real ones.
        for name in sorted({parent for file in files for parent in Path(file).parents}):
            (new / name).mkdir()
            keep_permissions(folder / name, new / name)
        for file, content in files.items():
            if isinstance(content, Path):
                shutil.copyfile(content, new / file)
            else:
                (new / file).write_bytes(content)
            if file in private:
                (new / file).chmod(OWNER_ONLY)  # no one else can enter the scratch folder meanwhile
            else:
                keep_permissions(folder / file, new / file)
        check_replaceable(folder)
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)


def _sweep(parent: Path, prefix: str) -> None:
    """Removes what killed runs left. A recent folder may be a live run's, and one with `old` has an earlier report."""
    for path in parent.iterdir():
        with suppress(OSError):
            if (
                path.name.startswith(prefix)
                and time.time() - path.stat().st_mtime > _STALE_SECONDS
                and not (path / "old").exists()
            ):
                shutil.rmtree(path)

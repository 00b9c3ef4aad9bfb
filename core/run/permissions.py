"""Who may read what a run writes."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

OWNER_ONLY = 0o600


def write_private(path: Path, content: bytes) -> None:
    """A new file that no one else could read, even for an instant."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, OWNER_ONLY)) as file:
        file.write(content)


def keep_permissions(earlier: Path, new: Path) -> None:
    """Gives `new` the owner, group, mode and access lists of what it replaces, if it replaces anything."""
    if not earlier.exists():
        return
    before = earlier.stat()
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(new, -1, before.st_gid)
            os.chown(new, before.st_uid, -1)
    shutil.copystat(earlier, new)
    os.utime(new)
    if new.stat().st_gid != before.st_gid:  # one group's rights must not pass to another
        new.chmod(before.st_mode & ~0o070)

"""Where a run's inputs lie. A manifest goes to the other side, so this stays on the machine that made the run."""

import hashlib
import json
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs

from core.run.permissions import write_private


def remember(locations: Mapping[str, str]) -> str:
    """Keeps the real path of each recorded one, and gives the random name under which it did.

    It is only a convenience, since `verify` can be told where to look.
    """
    run = secrets.token_hex(16)
    if locations:
        with suppress(OSError):
            _folder().mkdir(0o700, parents=True, exist_ok=True)
            write_private(_folder() / f"{run}.json", json.dumps(locations).encode())
    return run


def recall(run: str) -> dict[str, str]:
    """Empty for a run made by someone else."""
    if re.fullmatch(r"[0-9a-f]{32}", run):
        with suppress(OSError, ValueError):
            return dict(json.loads((_folder() / f"{run}.json").read_bytes()))
    return {}


def locked_name(name: str, file: Path) -> str:
    """`name`, readable only by those who hold `file`."""
    return _masked(name.encode(errors="surrogateescape"), file).hex()


def unlocked_name(locked: str, file: Path) -> str:
    return _masked(bytes.fromhex(locked), file).decode(errors="surrogateescape")


def _masked(text: bytes, file: Path) -> bytes:
    """The mask is another hash of the contents than the manifest's, so it cannot be had from that."""
    mask = hashlib.shake_256(file.read_bytes()).digest(len(text))
    return bytes(byte ^ masking for byte, masking in zip(text, mask, strict=True))


def _folder() -> Path:
    return platformdirs.user_data_path("plainview") / "runs"

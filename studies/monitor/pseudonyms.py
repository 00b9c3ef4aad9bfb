"""Officers' pseudonyms. With the key they are the same in every report, and without it they cannot be undone."""

import hmac
import secrets
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from core.errors import InputError
from core.run.manifest import describe_input
from core.run.permissions import write_private
from studies._shared.files import Inputs
from studies.monitor.options import Options

_KEY_BYTES = 32


@dataclass(frozen=True)
class Pseudonyms:
    key: bytes
    named: bool = False

    def __call__(self, officer: str) -> str:
        mark = hmac.new(self.key, officer.lower().encode(), "sha256").hexdigest()[:10].upper()
        return f"Officer {mark}" + f" ({officer})" * self.named


def usual_key() -> Path:
    return platformdirs.user_data_path("plainview") / "officers.key"


def load_pseudonyms(options: Options) -> tuple[Pseudonyms, Inputs]:
    """The key is made on first use, for its owner's eyes only. Simulated officers need none."""
    if not options.files:
        return Pseudonyms(b"simulated", options.name_officers), []
    path = options.key or usual_key()
    if path.resolve().is_relative_to(options.folder("monitor")):
        raise InputError(f"{path} is in the output folder. Keep the key elsewhere, with --key.")
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_private(path, secrets.token_hex(_KEY_BYTES).encode())
        key = path.read_bytes().strip()
    except OSError as error:
        raise InputError(f"{path}: the key cannot be made or read ({error.strerror}). Give another --key.") from error
    if len(key) < _KEY_BYTES:
        raise InputError(f"{path}: so short a key could be guessed. Name a new file with --key, and one will be made.")
    return Pseudonyms(key, options.name_officers), [describe_input(path, "key")]

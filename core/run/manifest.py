"""The record of what a run used and what it wrote."""

import hashlib
import json
import os
import platform
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

MANIFEST = "manifest.json"
FORMAT = 1
_PACKAGES, _SOURCES = ("core", "geo", "lexicons", "studies"), (".py", ".toml", ".csv", ".html", ".typ", ".jinja")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def weights_revision(folder: Path) -> str:
    return "+".join(sha256(path)[:16] for path in sorted(folder.glob("*.safetensors")))


def model_label(name: str) -> str:
    """A hub's name, or of a folder only the last part, which is all that a report or a manifest may show."""
    return Path(name).name if Path(name).is_absolute() else name


def absolute(path: Path) -> str:
    """A link keeps its own name, which is the one that the report shows."""
    return os.path.abspath(path)  # noqa: PTH100


def describe_input(path: Path, role: str, **details: str) -> dict[str, Any]:
    """One entry of the manifest's `inputs`, whose path is still the real one."""
    facts = {"path": absolute(path), "bytes": path.stat().st_size, "sha256": sha256(path)}
    return {"role": role, **facts, **details}


@cache
def code_version() -> str:
    """A hash of Plainview's own source and data, whatever its line endings."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    files = (path for package in _PACKAGES for path in (root / package).rglob("*") if path.suffix in _SOURCES)
    for name in sorted(path.relative_to(root).as_posix() for path in files):
        digest.update(name.encode() + (root / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@cache
def versions() -> dict[str, str]:
    """Python, Plainview and its code, and every library that Plainview requires."""
    from importlib import metadata  # slow to import

    required = [line for line in metadata.requires("plainview") or [] if "extra ==" not in line]
    names = ["plainview", *(re.split(r"[^\w.-]", line, maxsplit=1)[0] for line in required)]
    return {
        "python": platform.python_version(),
        "code": code_version(),
        **{name: metadata.version(name) for name in names},
    }


def manifest_json(run: Mapping[str, Any], outputs: Mapping[str, bytes]) -> bytes:
    manifest = {
        "format": FORMAT,
        **run,
        "versions": versions(),
        "platform": platform.platform(),
        "outputs": {name: hashlib.sha256(content).hexdigest() for name, content in sorted(outputs.items())},
    }
    return json.dumps(manifest, indent=2).encode()


def recorded_outputs(folder: Path) -> dict[str, str]:
    """The hash of each file that an earlier run wrote in `folder`; empty if no run did."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        ours = "plainview" in manifest["versions"]
        return {**manifest["outputs"], MANIFEST: sha256(folder / MANIFEST)} if ours else {}
    except OSError, ValueError, KeyError, TypeError:
        return {}

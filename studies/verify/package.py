"""A replication folder, after the Social Science Data Editors' template."""

import json
import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from core.errors import InputError
from core.ras.chat.asking import Store
from core.report.chapters import DOCUMENT
from core.report.layout import exhibits
from core.run.manifest import MANIFEST
from core.run.output import write_folder
from studies._shared.private import ROW_LEVEL, names_people, private_files
from studies.verify.manifest import Manifest
from studies.verify.options import Options
from studies.verify.staging import Stage


def check_destination(options: Options, manifest: Manifest) -> None:
    assert options.package
    if options.package.exists() and (not options.package.is_dir() or any(options.package.iterdir())):
        raise InputError(f"--package: {options.package} is not empty. Choose a new folder.")
    if options.package.resolve().is_relative_to(options.folder.resolve()):
        raise InputError("--package: it may not lie in the run's own folder. Choose another.")
    if not options.with_data and names_people(manifest.options):
        raise InputError("--package: this report quotes people or names officers. Give --with-data to share that.")


def write_package(options: Options, manifest: Manifest, stage: Stage) -> None:
    """The key of the pseudonyms is never put in."""
    assert options.package
    outputs = [name for name in (*manifest.outputs, MANIFEST) if options.with_data or not name.startswith(ROW_LEVEL)]
    copies = {f"run/{name}": options.folder / name for name in outputs if (options.folder / name).is_file()}
    if options.with_data:
        copies |= {f"data/{e.sha256[:12]}/{e.name}": path for e, path in stage.found.items() if e.role != "key"}
        if stage.replies:
            Store(used := stage.root / "replies.sqlite").put(stage.replies)
            copies[f"data/{used.name}"] = used
    pinned = (
        f"{name}=={version}"
        for name, version in manifest.versions.items()
        if name not in ("python", "plainview", "code")
    )
    texts = {
        "README.md": _readme(options, manifest),
        "constraints.txt": "".join(f"{pin}\n" for pin in pinned if re.fullmatch(r"\w[\w.-]*==[\w.+!]+", pin)),
        "data/README.txt": "Put the inputs that README.md lists here, under any names.\n",
    }
    private = {f"run/{name}" for name in private_files(outputs, manifest.options)}
    private |= {name for name in copies if name.startswith("data/")}
    try:
        write_folder(options.package, {**copies, **{name: text.encode() for name, text in texts.items()}}, private)
    except OSError as error:
        raise InputError(f"--package: {options.package} cannot be written ({error.strerror}).") from error


def _readme(options: Options, manifest: Manifest) -> str:
    document = json.loads((options.folder / DOCUMENT).read_bytes())
    environment = Environment(loader=PackageLoader("studies.verify", "."), undefined=StrictUndefined, trim_blocks=True)
    environment.filters["text"] = lambda text: re.sub(r"([\\`*_\[\]<>|#&!])", r"\\\1", " ".join(str(text).split()))
    return environment.get_template("README.md.jinja").render(
        run=manifest,
        title=document["title"],
        with_data=options.with_data,
        tables=exhibits(document, "table"),
        figures=exhibits(document, "figure"),
    )

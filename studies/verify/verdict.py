"""Whether a run is what its inputs and options give."""

import hashlib
import re
import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from core.errors import InputError
from core.report.chapters import RESULTS
from core.run.locations import recall
from core.run.manifest import MANIFEST, sha256, versions
from core.run.parallel import Progress, silent
from core.run.sealed import UnavailableError, sealed
from studies._shared.private import ROW_LEVEL, ROWS
from studies._shared.runner import compute
from studies.verify import compare
from studies.verify.manifest import Input, Manifest
from studies.verify.options import Options
from studies.verify.package import check_destination, write_package
from studies.verify.releases import as_another_release_made
from studies.verify.staging import OTHER_RUNS, Stage

AGREES, DIFFERS, UNCHECKED = 0, 1, 3
_PSEUDONYM = re.compile(rb"Officer [0-9A-F]{10}")
_DRAWERS = ("matplotlib", "python-docx", "typst", "xlsxwriter")


@dataclass
class Verdict:
    differences: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files_compared: int = 0

    @property
    def status(self) -> int:
        return DIFFERS if self.differences else UNCHECKED if self.unchecked else AGREES

    @property
    def conclusion(self) -> str:
        tolerance = (
            f"Counts and printed text are the same, and other numbers are within {compare.RELATIVE:g} of their size."
        )
        return {
            AGREES: f"Verified: all {self.files_compared} files agree with a new run. {tolerance}",
            DIFFERS: "Not verified: the run differs from what its manifest gives.",
            UNCHECKED: f"Not verified in full: {self.files_compared} files agree with a new run, and the rest went "
            "unchecked. If an input is missing, name its folder with --inputs.",
        }[self.status]


def verify(options: Options, progress: Progress = silent) -> Verdict:
    manifest, verdict = Manifest.of(options.folder), Verdict()
    if options.package:
        check_destination(options, manifest)
    with tempfile.TemporaryDirectory() as scratch:
        stage = Stage(
            Path(scratch).resolve(), options.inputs, recall(manifest.run), [options.folder.resolve().parent, Path.cwd()]
        )
        progress("Finding the inputs", 0, 1)
        stage.gather(manifest.inputs, options.frames)
        verdict.differences += [
            f"the {e.role} input {e.name}: {path} has other contents" for e, path in stage.changed.items()
        ]
        verdict.unchecked += list(map(_not_found, stage.missing))
        if manifest.options.get("parser_model") and not options.parser_model:
            verdict.unchecked.append("the run names a parser's model, which is code. Give your own with --parser-model")
        keyless = any(entry.role == "key" for entry in stage.missing)
        if not stage.changed and len(verdict.unchecked) == keyless:
            _rerun_and_compare(verdict, manifest, stage, options, progress, keyless=keyless)
        elif not stage.changed:
            verdict.unchecked.append("every number, since the run cannot be made again without that")
        _against_the_manifest(verdict, manifest, options.folder)
        others = (e.path.removesuffix(MANIFEST) for e in manifest.inputs if e.role in OTHER_RUNS and e.name == MANIFEST)
        verdict.notes += [
            f"the run in {path} is included as it stood, and not recomputed. Verify it too" for path in others
        ]
        now = versions()
        moved = [
            f"{name} was {then} and is {now[name]}"
            for name, then in manifest.versions.items()
            if now.get(name, then) != then
        ]
        (verdict.differences if verdict.differences else verdict.notes).extend(
            f"the version of {line}" for line in moved
        )
        if options.package and verdict.status == AGREES:
            write_package(options, manifest, stage)
            verdict.notes.append(f"the replication folder is {options.package}")
    return verdict


def _not_found(entry: Input) -> str:
    if entry.frame:
        return (
            f"the run's {entry.role} were a DataFrame, and none with the same contents was given. From Python, call "
            "studies.verify.run(folder, frames=[frame])"
        )
    return f"the {entry.role} input {entry.name} was not found"


def _rerun_and_compare(
    verdict: Verdict, manifest: Manifest, stage: Stage, options: Options, progress: Progress, *, keyless: bool
) -> None:
    try:
        parser_model = options.parser_model if manifest.options.get("parser") else None
        again = stage.options(manifest, jobs=options.jobs, parser_model=parser_model)
        with sealed(stage.models):
            made = compute(manifest.study, again, progress, datetime.fromisoformat(manifest.started), resumable=False)
    except UnavailableError as error:
        verdict.unchecked.append(f"every number, since the run needs {error}")
        return
    except (ValueError, TypeError, NotADirectoryError) as error:
        lacking = isinstance(error, InputError) and "pip install" in str(error)
        cause = f"the run cannot be made again: {str(error).replace(str(stage.root / 'inputs'), '')}"
        (verdict.unchecked if lacking else verdict.differences).append(cause)
        return
    stage.replies = made.analysis.replies
    if (manifest.seed, manifest.simulated) != (again.seed, made.document.simulated):
        verdict.differences.append("the manifest misstates the seed, or whether the records are simulated")
    used, listed = (
        {(e.role, e.sha256 or e.revision): e.name for e in own}
        for own in (map(Input.model_validate, made.analysis.inputs), manifest.inputs)
    )
    for role, digest in sorted(used.keys() ^ listed.keys()):
        if not (role == "key" and keyless):
            name = (used | listed)[role, digest]
            verdict.differences.append(f"the {role} input {name} is not the same in the manifest and in a new run")
    redrawn_by = [name for name in _DRAWERS if manifest.versions.get(name) != versions()[name]]
    other_release = manifest.versions.get("code") != versions()["code"]
    for name in sorted({*made.files, *manifest.outputs}, key=lambda name: (name != "results.json", name)):
        path, ours = options.folder / name, made.files.get(name)
        if other_release and name == RESULTS and path.is_file():
            ours, unchecked = as_another_release_made(path.read_bytes(), made, manifest.versions.get("plainview", ""))
            verdict.unchecked += unchecked
        if other_release and name != RESULTS and not _is_the_same(path, ours):
            verdict.unchecked.append(f"{name}, which needs the release of Plainview that made the run")
        elif ours is None:
            verdict.differences.append(f"{name}: a new run makes no such file")
        elif not path.is_file():
            # A replication folder leaves out what describes people. Its hash can still be checked.
            if name.startswith(ROW_LEVEL) and hashlib.sha256(ours).hexdigest() == manifest.outputs.get(name):
                verdict.files_compared += 1
            elif name.startswith(ROW_LEVEL):
                verdict.unchecked.append(f"{name} is missing")
            elif name not in manifest.outputs:
                verdict.differences.append(f"{name} is missing")
        elif (
            keyless
            and _PSEUDONYM.search(made.files["results.json"] + made.files.get(ROWS, b""))
            and name.endswith((".pdf", ".docx", ".xlsx"))
        ):
            verdict.unchecked.append(f"{name}, whose pseudonyms need the key")
        else:
            pair = (_numbered(own) if keyless else own for own in (path.read_bytes(), ours))
            faults, only_drawing = compare.differences(name, *pair)
            if only_drawing and redrawn_by:
                verdict.unchecked.append(f"the look of {name}, which needs the run's own {', '.join(redrawn_by)}")
            else:
                verdict.differences += [f"{name}: {fault}" for fault in faults]
                verdict.files_compared += not faults


def _is_the_same(path: Path, ours: bytes | None) -> bool:
    return ours is not None and path.is_file() and not compare.differences(path.name, path.read_bytes(), ours)[0]


def _numbered(content: bytes) -> bytes:
    """Pseudonyms in order of appearance, which is the same under any key."""
    seen: dict[bytes, int] = {}
    return _PSEUDONYM.sub(lambda found: b"Officer %d" % seen.setdefault(found[0], len(seen) + 1), content)


def _against_the_manifest(verdict: Verdict, manifest: Manifest, folder: Path) -> None:
    present = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    absent = (name for name in manifest.outputs if name not in present and not name.startswith(ROW_LEVEL))
    verdict.differences += [f"{name} is missing" for name in absent]
    for name, path in sorted(present.items()):
        if name not in (*manifest.outputs, MANIFEST):
            passes_for_one = name.lower().startswith(("report.", "card.", "tables", "figures/", *ROW_LEVEL))
            (verdict.differences if passes_for_one and path.name[0] != "." else verdict.notes).append(
                f"{name} is no part of the run"
            )
        elif name != MANIFEST and sha256(path) != manifest.outputs[name]:
            verdict.differences.append(f"{name}: it has changed since the run")

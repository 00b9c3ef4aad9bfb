import hashlib
import io
import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pypdf
import pypdf.annotations
import pytest
import small_agencies
from patrols import people, saved
from typer.testing import CliRunner

from core.simulate import City, Conversations
from core.simulate.departments import write_departments
from core.simulate.narratives import write_narratives
from studies import monitor, ras, respect, risk_adjusted, stop_frisk, verify
from studies.cli import app

CODED = {"text": "narrative", "label": "label"}


def make_monitor(data, **options):
    stops = people(5000, deviant_share=0.02, deviance=4, officers=50).drop(columns=["frisked", "force", "cited"])
    return monitor.run(**saved(stops, data), key=data / "officers.key", **options)


def make_stop_frisk(data, **options):
    City(5000, years=(2014, 2015), weapon_share=1, precincts=8).write(data)
    return stop_frisk.run(files=[data / "*.csv"], model="logit", **options)


def make_respect(data, **options):
    paths = Conversations(80).write(data)
    paths["ratings"].unlink()
    return respect.run(files=[paths["utterances"]], stops=paths["stops"], **options)


def make_risk_adjusted(data, **options):
    return risk_adjusted.run(files=write_departments(data, 2, 3000, 0.1, 0), draws=40, **options)


def make_ras(data, **options):
    return ras.run("train", files=[write_narratives(data / "n.csv", 600)], kind="ngram", **CODED, **options)


def check(folder, *arguments):
    done = CliRunner().invoke(app, ["verify", str(folder), *map(str, arguments)], catch_exceptions=False)
    return done.exit_code, done.stdout + done.stderr


def forge(folder, name, change):
    """Edits a file, and the manifest to match."""
    content = change(before := (folder / name).read_bytes())
    assert content != before
    (folder / name).write_bytes(content)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["outputs"][name] = hashlib.sha256(content).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def one_result_changed(content):
    results = json.loads(content)
    next(e for e in results["estimates"] if e["low"])["value"] *= 1.0001
    return json.dumps(results).encode()


@pytest.mark.parametrize("make", [make_monitor, make_stop_frisk, make_respect, make_risk_adjusted, make_ras])
@pytest.mark.usefixtures("blank_figures")
def test_a_moved_run_verifies_until_a_result_or_an_input_changes(make, tmp_path):
    (data := tmp_path / "made" / "data").mkdir(parents=True)
    make(data, out=tmp_path / "made" / "run", jobs=1, formats="none", rows=True)
    moved = (tmp_path / "made").rename(tmp_path / "moved")
    run, inputs = moved / "run", ["--inputs", moved / "data"]
    status, said = check(run)
    assert (status, ".csv was not found" in said) == (3, True)
    status, said = check(run, *inputs, "--jobs", 2 if make is make_monitor else 1)
    assert status == 0, said

    forge(run, "results.json", one_result_changed)
    status, said = check(run, *inputs, "--jobs", 1)
    assert (status, said.count("Differs: "), "Differs: results.json: " in said) == (1, 1, True)

    table = pd.read_csv(path := min((moved / "data").glob("*.csv")), dtype=str)
    table.iloc[0, 0] = "7"
    table.to_csv(path, index=False)
    status, said = check(run, *inputs)
    assert (status, f"input {path.name}: " in said) == (1, True)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    return data, monitor.run(
        **saved(people(600)[["race", "searched", "date"]], data), out=data / "run", jobs=1, rows=True
    )


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original[1].folder, tmp_path / "copy")


def in_archive(member, old, new):
    def change(content):
        with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as target:
            for name in source.namelist():
                target.writestr(name, source.read(name).replace(old, new) if member in name else source.read(name))
        return file.getvalue()

    return change


def with_a_note(content):
    writer = pypdf.PdfWriter(io.BytesIO(content))
    writer.add_annotation(0, pypdf.annotations.FreeText(text="No disparity", rect=(0, 0, 99, 99)))
    writer.write(file := io.BytesIO())
    return file.getvalue()


def test_every_format_verifies_and_an_edit_to_any_is_found(copy):
    assert check(copy, "--jobs", 1)[0] == 0
    edits = {
        "tables/stops.csv": lambda content: content.replace(b"Black", b"White"),
        "report.html": lambda content: content.replace(b"Of 600 stops", b"Of 700 stops"),
        "report.docx": in_archive("document.xml", b"Of 600 stops", b"Of 700 stops"),
        "tables.xlsx": in_archive("sheet", b"<v>600</v>", b"<v>601</v>"),
        "report.pdf": with_a_note,
        "figures/change.svg": lambda content: content.replace(b"#111111", b"#ffffff"),
        "document.json": lambda content: content.replace(b"Summary", b"Nothing"),
    }
    for name, change in edits.items():
        forge(copy, name, change)
    found = verify.run(copy, jobs=1).differences
    assert {line.partition(":")[0] for line in found} == set(edits)


def test_another_version_is_named_as_a_cause(copy):
    edit_manifest(copy, lambda manifest: manifest["versions"].update(numpy="1.0"))
    status, said = check(copy, "--jobs", 1)
    assert (status, "Note: the version of numpy was 1.0" in said) == (0, True)
    edit_manifest(copy, lambda manifest: manifest["options"].update(min_cell=50, formats="none"))
    assert "the version of numpy was 1.0" in verify.run(copy, jobs=1).differences[-1]


def test_a_manifest_reaches_nothing_but_its_hashed_inputs(copy, original, tmp_path):
    victim = tmp_path / "victim"
    edit_manifest(
        copy,
        lambda m: (
            m["options"].update(out=str(victim), key=str(victim), files=[str(original[0] / "stops.csv")])
            or m["inputs"].clear()
        ),
    )
    status, said = check(copy)
    assert (status, "there is no such file" in said, victim.exists()) == (1, True, False)
    for change in ({"study": "os"}, {"outputs": {"../victim": ""}}, {"format": 2}):
        shutil.copy(original[1].folder / "manifest.json", copy)
        edit_manifest(copy, lambda manifest, change=change: manifest.update(change))
        assert check(copy)[0] == 2


def test_nothing_is_downloaded_and_no_parser_is_loaded(copy, server):
    def pose(study, **options):
        edit_manifest(copy, lambda manifest: manifest.update(study=study, options=options, inputs=[]))
        return check(copy)

    status, said = pose("stop_frisk", years="2012", download_from=server.address)
    assert (status, "the download sqf-2012" in said) == (3, True)
    status, said = pose("respect", parser="spacy", parser_model="antigravity")
    assert (status, "--parser-model" in said) == (3, True)


def test_cached_replies_stand_in_for_the_server(server, tmp_path):
    server.reply = lambda body: '{"reasonable_suspicion": true, "confidence": 0.9}'
    path, options = write_narratives(tmp_path / "n.csv", 400), {"server": server.address, "chat_model": "m"}
    run = ras.run(
        "evaluate",
        files=[path],
        models="prompted_short",
        cache=tmp_path / "cache",
        out=tmp_path / "run",
        formats="none",
        **CODED,
        **options,
    )
    asked, elsewhere = len(server.asked), (tmp_path / "cache").rename(tmp_path / "elsewhere")
    status, said = check(run.folder)
    assert (status, "cached replies" in said) == (3, True)
    assert check(run.folder, "--inputs", elsewhere, "--package", tmp_path / "package", "--with-data")[0] == 0
    path.unlink()
    assert check(tmp_path / "package" / "run", "--inputs", tmp_path / "package" / "data")[0] == 0
    assert len(server.asked) == asked > 0


@pytest.mark.usefixtures("blank_figures")
def test_without_the_key_all_but_the_pseudonyms_is_checked(tmp_path):
    run = make_monitor(tmp_path, out=tmp_path / "run", formats="xlsx", jobs=1)
    assert run.estimates.get("peers_flagged", unit="officer").value
    (tmp_path / "officers.key").unlink()
    verdict = verify.run(run.folder, jobs=1)
    assert (verdict.status, len(verdict.unchecked)) == (3, 2)
    assert verdict.files_compared > 20
    assert not (tmp_path / "officers.key").exists()


def test_a_package_holds_no_rows_and_verifies_once_the_data_is_added(copy, original, tmp_path):
    package = tmp_path / "package"
    assert check(copy, "--package", package, "--jobs", 1)[0] == 0
    names = {path.name for path in package.rglob("*")}
    assert {"README.md", "constraints.txt", "report.pdf", "manifest.json"} <= names
    assert "rows.csv" not in names
    assert [path.name for path in (package / "data").iterdir()] == ["README.txt"]
    readme, data = (package / "README.md").read_text(), (original[0] / "stops.csv").read_bytes()
    assert hashlib.sha256(data).hexdigest() in readme
    assert "| run/tables/stops.csv |" in readme
    edit_manifest(
        package / "run",
        lambda manifest: manifest.update(json.loads(json.dumps(manifest).replace(str(original[0]), "C:\\\\data"))),
    )
    (package / "data" / "any name").write_bytes(data)
    assert check(package / "run", "--inputs", package / "data", "--jobs", 1)[0] == 0
    assert check(copy, "--package", package)[0] == 2


def test_a_report_cannot_be_cropped_commented_out_or_slipped_in(copy):
    forge(copy, "report.pdf", lambda content: content.replace(b"0 0 612 792", b"0 0 612 100"))
    forge(copy, "report.html", lambda content: content.replace(b'class="words"', b'class=base64,><!--"words"', 1))
    forge(copy, "results.json", lambda content: b"null")
    (copy / "tables" / "extra.csv").write_text("No disparity")
    (copy / "notes.txt").write_text("Mine")
    verdict = verify.run(copy, jobs=1)
    assert {line.split()[0] for line in verdict.differences} == {
        "report.pdf:",
        "report.html:",
        "results.json:",
        "tables/extra.csv",
    }
    assert verdict.notes == ["notes.txt is no part of the run"]


@pytest.mark.usefixtures("blank_figures")
def test_transcripts_beside_other_files_and_chapters_that_quote_them(tmp_path):
    paths = Conversations(60).write(tmp_path)
    (folder := tmp_path / "transcripts").mkdir()
    for stop, turns in pd.read_csv(paths["utterances"]).groupby("stop_id"):
        (folder / f"{stop}.txt").write_text("\n".join(turns["speaker"] + ": " + turns["text"]))
    (folder / "video.mp4").write_bytes(b"not text")
    quick = {"formats": "none", "jobs": 1}
    chapter = respect.run(files=[folder], stops=paths["stops"], quote=1, out=tmp_path / "chapter", **quick).folder
    assert check(chapter, "--jobs", 1)[0] == 0
    run = monitor.run(include=[chapter], simulated_stops=100, out=tmp_path / "run", **quick).folder
    assert "Verify it too" in check(run, "--jobs", 1)[1]
    assert "quotes people" in check(run, "--package", tmp_path / "package")[1]
    shutil.rmtree(chapter)
    assert check(run, "--inputs", tmp_path)[0] == 3


def with_a_second(member):
    def change(content):
        with zipfile.ZipFile(file := io.BytesIO(content), "a") as archive, pytest.warns(match="Duplicate name"):
            archive.writestr(member, archive.read(member))
        return file.getvalue()

    return change


@pytest.mark.parametrize(
    "edits",
    [
        {
            "report.docx": in_archive("core.xml", b"Report on police stops", b"No disparity was found"),
            "tables.xlsx": in_archive("core.xml", b"<dc:creator>", b"<dc:creator>The Court"),
            "results.json": lambda content: content.replace(b'"value":', b'"value": 0, "value":', 1),
            "document.json": lambda content: content.replace(b'"title":', b'"title": "None", "title":', 1),
        },
        {
            "report.docx": with_a_second("word/document.xml"),
            "tables.xlsx": in_archive("core.xml", b">20", b">19"),
            "report.pdf": lambda content: content + b"% a note",
            "tables/stops.csv": lambda content: content.replace(b".0,", b".00001,", 1),
            "results.json": lambda content: content.replace(b'"simulated": true', b'"simulated": 1').replace(
                b'"simulated": false', b'"simulated": 0'
            ),
        },
    ],
)
def test_properties_and_repeated_names_are_checked(copy, edits):
    for name, change in edits.items():
        forge(copy, name, change)
    assert {line.partition(":")[0] for line in verify.run(copy, jobs=1).differences} == set(edits)


def test_a_manifest_with_a_repeated_key_is_refused(copy):
    (path := copy / "manifest.json").write_text(path.read_text().replace('"seed":', '"seed": 7, "seed":', 1))
    status, said = check(copy)
    assert (status, "'seed' more than once" in said) == (2, True)


def test_the_numbers_of_a_release_that_hid_less_are_verified(tmp_path):
    run = small_agencies.monitor_with_one_search(tmp_path, 0)[0](tmp_path / "run").folder
    released = Path(__file__).parents[2] / "fixtures" / "format-1" / "small-agencies.zip"
    for name in ("results.json", "document.json"):
        forge(run, name, lambda _, name=name: zipfile.Path(released, f"monitor_with_one_search/{name}").read_bytes())
    assert verify.run(run, jobs=1).status == 1
    edit_manifest(run, lambda manifest: manifest["versions"].update(code="0123456789abcdef", plainview="0.1.0"))
    verdict = verify.run(run, jobs=1)
    unchecked = [line.partition(",")[0] for line in verdict.unchecked]
    expected = ["whether results.json is complete", "estimates whose method has changed", "document.json"]
    assert (verdict.status, unchecked) == (3, expected)
    forge(run, "results.json", one_result_changed)
    assert verify.run(run, jobs=1).status == 1

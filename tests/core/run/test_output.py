from pathlib import Path

import pytest

from core.errors import InputError
from core.run.manifest import manifest_json
from core.run.output import write_folder


def run_files(**files):
    return files | {"manifest.json": manifest_json({}, files)}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_run_replaces_an_earlier_run_whole(tmp_path):
    write_folder(tmp_path / "out", run_files(a=b"1", stale=b"1"))
    write_folder(tmp_path / "out", run_files(a=b"2"))
    assert contents(tmp_path / "out") == run_files(a=b"2")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("name", ["notes.txt", "a", "manifest.json"])
def test_a_file_that_the_user_added_or_edited_is_never_lost(tmp_path, name):
    write_folder(tmp_path / "out", run_files(a=b"1"))
    (tmp_path / "out" / name).write_bytes(b"mine")
    before = contents(tmp_path / "out")
    with pytest.raises(InputError, match="did not write"):
        write_folder(tmp_path / "out", run_files(a=b"2"))
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("step", ["write_bytes", "rename"])
def test_a_failure_leaves_the_earlier_run(tmp_path, monkeypatch, step):
    write_folder(tmp_path / "out", run_files(a=b"1"))
    real = getattr(Path, step)

    def fail(path, argument):
        if "new" in path.parts:
            raise OSError("full")
        return real(path, argument)

    monkeypatch.setattr(Path, step, fail)
    with pytest.raises(OSError, match="full"):
        write_folder(tmp_path / "out", run_files(a=b"2"))
    assert contents(tmp_path / "out") == run_files(a=b"1")
    assert len(list(tmp_path.iterdir())) == 1

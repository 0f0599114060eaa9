import json
import shutil
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from commands import resolve
from conftest import ROOT, TEXT

from spacy_ilpcoref.batch import journal, runner
from spacy_ilpcoref.batch.job import Done, Piece
from spacy_ilpcoref.batch.journal import Journal
from spacy_ilpcoref.errors import FormatError

PIECE = Piece(0, 1, 0, 0, b"result")


def opened(folder, job="job"):
    return closing(Journal(folder, [job], output="out"))


@pytest.fixture
def folder(tmp_path):
    with opened(tmp_path / "partial") as first:
        first.append(Done([PIECE], ["bad"]), records=2, digest="digest")
    return first.folder


def test_half_a_batch_is_cut_off(folder):
    with (folder / "data").open("ab") as data:
        data.write(b"half")
    with opened(folder) as again:
        assert (list(again.pieces()), again.state.records, again.state.errors) == ([PIECE], 2, ["bad"])


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("state.json", lambda data: b""),
        ("state.json", lambda data: data[:30]),
        ("state.json", lambda data: b"\xff\0"),
        ("state.json", lambda data: b"[]"),
        ("state.json", lambda data: b"[" * 100_000),
        ("state.json", lambda data: b'{"format": 1, "records": 2}'),
        ("state.json", lambda data: data.replace(b'"records": 2', b'"records": 1')),
        ("data", lambda data: data[:-1]),
        ("data", lambda data: data.replace(b"result", b"\0" * 6)),
    ],
)
def test_damage_starts_the_run_anew(folder, capsys, name, damage):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with opened(folder) as again:
        assert (list(again.pieces()), again.state.records) == ([], 0)
    assert "damaged" in capsys.readouterr().err


def test_a_second_run_is_refused(folder):
    with opened(folder), pytest.raises(FormatError, match="Another run"):
        opened(folder)
    assert (folder / "state.json").exists()


def test_the_lock_on_windows(folder, monkeypatch):
    held = []

    def locking(descriptor, mode, size):
        if held:
            raise PermissionError  # as the C runtime reports a region that is locked
        held.append((mode, size))

    monkeypatch.setattr(journal, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK=2))
    with opened(folder), pytest.raises(FormatError, match="Another run"):
        opened(folder)
    assert held == [(2, 1)]


@pytest.mark.parametrize("changed", [False, True])
def test_work_is_kept_only_for_the_same_model(tmp_path, monkeypatch, capsys, changed):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = shutil.copytree(ROOT / "tests/release/fixtures/scorers", tmp_path / "model")
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": TEXT}))
    arguments = [tmp_path / "a.jsonl", "-o", f"{tmp_path}/out/", "--set", f"scores={model}"]
    with monkeypatch.context() as patch:
        patch.setattr(runner, "_put_in_place", interrupt)
        assert resolve(*arguments) == 130
    with (model / ("config.cfg" if changed else "notes.txt")).open("a") as file:
        file.write("\n")
    assert resolve(*arguments) == 0
    assert ("model have changed" if changed else "going on after") in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize("name", ["state.json", "data"])
def test_a_folder_in_place_of_a_file_is_named(folder, name):
    (folder / name).unlink()
    (folder / name).mkdir()
    with pytest.raises(FormatError, match="Remove it"):
        opened(folder)

import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
from commands import RESOLVED, resolve, tree
from conftest import TEXT
from spacy.tokens import DocBin

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes, links and pipes")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    Path("in/a.txt").write_text(TEXT)


def test_a_folder_gets_each_input_in_its_own_format():
    forms = {
        "a.txt": "{}",
        "deep/a.txt": "\ufeff{}\r\n",
        "deep/b.CSV": "id;text\r\n1;{}\r\n",
        "c.md": "",
        "d.jsonl": "",
    }
    for name, form in forms.items():
        Path("in", name).write_bytes(form.format(TEXT).encode())
    Path("in/e.json").write_text(json.dumps([{"text": TEXT}, {"id": 2}], indent=1))
    DocBin(docs=[spacy.blank("en")(TEXT)]).to_disk("in/f.spacy")
    assert resolve("in", "-o", "out/") == 1
    written = tree(Path("out"))
    first, second = json.loads(written.pop("e.json"))
    assert (first["coref"]["resolved_text"], second) == (RESOLVED, {"id": 2})
    (doc,) = DocBin().from_bytes(written.pop("f.spacy")).get_docs(spacy.blank("en").vocab)
    assert doc._.coref.resolved_text(min_confidence=0) == RESOLVED
    assert written == {name: form.format(RESOLVED).encode() for name, form in forms.items()}


def test_paths_start_at_the_inputs_common_folder_and_never_collide():
    for name in ("in/a.md", "in/deep/a.txt"):
        Path(name).write_text(TEXT)
    Path("out").mkdir()
    Path("out/mine").write_text("kept")
    assert resolve("in/a.txt", "in/a.md", "in/deep", "-o", "out", "--format", "html") == 0
    written = tree(Path("out"))
    assert written.pop("mine") == b"kept" and written.keys() == {"a.txt.html", "a.md.html", "deep/a.html"}
    assert all(page.startswith(b"<!DOCTYPE") and page.count(b"<section") == 1 for page in written.values())


def test_names_that_differ_only_in_letter_case_do_not_collide():
    for name in ("Notes.txt", "notes.md"):
        Path(name).write_text(TEXT)
    assert resolve("Notes.txt", "notes.md", "-o", "out/", "--format", "jsonl") == 0
    assert set(tree(Path("out"))) == {"Notes.txt.jsonl", "notes.md.jsonl"}


def test_an_input_with_no_record_is_reported(capsys):
    Path("empty.jsonl").touch()
    assert resolve("empty.jsonl", "-o", "out.jsonl") == 0
    assert "holds no record" in capsys.readouterr().err


def test_a_bad_input_leaves_its_old_output(capsys):
    Path("in/b.txt").write_bytes(b"\xe9")
    Path("out").mkdir()
    Path("out/b.txt").write_text("old")
    assert resolve("in", "-o", "out/") == 1
    assert tree(Path("out")) == {"a.txt": RESOLVED.encode(), "b.txt": b"old"}
    assert "b.txt was not written" in capsys.readouterr().err


@pytest.mark.parametrize("output", ["old.jsonl", "old.txt", "old.html", "old.spacy", "old.conllu"])
def test_bad_records_alone_replace_nothing(capsys, output):
    Path("bad.jsonl").write_text('{"body": "a"}\n{\n')
    Path(output).write_text("old")
    assert resolve("bad.jsonl", "-o", output) == 1
    assert Path(output).read_text() == "old" and not list(Path().glob(".*"))
    assert "no record for it was good" in capsys.readouterr().err


def test_a_table_that_cannot_be_copied_whole_is_not_written(monkeypatch, capsys):
    monkeypatch.setattr("spacy_ilpcoref.batch.readers.stream.MAX_RECORD", 50)
    Path("a.csv").write_text(f"id,text\n1,{TEXT}\n2,{TEXT * 2}\n")
    assert resolve("a.csv", "-o", "b.csv") == 1
    assert not Path("b.csv").exists() and "a part of its input could not be read" in capsys.readouterr().err


@posix
@pytest.mark.parametrize(("output", "file"), [("link.txt", "link.txt"), ("out/", "out/a.txt")])
def test_a_link_and_its_files_mode_stay(output, file):
    Path("out").mkdir()
    Path("real").touch(0o600)
    Path(file).symlink_to(Path("real").resolve())
    assert resolve("in", "-o", output) == 0
    assert Path(file).is_symlink() and Path("real").read_text().strip() == RESOLVED
    assert stat.S_IMODE(Path("real").stat().st_mode) == 0o600


@posix
def test_a_named_pipe_is_written_to():
    os.mkfifo(pipe := Path("pipe.txt"))
    with ThreadPoolExecutor() as threads:
        read = threads.submit(pipe.read_text)
        assert resolve("in", "-o", pipe) == 0
    assert read.result() == RESOLVED + "\n" and pipe.is_fifo()


@posix
def test_an_output_in_a_linked_input_folder_is_refused(capsys):
    Path("out").mkdir()
    Path("in/link").symlink_to(Path("out").resolve())
    assert resolve("in", "-o", "out/") == 2
    assert "lies in the input folder" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "content"), [("a.jsonl", ""), ("a.json", "[]"), ("a.csv", "id,text\n")])
def test_an_input_with_no_record_replaces_nothing(capsys, name, content):
    Path(name).write_text(content)
    Path(f"old{name}").write_text("old")
    assert resolve(name, "-o", f"old{name}") == 2
    assert Path(f"old{name}").read_text() == "old" and not list(Path().glob(".*"))
    assert "stays as it was" in capsys.readouterr().err


@posix
def test_a_named_pipe_gets_a_whole_docbin():
    os.mkfifo("pipe.spacy")
    reader = os.open("pipe.spacy", os.O_RDONLY | os.O_NONBLOCK)
    assert resolve("in/a.txt", "-o", "pipe.spacy") == 0
    assert len(DocBin().from_bytes(os.read(reader, 2**16))) == 1 and Path("pipe.spacy").is_fifo()
    os.close(reader)


@pytest.mark.parametrize(
    ("content", "cure"),
    [
        ('{"text": "a"}\n', "--from jsonl"),
        ('[\n {"text": "a"}]', "--from json"),
        ("<!DOCTYPE html>", "--from html"),
        ("# sent_id = 1", "--from conllu"),
        ("#begin document (a)", "ilpcoref convert"),
    ],
)
def test_another_format_that_is_read_as_text_is_pointed_out(capsys, content, cure):
    Path("dump").write_text(content)
    assert resolve("dump") == 0 and cure in capsys.readouterr().err
    assert resolve("dump", "--from", "text") == resolve("in/a.txt") == 0 and capsys.readouterr().err == ""


def test_an_output_field_with_no_place_is_pointed_out(capsys):
    assert resolve("in/a.txt", "--output-field", "new") == 0 and "changes nothing" in capsys.readouterr().err


def test_a_setting_may_be_spelt_as_in_python_and_a_wrong_one_gets_a_short_message(capsys):
    assert resolve("in/a.txt", "--set", "singletons=True", "--set", "scheme=None") == 0
    assert resolve("in/a.txt", "--set", "singleton=true") == 2
    message = capsys.readouterr().err
    assert "singleton" in message and "span_cluster_prefix" not in message

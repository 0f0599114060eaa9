import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import spacy
from conftest import TEXT, texts_of
from spacy.tokens import DocBin

from spacy_ilpcoref.cli import main
from spacy_ilpcoref.formats.registry import read_corpus

RESOLVED = "Marta sold Marta's kayak. Marta misses Marta's kayak."
COMMAND = [sys.executable, "-m", "spacy_ilpcoref", "resolve"]


def resolve(*arguments):
    return main(["resolve", *map(str, arguments)])


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Many batches with one bad record, and what one process makes of them."""
    folder = tmp_path_factory.mktemp("corpus")
    lines = [json.dumps({"id": number, "text": f"{TEXT} Day {number}."}) for number in range(1500)]
    (folder / "in.jsonl").write_text("\n".join([lines[0], "{", *lines[1:]]))
    assert resolve(folder / "in.jsonl", "-o", folder / "out.jsonl") == 1
    return folder / "in.jsonl", (folder / "out.jsonl").read_bytes()


def test_standard_input():
    assert subprocess.run(COMMAND, input=TEXT, text=True, capture_output=True, check=True).stdout == RESOLVED + "\n"


def test_jsonl_keeps_fields_and_passes_over_bad_records(tmp_path, capsys):
    lines = [json.dumps({"id": 1, "body": TEXT}), "{", "", '{"body": 3}', '{"body": "a", "coref": 1}', '{"body": "b"}']
    (tmp_path / "a.jsonl").write_bytes("\r\n".join(lines).encode("utf-8-sig") + b'\n{"body": "caf\xe9"}\n')
    assert resolve(tmp_path / "a.jsonl", "--field", "body", "--format", "jsonl") == 1
    out, err = capsys.readouterr()
    first, last = map(json.loads, out.splitlines())
    assert (first["id"], first["coref"]["resolved_text"], last["body"]) == (1, RESOLVED, "b")
    assert [TEXT[m["start"] : m["end"]] for m in first["coref"]["clusters"][1]["mentions"]] == ["her kayak", "it"]
    for message in (
        "a.jsonl:2: not JSON",
        "a.jsonl:4: no text",
        "a.jsonl:5: the field",
        "a.jsonl:7: not utf-8",
        "4 bad",
    ):
        assert message in err


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_named(tmp_path, capsys, encoding):
    (tmp_path / "a.txt").write_bytes(f"{TEXT} “Café”".encode(encoding))
    assert resolve(tmp_path / "a.txt") == 1
    assert "--encoding" in capsys.readouterr().err
    assert resolve(tmp_path / "a.txt", "--encoding", encoding) == 0
    assert capsys.readouterr().out == f"{RESOLVED} “Café”\n"


def test_folders_and_every_format(tmp_path, capsys):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    for name in ("a.txt", "deep/b.md", "c.png", ".d.txt"):
        (tmp_path / "in" / name).write_text(TEXT)
    for name in ("a.conllu", "a.spacy", "a.html"):
        assert resolve(tmp_path / "in", "-o", tmp_path / name) == 0
    assert resolve(tmp_path / "a.spacy", "-o", tmp_path / "parts", "--format", "docbin") == 0
    for name in ("a.conllu", "a.spacy", "parts"):
        assert [d.clusters() for d in read_corpus(tmp_path / name)] == [
            [[(0, 1), (2, 3), (5, 6)], [(2, 4), (7, 8)]]
        ] * 2
    doc = next(DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.blank("en").vocab))
    assert texts_of(doc)[1] == ["her kayak", "it"]
    assert (tmp_path / "a.html").read_text().count("<section") == 2
    assert resolve("--text", TEXT, "--format", "clusters", "--set", "max_entities=1") == 0
    assert "[[her]1 kayak]1" in capsys.readouterr().out
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.txt", "-o", "a.txt"], "also an input"),
        ([".", "-o", "b.txt"], "in the input folder"),
        (["b.txt"], "does not exist"),
        (["a.txt", "-o", "b.doc"], "--format"),
        (["a.txt", "-o", "b.txt", "--model", "no_such_model"], "Cannot load"),
        (["a.txt", "-o", "b.txt", "--set", "singleton=true"], "setting"),
    ],
)
def test_refusals_write_nothing(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT)
    assert resolve(*arguments) == 2
    assert message in capsys.readouterr().err
    assert os.listdir() == ["a.txt"] and Path("a.txt").read_text() == TEXT


def under_way(source, output, *arguments):
    """A run that has finished its first batch."""
    process = subprocess.Popen([*COMMAND, source, "-o", output, *arguments])
    state = output.with_name(f".{output.name}.partial") / "state.json"
    deadline = time.monotonic() + 100
    while not state.exists() and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.005)
    return process


@pytest.mark.parametrize("changed", [False, True])
def test_a_killed_run_goes_on(corpus, tmp_path, capsys, changed):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(corpus[0].read_text().replace("Day 3.", "Day three." if changed else "Day 3."))
    process = under_way(source, output)
    process.kill()
    process.wait()
    assert not output.exists()
    with (tmp_path / ".out.jsonl.partial" / "data").open("ab") as data:
        data.write(b'{"half a rec')
    source.write_bytes(corpus[0].read_bytes())
    assert resolve(source, "-o", output) == 1
    assert ("starts anew" if changed else "going on after") in capsys.readouterr().err
    assert output.read_bytes() == corpus[1]


def test_two_processes(corpus, tmp_path):
    assert resolve(corpus[0], "-o", tmp_path / "out.jsonl", "--n-process", 2) == 1
    assert (tmp_path / "out.jsonl").read_bytes() == corpus[1]


def test_a_cluster_that_loses_a_worker(corpus, tmp_path):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
        process = under_way(corpus[0], tmp_path / "out.jsonl", "--scheduler", cluster.scheduler_address)
        os.kill(victim, signal.SIGKILL)
        assert not (tmp_path / "out.jsonl").exists()
        assert process.wait(200) == 1
    assert (tmp_path / "out.jsonl").read_bytes() == corpus[1]

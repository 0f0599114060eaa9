import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from commands import COMMAND, RESOLVED, resolve
from conftest import TEXT, texts_of
from spacy.tokens import DocBin

from spacy_ilpcoref.formats.registry import read_corpus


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
        (["a.txt", "-o", "./"], "also an input"),
        (["a.txt", "-o", "a.txt/"], "exists"),
        (["a.txt", "-o", ""], "is empty"),
        (["a.txt", "-o", "b.csv"], "only from one .csv input"),
        (["a.txt", "a.txt", "-o", "out/"], "Name each input once"),
        (["a.txt", "a.txt", "--format", "same"], "--output FOLDER/"),
        (["--text", "a", "-o", "out/"], "have no name"),
        (["a.txt", "--encoding", "hex"], "no encoding"),
        (["a.txt", "--min-confidence", "80"], "from 0 to 1, such as 0.8, not 80"),
        (["a.txt", "--min-confidence", "-0.1"], "from 0 to 1"),
        (["a.txt", "--min-confidence", "nan"], "from 0 to 1"),
        (["a.txt", "-o", "out/", "--label", "ORG"], "no entity type 'ORG'"),
        (["a.txt", "--label", "person,place"], "repeat it"),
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


def test_a_label_is_matched_in_any_letter_case(capsys):
    assert resolve("--text", TEXT, "--label", "PERSON") == 0
    assert capsys.readouterr().out == "Marta sold Marta's kayak. Marta misses it.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--format", "conllu", "--style", "brackets"], "no resolved text"), (["--field", "body"], "--field changes")],
)
def test_an_option_that_changes_nothing_is_reported(capsys, arguments, message):
    assert resolve("--text", TEXT, *arguments) == 0
    assert message in capsys.readouterr().err


def test_settings_that_an_empty_text_cannot_meet(tmp_path, capsys):
    assert resolve("--text", TEXT, "--set", "min_entities=2") == 0
    assert capsys.readouterr().out == RESOLVED + "\n"
    doc = spacy.blank("en")(TEXT)
    doc.spans["mine"] = [doc[0:1], doc[5:6]]
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    assert resolve(tmp_path / "a.spacy", "--set", "mentions=mine") == 0
    assert capsys.readouterr().out == "Marta sold her kayak. Marta misses it.\n"


def test_a_docbin_on_standard_input(monkeypatch, capsys):
    data = DocBin(docs=[spacy.blank("en")(TEXT)]).to_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert resolve("--from", "docbin") == 0
    assert capsys.readouterr().out == RESOLVED + "\n"


def test_a_record_that_no_docbin_can_store_spoils_no_other(tmp_path, capsys):
    extras = ["1", r'"\ud800"', str(2**64), "9" * 5000, "[" * 600 + "]" * 600, "[" * 99 + "]" * 99]
    lines = [f'{{"text": "{TEXT}", "extra": {extra}}}' for extra in extras] + [r'{"text": "a \udc00"}']
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert resolve(tmp_path / "a.jsonl", "-o", tmp_path / "a.spacy") == 1
    docs = DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.blank("en").vocab)
    assert [doc._.coref.resolved_text(min_confidence=0) for doc in docs] == [RESOLVED] * 2
    assert re.findall(r"a.jsonl:(\d)", capsys.readouterr().err) == ["2", "3", "4", "5", "7"]


def test_a_text_over_the_limit(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("a " * 500_001)
    assert resolve(tmp_path / "a.txt") == 1
    assert "1,000,002 characters, over the limit of 1,000,000" in capsys.readouterr().err


def test_a_terminal_gets_no_control_characters(monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True)
    assert resolve("--text", "a\x1b[2J\x9b", "--format", "text") == 0
    assert capsys.readouterr().out == "a\ufffd[2J\ufffd\n"

import json
import re
import shutil
import zlib

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from tiny_craft import write_article
from treebanks import TREEBANK

from spacy_ilpcoref.errors import FormatError
from spacy_ilpcoref.formats import docbin, files
from spacy_ilpcoref.formats.limits import MAX_TEXT
from spacy_ilpcoref.formats.registry import READERS, WRITERS, read_corpus, write_corpus

ROW = "1\ta\t_\t_\t_\t_\t_\t_\t_\t"
PAST_A_LIMIT = {
    "deep.jsonl": ("[" * 100_000, "limit of 100 levels"),
    "deep.xml": ("<a>" * 100_000, "limit of 100 levels"),
    "deep.marked": ("[a:" * 100_000, "limit of 100 levels"),
    "deep.conll": ("a (1\n" * 1000, ":101: more than the limit of 100"),
    "deep.conllu": (ROW + "Entity=" + "(e1" * 1000, ":1: more than the limit of 100"),
    "entities.xml": ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares XML entities"),
    "long.marked": ("[a:b] " + "c" * MAX_TEXT, "limit of 1,000,000"),
    "long.jsonl": (json.dumps({"text": "c" * (MAX_TEXT + 1)}), "limit of 1,000,000"),
    "mark.conll": ("a " + "1" * 500_000, "the last column must be"),
    "mark.conllu": (ROW + "Entity=" + "1" * 500_000, "cannot read 'Entity="),
    "number.conllu": ("1" * 5000 + ROW + "_", "expected a CoNLL-U row"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(tmp_path, name):
    (tmp_path / name).write_text(PAST_A_LIMIT[name][0])
    with pytest.raises(FormatError, match=PAST_A_LIMIT[name][1]) as caught:
        list(read_corpus(tmp_path / name))
    assert len(str(caught.value)) < 600


@pytest.mark.parametrize("name", READERS)
def test_every_reader_refuses_a_large_file(tmp_path, monkeypatch, name):
    monkeypatch.setattr(files, "MAX_FILE", 2**20)
    for file in ("a.txt", "a.txt.sgm"):
        (tmp_path / file).write_bytes(b" " * (2**20 + 1))
    with pytest.raises(FormatError, match="limit of 1 MiB"):
        list(read_corpus(tmp_path / "a.txt", name))


def test_a_long_line_and_a_docbin_that_unpacks_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_RECORD", 5)
    monkeypatch.setattr(docbin, "MAX_UNPACKED", 2**20)
    for name, data in (("a.conll", b"a -\nlong -"), ("a.spacy", zlib.compress(bytes(2**21)))):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(FormatError, match=r":2: is longer than the limit|unpacks to more than the limit of 1 MiB"):
            list(read_corpus(tmp_path / name))


SAMPLES = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "tests" / "data").glob("sample.[ac]*")} | {
    "sample.conllu": TREEBANK,
    "a.marked": "[a:Marta] sold [b:[a:her] kayak].\n===\n[-:It] rains.",
    "a.jsonl": '{"sentences": [["Mart", "##a", "ran"]], "subtoken_map": [0, 0, 1], "speakers": [["A", "A", "B"]], '
    '"clusters": [[[0, 1], [2, 2]]], "labels": [["x", "y"]]}\n{"text": "Marta ran", "clusters": [[[0, 5]]]}',
}
STRAY = ["", "\n", "\t", " ", "(", ")", "[", "]", "-", "|", "#", "0", "1", "99", "²", "9" * 5000, "null", "[]", "{}"]


EDITS = st.lists(st.tuples(st.integers(0, 10**4), st.sampled_from(STRAY)), min_size=1, max_size=3)


def damaged(text, edits):
    parts = re.findall(r'"\w+"|\w+|\W', text)
    for index, stray in edits:
        parts[index % len(parts)] = stray
    return "".join(parts)


def assert_refused_or_sound(path):
    try:
        for document in read_corpus(path):
            assert all(0 <= m.start < m.end <= len(document.words) for m in document.mentions)
            assert all(m.head is None or m.start <= m.head < m.end for m in document.mentions)
            assert all(isinstance(write(document, 1), str) for write in WRITERS.values())
    except FormatError as error:
        assert re.search(r"sample|trip|kayak|\ba[.-]", str(error))  # it names the file or the document


@pytest.mark.parametrize("name", sorted(SAMPLES))
@given(EDITS)
def test_a_damaged_file_is_refused_or_read_soundly(tmp_path_factory, name, edits):
    folder = shutil.copytree(ROOT / "tests" / "data", tmp_path_factory.getbasetemp() / "damaged", dirs_exist_ok=True)
    (folder / name).write_text(damaged(SAMPLES[name], edits), encoding="utf-8")
    assert_refused_or_sound(folder / name)


@given(EDITS)
def test_a_damaged_article_is_refused_or_read_soundly(tmp_path_factory, edits):
    path = write_article(tmp_path_factory.getbasetemp() / "article", "sample", "[a:Abc1] and [b:[a:its] gene] [b:it]")
    path.write_text(damaged(path.read_text(encoding="utf-8"), edits), encoding="utf-8")
    assert_refused_or_sound(path)


@given(st.integers(0, 10**4), st.integers(0, 255), st.booleans())
def test_a_damaged_docbin_is_refused_or_read_soundly(tmp_path_factory, index, byte, is_cut):
    path = tmp_path_factory.getbasetemp() / "sample.spacy"
    write_corpus(read_corpus(ROOT / "tests" / "data" / "sample.conll"), path)
    data = bytearray(path.read_bytes())
    index %= len(data)
    data[index : None if is_cut else index + 1] = [byte]
    path.write_bytes(data)
    assert_refused_or_sound(path)

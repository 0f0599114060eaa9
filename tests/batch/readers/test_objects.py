import json
import re

import pytest
from commands import RESOLVED, errors, records, resolve, texts
from conftest import TEXT
from hypothesis import given
from hypothesis import strategies as st

from spacy_ilpcoref.batch.readers.objects import with_field

VALUES = st.recursive(
    st.none() | st.integers() | st.text() | st.text('"\\[]{},\n\u2028'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.lists(st.fixed_dictionaries({"other": VALUES, "text": st.text()}), max_size=4)


@given(OBJECTS, st.sampled_from([None, 2]), st.booleans(), st.sampled_from(["\n", "\r\n"]))
def test_every_layout_gives_the_same_objects(objects, indent, escaped, end):
    lines = end.join(json.dumps(each, ensure_ascii=escaped) for each in objects)
    in_a_row = end.join(json.dumps(each, ensure_ascii=escaped, indent=indent) for each in objects)
    array = json.dumps(objects, ensure_ascii=escaped, indent=indent).replace("\n", end)
    for text, kind in ((lines, "jsonl"), (lines, "json"), (in_a_row, "json"), (array, "json")):
        found = records(text.encode(), kind)
        assert ([record.fields for record in found if record.fields], errors(found)) == (objects, [])
        for record in (record for record in found if record.fields):
            assert json.loads(with_field(record.frame.raw, "new", [1])) == record.fields | {"new": [1]}


@pytest.mark.parametrize("kind", ["jsonl", "json"])
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('{"text": 3, "body": "b"}', "it has ['body']"),
        ('"b"', "no object"),
        ('{"text": "b",}', "not JSON"),
        ('{"text": "b", "n": ' + "1" * 5000 + "}", "more digits"),
        ('{"text": "b", "n": ' + "[" * 100 + "]" * 100 + "}", "limit of 100 levels"),
        ("[" * 100_000 + "]" * 100_000, "limit of 100 levels"),
    ],
    ids=range(6),
)
def test_a_bad_record_spoils_no_other(kind, bad, message):
    lines = ['{"text": "a"}', bad, '{"text": "c"}']
    found = records(("\n".join(lines) if kind == "jsonl" else "[" + ",\n".join(lines) + "]").encode(), kind)
    (error,) = errors(found)
    assert texts(found) == ["a", "c"] and error.startswith("a:2: ") and message in error


@pytest.mark.parametrize("line", [0, 1])
@pytest.mark.parametrize("bad", [b'{"text": "\0"}', b"\0" * 512])
def test_a_nul_spoils_only_its_line(line, bad):
    lines = [b'{"text": "a"}', b'{"text": "b"}']
    lines.insert(line, bad)
    found = records(b"\n".join(lines), "jsonl")
    assert texts(found) == ["a", "b"] and [error[:18] for error in errors(found)] == [f"a:{line + 1}: holds a NUL b"]


@pytest.mark.parametrize("text", ['[{"text": "a"}', '[{"text": "a"}, {"te', '[{"text": "a"}]\n[{"text": "b"}]'])
def test_an_array_that_is_cut_or_followed_is_reported(text):
    found = records(text.encode(), "json")
    assert texts(found) == ["a"] and "the array does not end" in errors(found)[-1]


def test_fields_keep_their_spelling(tmp_path, capsys):
    fields = f'"big": 1e999, "exact": 0.10000000000000000001, "half": "\\ud800", "text": "{TEXT}"'
    (tmp_path / "a.json").write_text(f"[{{\n{fields}\n}}]")
    assert resolve(tmp_path / "a.json", "--format", "jsonl") == 0
    (line,) = capsys.readouterr().out.splitlines()
    assert fields in line and json.loads(line)["coref"]["resolved_text"] == RESOLVED


def test_a_syntax_error_is_placed_in_the_file():
    [error] = errors(records(b'[\n{\n"text": "a",\n"id": oops\n}]', "json"))
    assert "line 4, at 'oops" in error and "--from" not in error
    assert "--from json" in errors(records(b'[{"text": "a"},', "jsonl"))[0]


@pytest.mark.parametrize(
    ("data", "kind", "message"),
    [
        (b'[{"text": "a"}, {"text": null}]', "json", "but null.* item 2"),
        (b'{"data": [{"text": "a"}]}', "json", "Nested fields are not read"),
        (b'[{"text": "a"}]', "jsonl", "read an array with --from json"),
    ],
)
def test_a_record_with_no_text_gets_its_cause(data, kind, message):
    (error,) = errors(records(data, kind))
    assert re.search(message, error)

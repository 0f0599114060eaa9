"""What holds for every reader."""

from contextlib import suppress

import pytest
from commands import errors, records, texts
from hypothesis import given
from hypothesis import strategies as st

from spacy_ilpcoref.batch.readers import READERS, docbin, objects
from spacy_ilpcoref.batch.readers.stream import MAX_RECORD
from spacy_ilpcoref.batch.render import copied
from spacy_ilpcoref.errors import FormatError

PARTS = [*(bytes([byte]) for byte in b'{}[]",;:\t\r\n \\a\0\xe9'), b"\xef\xbb\xbf", b'{"text": "a"}', "é\x85".encode()]
STARTS = [b"", b"\xef\xbb\xbf", b"[", b"text\n", b"a,text\n", b"a, text, b\r\n", b"text\tb\n"]


@pytest.mark.parametrize("kind", [kind for kind in READERS if kind not in ("markdown", "html", "conllu")])
@given(st.sampled_from(STARTS), st.lists(st.sampled_from(PARTS), max_size=20))
def test_any_bytes_are_refused_or_can_be_written_back(kind, start, parts):
    data = start + b"".join(parts)
    with suppress(FormatError):
        found = records(data, kind)
        assert b"".join(copied(record.frame) for record in found) == data


@pytest.mark.parametrize(("kind", "form"), [("jsonl", '{{"text": "{}"}}\n'), ("csv", "1,{}\n")])
def test_a_line_over_the_limit_spoils_no_other(kind, form):
    data = "id,text\n" * (kind == "csv") + "".join(map(form.format, ["a", "b" * MAX_RECORD, "c"]))
    found = records(data.encode(), kind)
    (error,) = errors(found)
    assert texts(found) == ["a", "c"] and "limit of 16,777,216 characters" in error


@pytest.mark.parametrize("kind", ["text", "json", "docbin"])
def test_a_file_over_the_limit(monkeypatch, kind):
    monkeypatch.setattr(objects, "MAX_JSON", MAX_RECORD)
    monkeypatch.setattr(docbin, "MAX_DOCBIN", MAX_RECORD)
    with pytest.raises(FormatError, match="limit of 16 MiB"):
        records(b" " * (MAX_RECORD + 1), kind)

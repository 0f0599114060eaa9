"""The file extension picks the markup."""

import json

import pytest
from commands import RESOLVED, resolve, tree
from conftest import ROOT, TEXT

from spacy_ilpcoref.cli import main

FORMS = {
    "a.md": "# Boats\r\n\r\n{}\r\n\r\n```\r\nShe misses it.\r\n```\r\n",
    "b.HTML": '\ufeff<!DOCTYPE html>\n<p title="She misses it.">{}</p><script>She misses it.</script>',
    "c.srt": "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>{}</i>\r\n",
    "d.vtt": "WEBVTT\n\nshe\n00:01.000 --> 00:02.000 align:start\n{}\n\nNOTE She misses it.\n",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for name, form in FORMS.items():
        (tmp_path / "in" / name).write_bytes(form.format(TEXT).encode())
    return tmp_path / "in"


def test_only_the_prose_changes(folder, tmp_path):
    assert resolve(folder, "-o", f"{tmp_path}/out/") == 0
    written = tree(tmp_path / "out")
    for name, form in FORMS.items():
        before, after = form.encode().split(b"{}")
        assert written[name].startswith(before + b"Marta sold Marta's") and written[name].endswith(after)
        assert resolve(folder / name, "-o", tmp_path / name) == 0
        assert (tmp_path / name).read_bytes() == written[name]


@pytest.mark.parametrize("option", [["--from", "text"], ["--set", "markup=null"]])
def test_the_markup_can_be_turned_off(tmp_path, capsys, option):
    (tmp_path / "a.md").write_text(f"    {TEXT}\n")
    assert resolve(tmp_path / "a.md") == resolve(tmp_path / "a.md", *option) == 0
    assert capsys.readouterr().out == f"    {TEXT}\n    {RESOLVED}\n"


def test_other_formats_keep_the_offsets_of_the_source(folder, tmp_path):
    for name in ("a.jsonl", "a.conllu", "a.spacy", "a.html"):
        assert resolve(folder, "-o", tmp_path / name) == 0
    for line, form in zip((tmp_path / "a.jsonl").read_bytes().splitlines(), FORMS.values(), strict=True):
        record = json.loads(line)
        first = record["coref"]["replacements"][0]
        assert record["text"] == form.format(TEXT).lstrip("\ufeff")
        assert record["text"][first["start"] : first["end"]] == "her"
        assert record["coref"]["clusters"][first["cluster"]]["name"] == "Marta"


def test_upstream_scorers_still_take_markdown_and_say_how(folder, capsys):
    arguments = ["resolve", "--model", str(ROOT / "tests/release/fixtures/upstream")]
    assert main([*arguments, str(folder / "a.md")]) == 0
    assert "read as plain text" in capsys.readouterr().err
    assert main([*arguments, str(folder / "b.HTML")]) == 1


def test_a_minified_page(tmp_path, capsys):
    data = json.dumps([{"a": number, "b": "x.y/z"} for number in range(2000)], separators=(",", ":"))
    form = f"<script>{data}</script><p>Marta sold <b>HER</b><i>{'</i><i>' * 100}</i> kayak.</p>\n"
    (tmp_path / "a.html").write_text(form.replace("HER", "her"))
    assert resolve(tmp_path / "a.html") == 0
    assert capsys.readouterr().out == form.replace("HER", "Marta's")


@pytest.mark.parametrize("start, encoding", [('<meta charset="latin-1">', "utf-8"), ("<!-- é -->", "cp1252")])
def test_a_name_is_written_in_letters_that_the_page_can_hold(tmp_path, capsysbinary, start, encoding):
    page = f"{start}<p>Marta &#321;ada sold her kayak.</p>"
    (tmp_path / "a.html").write_bytes(page.encode(encoding))
    assert resolve(tmp_path / "a.html", "--encoding", encoding) == 0
    assert capsysbinary.readouterr().out == page.replace(" her ", " Marta &#321;ada's ").encode(encoding)


def test_subtitles_are_not_written_under_the_other_extension(folder, tmp_path):
    assert resolve(folder / "c.srt", "-o", tmp_path / "c.vtt") == 2
    assert not (tmp_path / "c.vtt").exists()

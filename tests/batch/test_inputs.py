import os

import pytest

from spacy_ilpcoref.batch.inputs import Inputs
from spacy_ilpcoref.errors import FormatError


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def found(inputs):
    return [(inputs.relative(path).as_posix(), kind) for path, kind in inputs.files]


def test_a_folder_accounts_for_every_file(tmp_path):
    make(tmp_path, "b.JSONLINES", "a/z.json", "c.png", "d.PNG", "e.pdf", ".f.txt", ".git/g.txt", "h.srt")
    inputs = Inputs([str(tmp_path)], kind=None)
    assert found(inputs) == [("a/z.json", "json"), ("b.JSONLINES", "jsonl"), ("h.srt", "subtitles")]
    assert [note.removeprefix(f"{tmp_path}: skipped ") for note in inputs.notes] == [
        "1 hidden file (.f.txt)",
        "1 hidden folder (.git)",
        "3 files with an unknown extension (.png, .pdf)",
    ]


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_linked_folders_are_read_once(tmp_path):
    make(tmp_path, "in/real/a.txt", "elsewhere/b.txt", "beside.txt")
    for link, target in {"again": "in/real", "far": "elsewhere", "real/loop": "in", "up": ".", "gone": "no"}.items():
        (tmp_path / "in" / link).symlink_to(tmp_path / target)
    os.mkfifo(tmp_path / "in" / "pipe.txt")
    inputs = Inputs([str(tmp_path / "in")], kind=None)
    assert found(inputs) == [("real/a.txt", "text"), ("far/b.txt", "text")]
    assert [note.split("skipped ")[1][:13] for note in inputs.notes] == [
        "1 broken link",
        "1 pipe or dev",
        "3 links to a ",
    ]


def test_a_folder_with_nothing_to_read_says_what_it_holds(tmp_path):
    make(tmp_path, "a.docx")
    with pytest.raises(FormatError, match=r"1 file with an unknown extension \(.docx\)"):
        Inputs([str(tmp_path)], kind=None)


@pytest.mark.parametrize("name", ["a.conll", "a.v4_gold_conll", "a.marked", "a.jsonl.gz", "a.xlsx", "a.PDF", "a.xml"])
def test_other_formats_are_not_taken_for_text(tmp_path, name):
    make(tmp_path, name)
    with pytest.raises(FormatError, match="--from text"):
        Inputs([str(tmp_path / name)], kind=None)
    assert found(Inputs([str(tmp_path / name)], kind="text")) == [(name, "text")]

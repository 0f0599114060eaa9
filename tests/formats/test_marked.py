import json

import pytest

from spacy_ilpcoref.cli import main
from spacy_ilpcoref.document import Document, Mention
from spacy_ilpcoref.errors import FormatError
from spacy_ilpcoref.formats.registry import read_corpus, write_corpus

FIRST = "[a:Marta] sold [b:[a:her] kayak] \\[1\\].\n[-:It] rained, and [-:it] was cold."
SECOND = "[a:Omar] lost [a:his] hat."
PHRASES = [[["Marta", "her"], ["her kayak"], ["It"], ["it"]], [["Omar", "his"]]]


def phrases(path, name=None):
    return [
        [[" ".join(document.words[m.start : m.end]) for m in entity] for entity in document.entities()]
        for document in read_corpus(path, name)
    ]


@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda text: "\ufeff\n\n" + text.replace("\n", "\r\n") + "\n===\n",
        lambda text: text.replace("===", " ====== "),
        lambda text: text.replace("[a:her", "[A: her ").replace("[b:", "[boat2:"),
    ],
)
def test_marked_text_is_read_as_people_type_it(tmp_path, change):
    (tmp_path / "a.txt").write_bytes(change(f"{FIRST}\n===\n{SECOND}").encode())
    assert phrases(tmp_path / "a.txt") == phrases(tmp_path) == PHRASES


def test_jsonl_with_marked_texts(tmp_path):
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"kind": "x", "text": text}) for text in (FIRST, SECOND)))
    assert phrases(tmp_path / "a.jsonl") == PHRASES


def test_convert_writes_marks_that_it_reads_back(tmp_path):
    (tmp_path / "a.txt").write_text(f"{FIRST}\n===\n{SECOND}")
    assert main(["convert", str(tmp_path / "a.txt"), str(tmp_path / "a.spacy")]) == 0
    assert main(["convert", str(tmp_path / "a.spacy"), str(tmp_path / "b.marked")]) == 0
    assert (tmp_path / "b.marked").read_text().startswith("[a:Marta] sold [b:[a:her] kayak] \\[1\\].\n[c:It] rained")
    assert phrases(tmp_path / "b.marked") == PHRASES


def test_a_mention_may_end_in_a_backslash_but_may_not_cross(tmp_path):
    document = Document("d", ["see", "C:\\", "now"], [True] * 3, [True, False, False], [""] * 3, [Mention(0, 2, "x")])
    write_corpus([document], tmp_path / "a.marked")
    assert "".join(phrases(tmp_path / "a.marked")[0][0][0].split()) == "seeC:\\"
    document.mentions.append(Mention(1, 3, "y"))
    with pytest.raises(FormatError, match="cross"):
        write_corpus([document], tmp_path / "a.marked")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{SECOND}\n===\n\n[a:Ana left.", "line 4: the mark before 'Ana left.' is never closed"),
        ("[a:Ana] left [1].", "part of no mark"),
        ("[a:Ana] left [b: ].", "holds no word"),
        ("Ana left.", "holds no mark"),
        (f"[a:Ana] lost [a:her] way.\n{SECOND}", "look like separate texts"),
    ],
)
def test_errors_name_their_cause(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(FormatError, match=message):
        phrases(tmp_path / "a.txt")


def test_one_text_may_span_lines(tmp_path):
    (tmp_path / "a.txt").write_text("[a:Ana] left.\n[a:She] ran.")
    assert phrases(tmp_path / "a.txt") == [[["Ana", "She"]]]

import json

import pytest

from spacy_ilpcoref.errors import FormatError
from spacy_ilpcoref.formats.registry import read_corpus

PIECES = {
    "sentences": [["[CLS]", "Mart", "##a", "left", ".", "[SEP]"], ["[CLS]", "She", "ran", ".", "Go", "[SEP]"]],
    "subtoken_map": [0, 0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 6],
    "sentence_map": [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 3],
    "speakers": [["[SPL]", *"AAAA", "[SPL]"], ["[SPL]", *"BBBB", "[SPL]"]],
    "clusters": [[[1, 2], [7, 7]]],
}


def read(tmp_path, *records, **options):
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    return list(read_corpus(tmp_path / "a.jsonl", **options))


@pytest.mark.parametrize(
    "record",
    [
        {"tokens": [" ", "Marta", "", "left", ".", "\n\n", "She", "\u00a0", "ran"], "clusters": [[[0, 2], [6, 7]]]},
        {"text": ["Marta", "left", ".", "She", "ran"], "clusters": [[[0, 1], [3, 4]]]},
        {"text": "Marta left. She ran", "tokens": [], "speakers": [], "clusters": [[[0, 5], None, [12, 15]]]},
        {"text": "Marta left. She ran", "predicted_clusters": [[[0, 5], [12, 15]]]},
        {"tokens": ["<s>", "Mart", "a", "Ġleft", ".", "ĠShe", "Ġran"], "subtoken_map": [None, 0, 0, 1, 2, 3, 4]}
        | {"clusters": [[[0, 2], [5, 5]]]},
    ],
)
def test_the_forms_of_real_files(tmp_path, record):
    (document,) = read(tmp_path, record)
    assert (document.words, document.clusters()) == (["Marta", "left", ".", "She", "ran"], [[(0, 1), (3, 4)]])


def test_character_offsets_that_include_their_end_are_noticed(tmp_path):
    (document,) = read(tmp_path, {"text": "Marta sold her kayak", "clusters": [[[0, 4], [11, 14]]]})
    assert document.notes == {"mentions that start or end inside a word; check their offsets": 1}


def test_no_clusters_is_noted(tmp_path):
    (document,) = read(tmp_path, {"text": "Marta left."})
    assert document.words == ["Marta", "left", "."] and not document.mentions
    assert document.notes == {'documents without "clusters", read as having no mention': 1}


@pytest.mark.parametrize("words", [None, ["MARTA", "left", ".", "She", "ran", ".", "Go"]])
def test_word_pieces_become_words(tmp_path, words):
    (document,) = read(tmp_path, PIECES | {"tokens": words})
    assert document.words == (words or ["Marta", "left", ".", "She", "ran", ".", "Go"])
    assert document.clusters() == [[(0, 1), (3, 4)]] and "".join(document.speakers) == "AAABBBB"
    assert [sentence.start for sentence in document.sentences()] == [0, 3, 6]


def test_predictions_beside_gold_clusters(tmp_path):
    record = PIECES | {"predicted_clusters": [[[3, 3], [8, 8]]], "labels": [["person", "person"]]}
    (gold,), (found,) = read(tmp_path, record), read(tmp_path, record, predicted=True)
    assert (gold.clusters(), found.clusters()) == ([[(0, 1), (3, 4)]], [[(1, 2), (4, 5)]])
    assert "predicted_clusters" in str(gold.notes) and found.mentions[0].label == ""
    with pytest.raises(FormatError, match=":2: only some lines have predictions"):
        read(tmp_path, record, PIECES, predicted=True)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": ["a", "b"], "clusters": [[[0, 0]]]}, 'rename "text" to "tokens"'),
        ({"text": "a b", "clusters": [[[0, 1.0]]]}, "two integers"),
        ({"tokens": ["a"], "clusters": [[[0, 1]]]}, "within the 1 words"),
        ({"tokens": ["\ud800"], "clusters": []}, "surrogates"),
        (PIECES | {"subtoken_map": [0]}, "one value for each of the 12"),
        (PIECES | {"subtoken_map": [10**9] * 12}, "index of its word"),
    ],
)
def test_bad_records_name_their_line(tmp_path, record, message):
    with pytest.raises(FormatError, match=f"a.jsonl:1: .*{message}"):
        read(tmp_path, record)


def test_a_line_that_is_no_json_is_quoted(tmp_path):
    (tmp_path / "a.jsonl").write_text("```json\n")
    with pytest.raises(FormatError, match=r"a.jsonl:1: not JSON .*```json"):
        list(read_corpus(tmp_path / "a.jsonl"))


def test_padding_is_no_part_of_a_word(tmp_path):
    (document,) = read(tmp_path, {"tokens": ["Marta", " left ", "New York"], "clusters": []})
    assert document.words == ["Marta", "left", "New York"]

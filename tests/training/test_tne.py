import gzip
import json

from spacy_ilpcoref.training.assets import digest
from spacy_ilpcoref.training.tne import read_tne, training_articles

RELEASED = {
    "id": "r7",
    "text": "Mill shuts\n\nThe mill shut in May.",
    "nps": [{"id": f"np{a}", "first_char": a, "last_char": b} for a, b in ((0, 4), (12, 20), (29, 32))],
    "coref": [{"id": "cc0", "members": ["np0", "np12"]}, {"id": "cc1", "members": ["np29"]}],
}
PAGE = {
    "id": "7",
    "text": {"raw_text": "Mill shuts The mill shut in May.", "subtitles": [], "paragraphs": [{"start_index": 11}]},
    "nps": [{"id": a, "start_index": a, "end_index": b} for a, b in ((0, 4), (11, 19), (28, 31))],
    "coref": [{"id": 0, "members": [0, 11]}, {"id": 1, "members": [28]}],
}


def folder_with(row, folder, name):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_bytes(gzip.compress(json.dumps(row).encode()))
    return folder


def test_both_layouts_have_one_content(tmp_path):
    released = folder_with(RELEASED, tmp_path / "a", "data/train-v1.1.jsonl.gz")
    page = folder_with(PAGE, tmp_path / "b", "data_interface/train.jsonl.gz")
    other = folder_with(
        PAGE | {"coref": [{"id": 0, "members": [0, 28]}]}, tmp_path / "c", "data_interface/train.jsonl.gz"
    )
    assert training_articles(page)[0].text == "Mill shuts\nThe mill shut in May."
    assert training_articles(released)[0].content() == ("7", [["Mill", "Themill"]])
    digests = [digest(folder, {"parsed": "tne"}) for folder in (released, page, other, tmp_path)]
    assert digests[0] == digests[1] and len(set(digests)) == 3


def test_the_released_offsets_cut_out_the_phrases(corpora):
    path = corpora / "tne" / "data" / "dev-v1.1.jsonl.gz"
    with gzip.open(path, "rt", encoding="utf-8") as file:
        phrases = {phrase["text"] for phrase in json.loads(file.readline())["nps"]}
    article = next(read_tne(path))
    assert article.marks
    assert all(article.text[start:end] in phrases for start, end, _ in article.marks)

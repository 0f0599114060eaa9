import json

import pytest
import spacy
from commands import resolve
from treebanks import TREEBANK, assert_valid, udapi_document, without_coreference

from spacy_ilpcoref.annotations.clusters import Member, write_clusters
from spacy_ilpcoref.annotations.corpus import to_doc
from spacy_ilpcoref.batch.records import Record
from spacy_ilpcoref.batch.treebanks import treebank_document, with_mentions
from spacy_ilpcoref.cli import main

TWO = TREEBANK + TREEBANK.replace("trip", "walk").replace("e1", "e3").replace("e2", "e4")
ODD = "\n \u00a0Marta  sold\ther kayak\u2028to Zoe\u0308.\r\n\r\n\x0c She\u200b misses\x85it \u3000\x1c."


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.conllu").write_bytes(TWO.encode())
    return tmp_path / "gold.conllu"


@pytest.mark.parametrize("output", ["out.conllu", "out/"])
def test_only_the_coreference_changes(gold, tmp_path, output, capsys):
    assert resolve(gold, "-o", f"{tmp_path}/{output}", "--set", "singletons=true") == 0
    path = tmp_path / output / "gold.conllu" if output.endswith("/") else tmp_path / output
    assert without_coreference(path.read_text(encoding="utf-8")) == without_coreference(TWO)
    assert_valid(path, level=5)
    assert {entity.eid[:2] for entity in udapi_document(path).coref_entities} == {"d1", "d2"}
    assert main(["score", str(gold), str(path), "--match", "head", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["bcub"]["r"] > 0


def test_the_gold_clusters_are_not_looked_at(gold, tmp_path, capfd):
    assert resolve(gold) == 0
    with_gold = capfd.readouterr().out
    gold.write_bytes(TWO.replace("Entity=e1)", "_").replace("(e4-object-4", "e9)").encode())
    assert resolve(gold) == 0
    assert capfd.readouterr().out == with_gold and "# sent_id = walk-b" in with_gold


def test_a_bad_document_is_named_and_never_copied(gold, tmp_path, capsys):
    gold.write_bytes("\tbag".join(TWO.rsplit("\tbag\tbag", 1)).encode())
    assert resolve(gold, "-o", tmp_path / "out.conllu") == 1
    assert "gold.conllu:24: line 44: expected a CoNLL-U row" in capsys.readouterr().err
    assert without_coreference((tmp_path / "out.conllu").read_text(encoding="utf-8")) == without_coreference(TREEBANK)
    assert resolve(gold, "-o", f"{tmp_path}/out/") == 1
    assert not (tmp_path / "out" / "gold.conllu").exists()


def test_mentions_find_their_words_after_a_merge_and_take_the_heads_of_the_tree():
    document = treebank_document(Record("a.conllu:1", TREEBANK))
    doc = to_doc(document, spacy.blank("en").vocab)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    write_clusters(doc, "c", [[Member(0, 1, "person", 0), Member(7, 10, "object", 8)]])
    assert [(m.start, m.end, m.head) for m in with_mentions(document, doc, "c").mentions] == [(0, 2, 0), (8, 11, 10)]


@pytest.mark.parametrize("model", ["blank:en", "en_core_web_sm"])
def test_raw_text_with_odd_white_space_is_valid(tmp_path, model):
    if model != "blank:en":
        pytest.importorskip(model)
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in (ODD, " \n", "Go.")))
    assert resolve(tmp_path / "a.jsonl", "-o", tmp_path / "a.conllu", "--model", model, "--set", "singletons=true") == 0
    assert_valid(tmp_path / "a.conllu", level=5 if model == "blank:en" else 2)
    document = udapi_document(tmp_path / "a.conllu")
    assert [node.form for node in document.nodes][:4] == ["Marta", "sold", "her", "kayak"] and document.coref_mentions
    assert ("nsubj" in {node.deprel for node in document.nodes}) == (model != "blank:en")

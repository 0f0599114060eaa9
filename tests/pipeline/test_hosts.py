"""Living in other people's pipelines and programs."""

import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from conftest import TEXT, offsets_of, pipeline, texts_of
from spacy.tokens import Doc

from spacy_ilpcoref.errors import HintError, SettingError

NAMED = "Lena Brandt opened the old shop. She locked it. Brandt left."
CLUSTERS = [["Lena Brandt", "She", "Brandt"], ["the old shop", "it"]]


def merge(doc, *spans):
    with doc.retokenize() as retokenizer:
        for start, end in spans:
            retokenizer.merge(doc[start:end])
    return doc


def test_merged_tokens_before_us(nlp):
    assert texts_of(nlp(merge(nlp.make_doc(NAMED), (0, 2), (3, 6)))) == CLUSTERS


@pytest.mark.parametrize("merger", ["merge_entities", "merge_noun_chunks"])
def test_spacys_mergers_before_us(merger):
    nlp = pytest.importorskip("en_core_web_sm").load()
    nlp.add_pipe(merger)
    nlp.add_pipe("ilp_coref")
    assert texts_of(nlp(NAMED)) == CLUSTERS


@pytest.mark.parametrize("merger", ["merge_entities", "merge_noun_chunks"])
def test_spacys_mergers_after_us_are_refused(merger):
    nlp = pipeline()
    nlp.add_pipe(merger)
    with pytest.raises(SettingError, match="before='ilp_coref'"):
        nlp(NAMED)


def test_a_later_merge_is_mended(nlp):
    doc = merge(nlp(NAMED), (0, 2), (3, 6))
    assert doc[4]._.coref.main.text == "Lena Brandt"
    assert texts_of(doc) == CLUSTERS == [[span.text for span in spans] for spans in doc.spans.values()]


def test_hints_outlive_a_merge(nlp):
    doc = nlp.make_doc(NAMED)
    doc._.coref.cannot_link(doc[0:2], doc[11])
    doc = nlp(merge(doc, (0, 2), (3, 6)))
    assert doc[0]._.coref != doc[-3]._.coref


def test_as_doc_has_no_clusters(nlp):
    part = nlp(NAMED)[7:].as_doc()
    assert (part._.coref.clusters, part._.coref.solution) == ([], None)


def test_from_docs_joins_groups_by_number_until_resolved_again(nlp):
    joined = Doc.from_docs([nlp("Omar left. He ran."), nlp("Lena came. She sat.")])
    assert texts_of(joined) == [["Omar", "He", "Lena", "She"]]
    assert texts_of(nlp(joined)) == [["Omar", "He"], ["Lena", "She"]]


def test_json_keeps_clusters_and_types(nlp):
    doc = nlp(TEXT)
    other = Doc(nlp.vocab).from_json(doc.to_json())
    assert offsets_of(other) == offsets_of(doc)
    assert other._.coref.resolved_text() == doc._.coref.resolved_text()
    assert other._.coref.clusters[0].confidence is other._.coref.solution is None


def test_select_and_analyze_pipes(nlp):
    with nlp.select_pipes(disable="ilp_coref"):
        assert nlp(TEXT)._.coref.clusters == []
    analysis = nlp.analyze_pipes()
    assert (analysis["summary"]["ilp_coref"]["assigns"], analysis["problems"]) == (["doc.spans"], {"ilp_coref": []})


def test_two_prefixes():
    nlp = pipeline(span_cluster_prefix="one")
    nlp.add_pipe("ilp_coref", "other", config={"span_cluster_prefix": "one_b", "max_entities": 1})
    doc = nlp(TEXT)
    assert list(doc.spans) == ["one_1", "one_2", "one_b_1"]
    assert (len(doc._.coref.clusters), len(doc._.coref.using("one_b").clusters)) == (2, 1)


def test_a_users_group_with_our_name_survives(nlp):
    doc = nlp.make_doc(TEXT)
    doc.spans["coref_mentions"] = [doc[1:2]]
    assert [span.text for span in nlp(doc).spans["coref_mentions"]] == ["sold"]


def test_the_error_handler_meets_only_the_bad_doc():
    nlp, failed = pipeline(), []
    nlp.set_error_handler(lambda name, component, docs, error: failed.append((len(docs), type(error))))
    docs = [nlp.make_doc(TEXT) for _ in range(3)]
    docs[1]._.coref.cannot_link(docs[1][0], docs[1][0])
    assert list(nlp.pipe(docs)) == [docs[0], docs[2]]
    assert failed == [(1, HintError)]


def test_threads():
    nlp = pipeline(decoder={"@misc": "spacy-ilpcoref.Joint.v1", "reduce": False})
    docs = [nlp.make_doc(text) for text in [TEXT, NAMED] * 10]
    with ThreadPoolExecutor(4) as pool:
        found = list(map(offsets_of, pool.map(nlp, docs)))
    assert found == [offsets_of(nlp(TEXT)), offsets_of(nlp(NAMED))] * 10


def test_memory_stays_flat_in_memory_zones():
    nlp = spacy.blank("en")
    nlp.add_pipe("ilp_coref")

    def serve(requests):
        for _ in range(requests):
            with nlp.memory_zone():
                assert texts_of(nlp(NAMED)) == CLUSTERS
        gc.collect()
        return tracemalloc.get_traced_memory()[0], len(nlp.vocab.strings)

    serve(3)
    tracemalloc.start()
    try:
        before, after = serve(40), serve(80)
    finally:
        tracemalloc.stop()
    assert after[0] - before[0] < 40_000 and after[1:] == before[1:]

"""What release 0.1.0 saved still opens whole. write_fixtures.py tells how the files were made."""

import dataclasses
import json
from pathlib import Path

import pytest
import spacy
from conftest import pipeline
from spacy.tokens import DocBin

FIXTURES = Path(__file__).parent / "fixtures"
RESULTS = json.loads((FIXTURES / "results.json").read_text())


def clusters(doc):
    return [[[span.start, span.end, span.label_] for span in cluster] for cluster in doc._.coref.clusters]


def confidences(doc):
    return [value for cluster in doc._.coref.clusters for value in cluster.confidences]


def stored_docs(nlp):
    return list(DocBin(store_user_data=True).from_disk(FIXTURES / "docs.spacy").get_docs(nlp.vocab))


def from_bytes(_):
    nlp = pipeline(keep_scores=True)
    nlp.get_pipe("ilp_coref").from_bytes((FIXTURES / "component.bytes").read_bytes())
    return nlp


def saved_again(folder):
    spacy.load(FIXTURES / "pipeline").to_disk(folder)
    return spacy.load(folder)


@pytest.mark.parametrize(
    "load",
    [
        lambda _: spacy.load(FIXTURES / "pipeline"),
        lambda _: spacy.load(FIXTURES / "upstream", config={"components.ilp_coref.keep_scores": True}),
        lambda _: pipeline(scores=str(FIXTURES / "scorers"), keep_scores=True),
        from_bytes,
        saved_again,
    ],
    ids=["pipeline", "upstream", "scorers", "bytes", "saved again"],
)
def test_saved_weights_give_the_same_results(load, tmp_path):
    nlp = load(tmp_path)
    for expected, ranks in zip(RESULTS["plain"], RESULTS["ranks"]):
        doc = nlp(expected["text"])
        assert clusters(doc) == expected["clusters"] != []
        assert confidences(doc) == pytest.approx(expected["confidences"], abs=0.002)
        assert doc._.coref.kept_scores()[0].rank.tolist() == pytest.approx(ranks, abs=0.01)


def test_a_docbin_has_its_clusters_solutions_and_scores():
    docs = stored_docs(spacy.blank("en"))
    for doc, expected in zip(docs, RESULTS["hinted"], strict=True):
        assert (clusters(doc), confidences(doc)) == (expected["clusters"], expected["confidences"])
        assert dataclasses.asdict(doc._.coref.solution).items() >= expected["solution"].items()
    first, second, third, _ = docs
    assert first._.coref.explain(first[0], first[5]).decided_by == "cannot_link"
    assert second._.coref.explain(second[5], second[7]).decided_by == "must_link"
    assert second._.coref.kept_scores()[1].max_entities == 2
    assert third._.coref.kept_scores()[1].grammar_attributes["speakers"] == {0: "Omar"}
    assert third._.coref.resolved_text().endswith("Omar built the shed.")


def test_a_docbins_hints_are_obeyed_again():
    nlp = spacy.load(FIXTURES / "pipeline")
    assert [clusters(doc) for doc in nlp.pipe(stored_docs(nlp))] == [found["clusters"] for found in RESULTS["hinted"]]

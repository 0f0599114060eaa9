"""The confidence of replacements and the parts of plurals, on given scores."""

from dataclasses import replace

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

from spacy_ilpcoref.annotations.clusters import write_clusters
from spacy_ilpcoref.formats.marked import unmark
from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.pipeline.clustering import read_solution
from spacy_ilpcoref.pipeline.tuning import Tuning
from spacy_ilpcoref.scores import Facts, Link, Scores, Solution, in_text_order
from spacy_ilpcoref.text.mentions import describe_mentions
from spacy_ilpcoref.text.words import read_words

NLP = spacy.blank("en")
SETTINGS = spacy.blank("en").add_pipe("ilp_coref")._settings
TUNING = Tuning(naming={kind: {"joined_odds": 1.0} for kind in Tuning().naming}, threshold=0.7, lone_plurals=True)


def solved(marks, *, ranks=(), facts=None, tuning=TUNING):
    """A Doc whose marks are the solution. Only `ranks` weaken its scores. Letters from "o" on are objects."""
    text, found = unmark(marks, "")
    doc = NLP(text)
    letters = {((span := doc.char_span(start, end)).start, span.end): letter for start, end, letter in found}
    spans = np.array(in_text_order(letters))
    names = [letters[start, end] for start, end in spans]
    entities, types = np.array([names.index(name) for name in names]), np.array([name >= "o" for name in names], int)
    anaphor, antecedent = np.tril_indices(len(spans), -1)
    sure = np.where(entities[anaphor] == antecedent, 9.0, -9.0)
    rank = np.array([dict(ranks).get(pair, value) for pair, value in zip(zip(antecedent, anaphor), sure)])
    ones, odds = np.ones(len(spans)), np.eye(2)[types] * 9
    scores = Scores(spans, 6 * ones, ones, odds, ("person", "object"), antecedent, anaphor, sure, rank)
    words = read_words(doc)
    mentions = describe_mentions(words, words.from_tokens(spans), None, packaged_language("en"))
    solution = Solution(entities, types)
    clusters, notes = read_solution(doc, mentions, scores, facts or Facts(), solution, settings=SETTINGS, tuning=tuning)
    write_clusters(doc, "coref_clusters", clusters, notes=notes)
    return doc


def test_a_doubtful_pronoun_stays_unless_asked_for():
    doc = solved("[a:Ana] met [b:Eva]. [a:She] waved [a:her] hat.", ranks={(1, 2): 9.0})
    for coref in (doc._.coref, next(DocBin(docs=[doc]).get_docs(NLP.vocab))._.coref):
        assert coref.resolved_text() == "Ana met Eva. She waved Ana's hat."
        assert coref.resolved_text(min_confidence=0) == "Ana met Eva. Ana waved Ana's hat."
        assert [c.confidence for c in coref.replacements(min_confidence=0)] == pytest.approx([0.5, 0.99], abs=0.01)


def test_a_name_that_is_the_wrong_member_is_passed_over():
    ranks = {(0, 1): -1.0, (0, 2): -9.0, (1, 2): 9.0}
    doc = solved("[a:Ana] met [a:the pilot]. [a:She] waved.", ranks=ranks)
    assert doc._.coref.clusters[0].main.text == "the pilot"
    assert doc._.coref.resolved_text().endswith("The pilot waved.")
    assert solved("[a:The pilot], [a:Ana], left. [a:She] waved.")._.coref.clusters[0].name == "Ana"


def test_what_the_user_linked_always_counts():
    facts = Facts(must_link=[Link(1, 2, "must_link")])
    doc = solved("[a:Ana] met [a:the pilot]. [a:She] waved.", ranks={(0, 2): -9.0}, facts=facts)
    assert [(c.text, c.confidence) for c in doc._.coref.replacements(min_confidence=1)] == [("The pilot", 1)]


def test_a_speaker_has_the_given_name():
    facts = Facts(identified={0}, given_names={0: "Omar"})
    assert solved("[a:I] agree.", facts=facts)._.coref.resolved_text(mentions="pronouns") == "Omar agrees."


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("[a:Ida] wrote to [b:Jon] about [o:the roof]. [c:They] agreed.", ["Ida", "Jon"]),
        ("[a:Ida] nodded to [b:[a:her] aunt], and [c:they] left.", ["Ida", "Ida's aunt"]),
        ("[a:I] put [o:a cup] on [p:a plate] and broke [q:them] both.", ["the cup", "the plate"]),
        ("[c:[a:Ida] and [b:Jon]] came. [c:They] ate.", ["Ida", "Jon"]),
        ("[a:Ida] told [b:Jon] about [d:Kim]. [c:They] agreed.", []),
        ("[a:Ida] told [b:the twins]. [c:They] agreed.", []),
        ("[a:Ida] warned [b:Jon] about [c:them].", []),
        ("[a:Ida]: Yes. [b:Jon]: [c:They] agreed.", []),
    ],
)
def test_parts(text, parts):
    doc = solved(text)
    cluster = next(token for token in doc if token.lower_ in ("they", "them"))._.coref
    assert ([part.name for part in cluster.parts] if cluster else []) == parts


def test_a_group_is_named_by_its_parts():
    text = "[a:Ida] wrote to [b:Jon]. [c:They] agree."
    doc = solved(text)
    assert doc._.coref.resolved_text() == "Ida wrote to Jon. Ida and Jon agree."
    assert [chunk.text for chunk in doc._.coref.chunks([doc[:], doc[5:]])] == [doc.text, "Ida and Jon agree."]
    doc.spans["coref_clusters_1"][0] = doc[6:7]
    assert doc._.coref.clusters[0].parts == []
    assert solved(text, tuning=replace(TUNING, lone_plurals=False))._.coref.clusters == []

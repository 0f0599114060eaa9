"""Titles and aliases: which names are one entity, and which cannot be."""

import unicodedata

import numpy as np
import pytest
import spacy
from conftest import TEXT, marked, pipeline, texts_of
from spacy.tokens import Doc

from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.lang.titles import name_key, read_name
from spacy_ilpcoref.rules import Agreement, Aliases
from spacy_ilpcoref.rules.base import MentionSpans
from spacy_ilpcoref.scores import Facts
from spacy_ilpcoref.text.mentions import describe_mentions
from spacy_ilpcoref.text.words import read_words

ENGLISH = packaged_language("en")


def name(text):
    return read_name(name_key(text.lower().split(), ENGLISH), ENGLISH)


def eager(**config):
    """A pipeline that links whatever no rule keeps apart."""
    return pipeline(scores="fast", decoder={"link_shift": 40.0, "pair_shift": 40.0, "pair_weight": 1.0}, **config)


@pytest.mark.parametrize(("one", "other"), [("Mr Holt", "Mr. Holt"), ("Doctor Holt", "Dr . Holt"), ("U.S.", "US")])
def test_spellings_of_one_name(one, other):
    assert name_key(one.lower().split(), ENGLISH) == name_key(other.lower().split(), ENGLISH)


@pytest.mark.parametrize(
    ("text", "words", "gender"),
    [
        ("Mrs King", ("king",), "feminine"),
        ("Sir Ivo Holt", ("ivo", "holt"), "masculine"),
        ("President Holt", ("holt",), ""),
        ("King", (), ""),
        ("Mr and Mrs Holt", ("and", "mrs", "holt"), ""),
        ("Mr Holt 's Mother", ("holt", "'s", "mother"), ""),
    ],
)
def test_what_a_title_tells(text, words, gender):
    assert name(text)[:2] == (words, gender)


@pytest.mark.parametrize("text", ["Mr. Brandt phoned Mrs. Brandt.", "Queen Ida saw King Ivo.", "Ms Holt said he left."])
def test_a_title_has_a_gender(text):
    assert texts_of(eager()(text)) == [] != texts_of(eager(agreement=[])(text))


def facts_of(text):
    """The values that agreement gives the mentions in brackets."""
    doc = marked(spacy.blank("en"), text)
    words, spans = read_words(doc), [(span.start, span.end) for span in doc.spans["coref_clusters_1"]]
    mentions = describe_mentions(words, words.from_tokens(np.array(spans)), None, ENGLISH)
    Agreement(["gender"])(MentionSpans([], doc=None, scores=None, described=mentions), facts := Facts())
    return {reason: list(values.values()) for reason, values in facts.grammar_attributes.items()}


@pytest.mark.parametrize(
    ("text", "genders"),
    [
        ("We met [a:old Mr. Holt] and [a:the late Lady Vane].", ["masculine", "feminine"]),
        (
            "[a:Poor Mrs. Holt] met [a:Sir Ivo of Bonn] and [a:Ms van Dyke, a pilot].",
            ["feminine", "masculine", "feminine"],
        ),
        ("[a:MR]. [a:HOLT] MET MRS. [a:HOLT].", ["masculine", "feminine"]),
        ("[a:mr holt] met [a:mrs holt] on [a:king street].", ["masculine", "feminine"]),
        ("[a:Mr. and Mrs. Holt] came.", ["couple"]),
        ("[a:Carole King Holt] met [a:Mr Holt and Ann], [a:Mr Holt's Mother] and [a:the King].", []),
    ],
)
def test_a_title_counts_among_other_words(text, genders):
    assert facts_of(text) == {"gender agreement": genders}


def test_miss_and_mrs_are_apart_only_under_one_name():
    assert facts_of("[a:Mrs. Bell] met [a:Miss Bell].")["the titles of Bell"] == ["married", "unmarried"]
    assert list(facts_of("[a:Miss Bell] became [a:Mrs. Holt].")) == ["gender agreement"]
    assert texts_of(eager()("Mrs. Bell scolded Miss Bell.")) == []


@pytest.mark.parametrize(
    ("one", "other", "clusters"),
    [("Mr", "Mr.", 1), ("President", "Mr.", 1), ("Dr", "Mrs", 1), ("Mrs", "Miss", 2), ("Mr", "Mrs", 2)],
)
def test_recurring_names_are_apart_only_if_their_titles_contradict(one, other, clusters):
    doc = eager(agreement=[])(f"{one} Okafor spoke. Then {other} Okafor left. " * 10)
    assert [len(cluster) for cluster in texts_of(doc)] == [20 // clusters] * clusters


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("written", ["Zoë.", "Zoë.[1]", "Zoë[1][2],", "Zoë¹", "(Zoë)", "Zoë's", "Zoë.(1)", "Zoë's.[1]"])
def test_an_alias_is_found_however_it_is_tokenized(written, form):
    nlp = pipeline(scores="fast", aliases=[["Zoë", "the lamp"]], decoder={"link_shift": -50.0})
    doc = nlp(unicodedata.normalize(form, f"They lit the lamp for {written} Then it rained."))
    assert [unicodedata.normalize("NFC", span.text)[:3] for span in doc[2:4]._.coref] == ["the", "Zoë"]


def test_an_alias_is_no_part_of_a_longer_word():
    assert Aliases([["Zoe", "IBM"]]).required(spacy.blank("en")("Zoe\u0308 and IBMers and IBM2 and ibm")) == []


def test_many_aliases_cost_a_doc_no_more_work_than_few(monkeypatch):
    from spacy_ilpcoref.rules import aliases

    rule, read, units = Aliases([[f"Firm{i} Ltd", f"Co {i}"] for i in range(10_000)]), [], aliases._units
    monkeypatch.setattr(aliases, "_units", lambda text: read.append(text) or units(text))
    doc = spacy.blank("en")("Firm77 Ltd sued Co 9999 and Co 10000.")
    assert [span.text for span in rule.required(doc)] == ["Firm77 Ltd", "Co 9999"] and read == [doc.text]


def test_a_docs_bounds_replace_the_pipelines():
    nlp = pipeline(scores="fast", singletons=True, min_entities=4)
    doc = nlp.make_doc(TEXT)
    doc._.coref.bound_entities(most=np.int64(2))
    assert len(nlp(Doc(nlp.vocab).from_bytes(doc.to_bytes()))._.coref.clusters) <= 2 < len(nlp(TEXT)._.coref.clusters)

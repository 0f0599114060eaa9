"""What turns and quotations state, and how hints overrule them."""

import re

import pytest
import spacy
from conftest import pipeline, texts_of
from spacy.tokens import DocBin

from spacy_ilpcoref.rules import Speakers

CHAT = "Ana: I left.\nBo: I saw you.\nAna: I know."


@pytest.fixture(scope="module")
def fast():
    return pipeline(scores="fast", keep_scores=True)


def names(doc, words="I|me|you"):
    """The name of each such pronoun's cluster, or "-" where it has none but a pronoun."""
    spans = (doc.char_span(*found.span()) for found in re.finditer(rf"\b(?:{words})\b", doc.text))
    found = (span._.coref.name if span._.coref else "I" for span in spans)
    return " ".join("-" if name.lower() in ("i", "you") else name for name in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CHAT, "Ana Bo Ana Ana"),
        ("Ana: I loved the '90s, and I was young.\nBo: I was old, 'cause I am.", "Ana Ana Bo Bo"),
        ("Ana: I left.\nBo: I ran.\nCy: Could you wait?", "Ana Bo -"),
        ("Ana: I left.\nBo: I ran.\nCy: Ana, can you wait? Will you call, Bo?", "Ana Bo Ana Bo"),
        ("Ana: I left.\nBo: I ran.\nCy: Thanks, Bo. Can you call Ana?", "Ana Bo Bo"),
        ("Ana: I left.\nBo: I ran.\nCy: Bo, can you all wait?", "Ana Bo -"),
        ("Ana: I left.\nBo: I ran.\nCy: Did you meet Ana and Bo?", "Ana Bo -"),
        ("Ana: No I I I 'm , I 'd {cough} I th\nBo: I s", "Ana Ana Ana Ana Ana Bo"),
        ("Q: Where were you?\nA: I was at home.", "A A"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ana>I left.\n\n00:02.000 --> 00:03.000\n<v Bo>I ran.", "Ana Bo"),
        ("1\n00:00:01,000 --> 00:00:02,000\nAna: I left.\n\n2\n00:00:02,000 --> 00:00:03,000\nBo: I ran.", "Ana Bo"),
        ("From: Ana\nTo: Bo\nSubject: Re: keys\n\n> Did you call me?\n\nI called you.", "Ana Bo Ana Bo"),
        ('Ana: Mr Lind said, "I quit." I laughed.\nBo: I know.', "Mr Lind Ana Bo"),
        ('"I am late," said Mrs Holt. Mr Lind said, "I can wait."', "Mrs Holt Mr Lind"),
        ('Mrs Holt asked, "Am I late?" Mr Lind said, "I can wait."', "Mrs Holt Mr Lind"),
        ("Q. Where were you?\nA. I was out.\nTHE COURT: I see.\nQ. Were you?\nA. Yes.", "A A THE COURT A"),
        ("Q1: Where were you?\nA1: I was out.\nQ2: Were you?\nA2: I was.", "A A A A"),
        ("From: Ana\nTo: Bo\nCc: Cy\nSubject: I need you\n\nSee below.", "Ana Bo"),
    ],
)
def test_who_i_and_you_are(fast, text, expected):
    assert names(fast(text)) == expected


def test_a_lowercase_label_that_ends_like_a_plural_is_one_person(fast):
    doc = fast("<chris> i like it\n<lars> i know\n<chris> i see it")
    assert "<lars> lars knows" in doc._.coref.resolved_text(mentions="pronouns")


def test_the_i_of_nobodys_line_gets_no_name():
    eager = pipeline(scores="fast", decoder={"@misc": "spacy-ilpcoref.Joint.v1", "link_shift": 30.0})
    assert names(eager("Ana: I met Mr Lind.\nBo: I ran.\nAna: I know.\n♪ I sing ♪")) == "Ana Bo Ana -"


def test_a_speaker_is_no_third_person_in_the_own_turn():
    eager = pipeline(scores="fast", decoder={"@misc": "spacy-ilpcoref.Joint.v1", "link_shift": 30.0})
    doc = eager("Tom: I think he left.")
    assert doc[0]._.coref == doc[2]._.coref != doc[4]._.coref


def test_the_setting_turns_off_all_but_the_hints():
    nlp = pipeline(scores="fast", speakers=False, keep_scores=True)
    doc = nlp(f'{CHAT} "I ran," said Mr Lind.')
    assert not {link.reason for link in doc._.coref.kept_scores()[1].grammar_must_link} & {"speakers", "quotations"}
    assert doc._.coref.quotes == []
    doc._.coref.set_speaker(doc[2:5], "Cy Moe")
    assert nlp(doc)[2]._.coref.name == "Cy Moe"


def test_set_speaker_names_even_a_single_pronoun(fast):
    doc = fast.make_doc("I loved the '90s. Then I left.")
    doc._.coref.set_speaker(doc[:6], "Ana Holt")
    doc._.coref.set_speaker(doc[6:], "Bo")
    assert fast(doc)._.coref.resolved_text(mentions="pronouns") == "Ana Holt loved the '90s. Then Bo left."


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        (lambda doc: doc._.coref.set_speaker(doc[2:5], "Cy"), "Cy Bo Ana"),
        (lambda doc: doc._.coref.set_speaker(doc[2:5], "Bo"), "Bo Bo Ana"),
        (lambda doc: doc._.coref.must_link(doc[2], doc[6]), "Bo Bo Ana"),
        (lambda doc: doc._.coref.cannot_link(doc[2], doc[0]), "- Bo Ana"),
        (lambda doc: doc._.coref.must_link(doc[0], doc[6]), "Ana Ana Ana"),
    ],
)
def test_a_hint_overrules_its_own_turn_and_no_other(fast, hint, expected):
    hint(doc := fast.make_doc(CHAT))
    assert names(fast(doc), "I") == expected


def test_given_mentions_gain_no_label_and_still_get_its_name():
    nlp = pipeline(scores="fast", mentions="mine")
    doc = nlp.make_doc("Doctor: I left.\nNurse: I ran.")
    doc.spans["mine"] = [doc[2:3], doc[8:9]]
    assert texts_of(nlp(doc)) == [["I"], ["I"]] and names(doc) == "Doctor Nurse"


def test_a_decoder_that_obeys_no_hints_still_reads_a_transcript():
    doc = pipeline(scores="fast", decoder={"@misc": "spacy-ilpcoref.BestFirst.v1"})(CHAT)
    assert doc._.coref.solution.status == "greedy"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Wait," said Mrs Holt, "for me."', [('"Wait,"', "Mrs Holt"), ('"for me."', "Mrs Holt")]),
        ("Mr Lind told the press: ‘It is over.’", [("‘It is over.’", "Mr Lind")]),
        ('"It is over," according to Mr Lind.', [('"It is over,"', "Mr Lind")]),
        ('Mr Lind said, "It rained.\n\n"It stopped."', [('"It rained.', "Mr Lind"), ('"It stopped."', "Mr Lind")]),
        (
            '"Why?" asked Mrs Holt.\n\n"Rain," said Mr Lind.\n\n"Again?"',
            [('"Why?"', "Mrs Holt"), ('"Rain,"', "Mr Lind"), ('"Again?"', "Mrs Holt")],
        ),
        ('Mr Lind read "Emma" twice.', []),
        ('"Fire!"', [('"Fire!"', None)]),
    ],
)
def test_quotes_have_their_speakers_also_when_stored(fast, text, expected):
    stored = DocBin(docs=[fast(text)], store_user_data=True).to_bytes()
    (doc,) = DocBin(store_user_data=True).from_bytes(stored).get_docs(spacy.blank("en").vocab)
    assert [(quote.span.text, quote.speaker and quote.speaker.name) for quote in doc._.coref.quotes] == expected


def test_a_speaker_is_one_of_the_clusters_unless_mentioned_once(fast):
    doc = fast('"I am late," said Mrs Holt. "Run," said Mr Lind.')
    first, second = (quote.speaker for quote in doc._.coref.quotes)
    assert doc._.coref.clusters == [first]
    assert (second.main.text, second.label, len(second), second.parts) == ("Mr Lind", "person", 1, [])


def test_a_numeral_is_not_proposed_as_the_speaker():
    doc = spacy.blank("en")("Ana: So I read of World War I in Part I. Then I left.")
    assert [span.start for span in Speakers().proposed(doc)] == [0, 3, 13]

"""What the tokenizer leaves on the end of a word is read as words of its own."""

import unicodedata

import numpy as np
import pytest
import spacy
from conftest import pipeline

from spacy_ilpcoref.annotations.corpus import to_document
from spacy_ilpcoref.lang.spelling import split_trailer
from spacy_ilpcoref.text.words import read_words

ACCENTED = [
    "José met Zoë. She thanked him.",
    "“I know Nguyễn Huệ.” Chloé liked the café. It was hers.",
    "Ask É. Dupré.",
]


@pytest.mark.parametrize("text", ACCENTED)
def test_the_normal_form_changes_no_score(text):
    nlp = pipeline(scores="fast", keep_scores=True)
    composed, decomposed = (nlp(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    one, other = read_words(composed), read_words(decomposed)
    assert len(decomposed) < len(composed)
    assert (one.texts, one.sentences.tolist(), one.quotations) == (
        other.texts,
        other.sentences.tolist(),
        other.quotations,
    )
    first, second = (doc._.coref.kept_scores()[0] for doc in (composed, decomposed))
    assert one.from_tokens(first.spans).tolist() == other.from_tokens(second.spans).tolist() != []
    assert first.rank == pytest.approx(second.rank)


@pytest.mark.parametrize(
    ("token", "word"),
    [
        ("IBM.[1", "IBM"),
        ("IBM[1][22", "IBM"),
        ("Acme,[citation", "Acme"),
        ("Oslo.²", "Oslo"),
        *((f"Oslo{mark}", "Oslo") for mark in ("²", ".¹,²", "†", ".[^1", ",[1–3", ".[1,2", ".(1")),
        ("Zoe\u0308.[a", "Zoe\u0308"),
    ]
    + [(token, token) for token in ("km²", "U.S.", "[1", "[", ".", "E\u0301.", "a[i]b")],
)
def test_trailers(token, word):
    assert split_trailer(token) == (word, token.removeprefix(word))


def test_a_mention_ends_before_a_footnote():
    words = read_words(spacy.blank("en")("We like IBM.[1] It grew."))
    assert words.texts[2:7] == ["IBM", ".", "[", "1", "]"] and words.sentences[[2, 7]].tolist() == [0, 1]
    assert words.from_tokens(np.array([[0, 0], [2, 3], [2, 4]])).tolist() == [[0, 0], [2, 3], [2, 7]]


def test_a_corpus_file_keeps_the_tokens():
    doc = spacy.blank("en")("We like IBM.[1] It grew.")
    assert to_document(doc, "a").words == [token.text for token in doc]

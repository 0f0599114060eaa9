from dataclasses import replace

import pytest

from spacy_ilpcoref.annotations.coverage import Coverage
from spacy_ilpcoref.formats.marked import marked_document
from spacy_ilpcoref.formats.registry import read_corpus
from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.training.coverage import guess_coverage
from spacy_ilpcoref.training.documents import even_pieces

ENGLISH = packaged_language("en")


@pytest.mark.parametrize(
    ("text", "coverage"),
    [
        ("[a:The cook] saw [b:the pan] on [c:the stove]. [a:The cook] took [b:it].", Coverage.COMPLETE),
        ("[a:The cook] saw [b:the pan] on the stove. [a:The cook] took [b:it].", Coverage.CHAINS),
        ("[a:The cook] saw the pan on the stove. [a:The cook] took it.", Coverage.ENTITIES),
        ("The cook saw the pan. The cook and [b:the pan] fell, as [b:it] was wet.", Coverage.LINKS),
    ],
)
def test_a_guess_needs_enough_evidence(text, coverage):
    document = marked_document("text", text, "text")
    assert guess_coverage([document] * 25, ENGLISH) == coverage
    assert guess_coverage([document] * 3, ENGLISH) == Coverage.LINKS


@pytest.mark.parametrize(
    ("pattern", "types", "coverage"),
    [
        ("gum/dep/GUM_news_*", None, Coverage.COMPLETE),
        ("gum/dep/GUM_news_*", "person", Coverage.ENTITIES),
        ("gum/coref/ontogum/conll/*", None, Coverage.CHAINS),
        ("litbank/coref/tsv/*.ann", None, Coverage.ENTITIES),
    ],
)
def test_public_corpora(corpora, pattern, types, coverage):
    documents = [document for path in sorted(corpora.glob(pattern))[:6] for document in read_corpus(path)]
    kept = [replace(d, mentions=[m for m in d.mentions if types in (None, m.label)]) for d in documents]
    assert guess_coverage(kept, ENGLISH) == coverage


@pytest.mark.parametrize("stop", [".", ","])
def test_long_documents_are_cut_evenly_even_without_sentences(stop):
    document = marked_document("text", f"[a:Marta] sold [a:her] kayak{stop} " * 50, "text")
    pieces = even_pieces(document, 100)
    assert [word for piece in pieces for word in piece.words] == document.words
    assert len(pieces) == 3 and all(80 <= len(piece.words) <= 85 for piece in pieces)
    assert sum(len(piece.mentions) for piece in pieces) == 100

import os
import re
from pathlib import Path

import numpy as np
import pytest
import spacy
from hypothesis import settings
from tiny_bert import bert, distillation_config  # noqa: F401

from spacy_ilpcoref.annotations.clusters import Member, write_clusters
from spacy_ilpcoref.ml.pieces import PieceTable

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
TEXT = "Marta sold her kayak. She misses it."


@pytest.fixture(scope="session")
def nlp():
    return pipeline()


@pytest.fixture(scope="session")
def corpora():
    if "ILPCOREF_CORPORA" not in os.environ:
        pytest.skip("ILPCOREF_CORPORA is not set")
    return Path(os.environ["ILPCOREF_CORPORA"]).resolve()


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("ilp_coref", config=config)
    return nlp


def texts_of(doc):
    return [[span.text for span in cluster.mentions] for cluster in doc._.coref.clusters]


def offsets_of(doc):
    return [[(span.start, span.end, span.label_) for span in cluster.mentions] for cluster in doc._.coref.clusters]


def marked(nlp, text, labels=None):
    """A Doc with the clusters that marks such as "[a:Marta]" give."""
    plain, opened, found = "", [], {}
    for part in re.split(r"(\[[a-z]:|\])", text):
        if part == "]":
            letter, start = opened.pop()
            found.setdefault(letter, []).append((start, len(plain)))
        elif re.fullmatch(r"\[[a-z]:", part):
            opened.append((part[1], len(plain)))
        else:
            plain += part
    doc = nlp(plain)
    clusters = []
    for letter, places in sorted(found.items()):
        spans = [doc.char_span(start, end, alignment_mode="expand") for start, end in sorted(places)]
        clusters.append([Member(span.start, span.end, (labels or {}).get(letter, "")) for span in spans])
    write_clusters(doc, "coref_clusters", clusters)
    return doc


def letter_table(width):
    pieces = ["[UNK]", ".", *(prefix + letter for letter in "abcdefghijklmnopqrstuvwxyz" for prefix in ("", "##"))]
    vectors = np.random.default_rng(0).normal(size=(len(pieces), width))
    return PieceTable.build(pieces, vectors, width=width, lowercase=True)

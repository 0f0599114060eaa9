"""Every layer's backward pass against finite differences, in double precision."""

import numpy as np
import pytest
import spacy
from conftest import letter_table
from thinc.api import set_dropout_rate

from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.ml import pairs
from spacy_ilpcoref.ml.classifier import build_classifier
from spacy_ilpcoref.ml.encoder import build_encoder
from spacy_ilpcoref.ml.encoding import Encoding
from spacy_ilpcoref.ml.layers import dense
from spacy_ilpcoref.ml.lstm import Packing, bilstm
from spacy_ilpcoref.ml.spans import SpanScores, build_span_scorer
from spacy_ilpcoref.text.mentions import describe_mentions
from spacy_ilpcoref.text.words import read_words

WIDTH = 6
RANDOM = np.random.default_rng(0)


@pytest.fixture
def texts():
    nlp = spacy.blank("en")
    found = [read_words(nlp(text)) for text in ('Ann met the old cook. "I like it," she said.', "Bo saw her dog.")]
    return found


@pytest.fixture
def encoding(texts):
    count = sum(map(len, texts))
    return Encoding(RANDOM.normal(size=(count, WIDTH)), RANDOM.normal(size=(count, 4)))


@pytest.fixture
def mentions(texts):
    spans = ([(0, 1), (2, 5), (7, 8), (9, 10), (12, 13)], [(0, 1), (2, 4), (2, 3)])
    return [describe_mentions(words, np.array(s), None, packaged_language("en")) for words, s in zip(texts, spans)]


def check(model, inputs, arrays=(), output=lambda y: y, gradient=lambda d: d):
    """`arrays` are the parts of `inputs` whose gradients the backward pass returns, joined."""
    model.initialize()
    set_dropout_rate(model, 0.3)
    parameters = [(node, name) for node in model.walk() for name in node.param_names]
    for node, name in parameters:
        node.set_param(name, RANDOM.normal(scale=0.4, size=node.get_param(name).shape))

    def run():
        np.random.seed(0)  # the same dropout each time
        result, backprop = model(inputs, is_train=True)
        return output(result), backprop

    result, backprop = run()
    weights = RANDOM.normal(size=result.shape)
    d_inputs = backprop(gradient(weights.copy()))
    checks = [(node.get_param(name), node.get_grad(name)) for node, name in parameters]
    if arrays:
        checks += zip(arrays, np.split(d_inputs, np.cumsum([len(array) for array in arrays])))
    for values, expected in checks:
        direction = RANDOM.normal(size=values.shape)
        losses = []
        for step in (1e-7, -2e-7):
            values += step * direction
            losses.append((run()[0] * weights).sum())
        values += 1e-7 * direction
        assert np.abs(expected).max() > 0
        assert (losses[0] - losses[1]) / 2e-7 == pytest.approx((expected * direction).sum(), rel=1e-4, abs=1e-5)


def test_dense():
    inputs = RANDOM.normal(size=(5, 3))
    check(dense(3, 4), inputs, [inputs])


@pytest.mark.parametrize("lengths", [[1], [3, 5, 1, 5]])
def test_bilstm(lengths):
    inputs = RANDOM.normal(size=(sum(lengths) + 2, WIDTH))
    check(bilstm(WIDTH), (inputs, Packing(np.array([*lengths, 2]))), [inputs])


def test_encoder(texts):
    model = build_encoder(WIDTH, 2, 5)
    model.attrs["table"] = letter_table(5)
    check(model, (texts, [0, 1]), output=lambda encoding: encoding.vectors)


def test_span_scorer(encoding, texts):
    model = build_span_scorer(WIDTH, 5, 4)
    check(model, (texts, encoding), [encoding.vectors], np.column_stack, lambda d: SpanScores(d[:, :-1], d[:, -1]))


def test_classifier(encoding, mentions):
    model = build_classifier(WIDTH, 5)
    model.set_dim("nO", 3)
    check(model, (mentions, encoding), [encoding.vectors])


def test_pair_scorer(encoding, mentions, monkeypatch):
    monkeypatch.setattr(pairs, "_BLOCK_PAIRS", 4)
    first, second = (np.array(pairs.candidate_pairs(found, None)) for found in mentions)
    inputs = pairs.Pairs(mentions, *np.hstack([first, second + len(mentions[0])]))
    check(pairs.build_pair_scorer(WIDTH, 7, 5), (inputs, encoding), [encoding.vectors])

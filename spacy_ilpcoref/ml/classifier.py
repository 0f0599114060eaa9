"""A hidden layer over each mention, and the neural classifier of anaphoricity and entity type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from thinc.api import Model

from ..scores import Array
from ..text.mentions import Mentions
from .features import MENTION_ROWS, Table, mention_table
from .layers import OPS, Backprop, dense, dropout_mask, embedding, initialize_layers, join, masked, scatter_into


def mention_layer(width: int, hidden_width: int) -> Model:
    """From (word vectors, Table) to relu(W [first word; last word; head] + features)."""
    layers = [dense(3 * width, hidden_width, scale=1.5), embedding(MENTION_ROWS, hidden_width)]
    attrs = {"dropout_rate": 0.0}
    return Model("ilpcoref_mention", _mention, init=initialize_layers, layers=layers, attrs=attrs, ops=OPS)


def _mention(model: Model, inputs: tuple[Array, Table], is_train: bool) -> tuple[Array, Backprop]:
    vectors, table = inputs
    words = np.stack([table.start, table.end - 1, table.head], axis=1).ravel()
    hidden, backprop_dense = model.layers[0](vectors[words].reshape(len(table.start), -1), is_train)
    hidden, backprop_embed = model.layers[1]((hidden, table.rows.T), is_train)
    np.maximum(hidden, 0, out=hidden)
    mask = dropout_mask(model, hidden, is_train, 0.7)

    def backprop(d_hidden: Array) -> Array:
        d_words = backprop_dense(backprop_embed(masked(d_hidden, mask) * (hidden > 0)))
        d_vectors = np.zeros_like(vectors)
        scatter_into(d_vectors, words, d_words.reshape(len(words), -1))
        return d_vectors

    return masked(hidden, mask), backprop


def build_classifier(width: int, hidden_width: int) -> Model:
    """From a list of Mentions to (mentions, classes) logits."""
    return Model(
        "ilpcoref_classifier",
        _classify,
        init=_init,
        layers=[mention_layer(width, hidden_width), dense(hidden_width, None, scale=0.3)],
        dims={"nO": None},
        attrs={"input_width": width},
        ops=OPS,
    )


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[1].set_dim("nO", model.get_dim("nO"), force=True)
    initialize_layers(model)


def _classify(model: Model, texts: Sequence[Mentions], is_train: bool) -> tuple[Array, Backprop]:
    vectors = join([mentions.words.shared["encoding"].vectors for mentions in texts])
    hidden, backprop_hidden = model.layers[0]((vectors, mention_table(texts)), is_train)
    logits, backprop_logits = model.layers[1](hidden, is_train)
    return logits, lambda d_logits: backprop_hidden(backprop_logits(d_logits))

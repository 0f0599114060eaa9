"""A hidden layer over each mention, and the neural classifier of anaphoricity and entity type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from thinc.api import Model

from ..scores import Array
from ..text.mentions import Mentions
from .encoding import Encoding
from .features import MENTION_ROWS, Table, mention_table
from .layers import (
    OPS,
    Backprop,
    dense,
    dropout_mask,
    embedding,
    initialize_layers,
    masked,
    named_layers,
    scatter_into,
    set_weights,
    weights,
)


def mention_layer(width: int, hidden_width: int) -> Model:
    """From (word vectors, Table) to relu(W [first word; last word; head] + features)."""
    layers = named_layers(
        words=dense(3 * width, hidden_width, scale=1.5), features=embedding(MENTION_ROWS, hidden_width)
    )
    attrs = {"dropout_rate": 0.0}
    return Model("ilpcoref_mention", _mention, init=initialize_layers, attrs=attrs, ops=OPS, **layers)


def _mention(model: Model, inputs: tuple[Array, Table], is_train: bool) -> tuple[Array, Backprop]:
    vectors, table = inputs
    words = np.stack([table.start, table.end - 1, table.head], axis=1).ravel()
    hidden, backprop_dense = model.get_ref("words")(vectors[words].reshape(len(table.start), -1), is_train)
    hidden, backprop_embed = model.get_ref("features")((hidden, table.rows.T), is_train)
    np.maximum(hidden, 0, out=hidden)
    mask = dropout_mask(model, hidden, is_train, 0.7)

    def backprop(d_hidden: Array) -> Array:
        d_words = backprop_dense(backprop_embed(masked(d_hidden, mask) * (hidden > 0)))
        d_vectors = np.zeros_like(vectors)
        scatter_into(d_vectors, words, d_words.reshape(len(words), -1))
        return d_vectors

    return masked(hidden, mask), backprop


def build_classifier(width: int, hidden_width: int) -> Model:
    """From (list of Mentions, Encoding) to (mentions, classes) logits."""
    return Model(
        "ilpcoref_classifier",
        _classify,
        init=_init,
        **named_layers(mention=mention_layer(width, hidden_width), output=dense(hidden_width, None, scale=0.3)),
        dims={"nO": None},
        attrs={"input_width": width},
        ops=OPS,
    )


def add_classes(model: Model, count: int) -> None:
    """Give a classifier more outputs, which start as unlikely. The layer is a new one, as optimizers know the old."""
    old = model.get_ref("output")
    matrix, bias = weights(old, "W", "b")
    new = dense(len(matrix), len(bias) + count, scale=old.attrs["scale"])
    set_weights(new, W=np.pad(matrix, ((0, 0), (0, count))), b=np.append(bias, [bias.min()] * count))
    model.replace_node(old, new)
    model.set_dim("nO", len(bias) + count, force=True)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    old = model.get_ref("output")  # it may have weights for another number of classes, if the model was trained before
    model.replace_node(old, dense(old.get_dim("nI"), model.get_dim("nO"), scale=old.attrs["scale"]))
    initialize_layers(model)


def _classify(model: Model, inputs: tuple[Sequence[Mentions], Encoding], is_train: bool) -> tuple[Array, Backprop]:
    texts, encoding = inputs
    hidden, backprop_hidden = model.get_ref("mention")((encoding.vectors, mention_table(texts)), is_train)
    logits, backprop_logits = model.get_ref("output")(hidden, is_train)
    return logits, lambda d_logits: backprop_hidden(backprop_logits(d_logits))

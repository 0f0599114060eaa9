"""The recurrent encoder: word pieces and shapes under residual BiLSTM layers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np
from thinc.api import Model

from ..errors import SettingError
from ..scores import Array
from ..text.words import Words
from .encoding import EncoderInput, Encoding, lexical_vectors
from .layers import OPS, Backprop, dense, dropout_mask, embedding, join, masked, named_layers, scatter
from .lstm import Packing, bilstm
from .pieces import PieceTable

MAX_SCHEMES = 8
SUFFIXES, SHAPES, _PLACES = 1024, 128, 8
SPELLING_ROWS, PLACE_ROWS = SUFFIXES + SHAPES, _PLACES + MAX_SCHEMES
CHUNK = 128  # the most words that the LSTM reads in a row
_GROUP = 2048  # the most words in one pass when predicting, which bounds memory and suits the cache


def build_encoder(width: int, depth: int, table_width: int, context: Model | None = None) -> Model:
    """From an EncoderInput to an Encoding.

    `context` is an optional layer from a list of Words to (n, width), whose output is added to the LSTMs' input.
    """
    if width % 2 or min(width, depth, table_width) < 1:
        raise SettingError(f"The encoder needs an even width and positive sizes, not {width, depth, table_width}.")
    named = {
        "project": dense(table_width, width, scale=0.7),
        "spelling": embedding(SPELLING_ROWS, width),
        "place": embedding(PLACE_ROWS, width),
        **{f"lstm_{number}": bilstm(width) for number in range(depth)},
        **({} if context is None else {"context": context}),
    }
    model: Model = Model(
        "ilpcoref_encoder",
        _forward,
        init=_init,
        **named_layers(**named),
        dims={"nO": width, "nI": table_width},
        attrs={"dropout_rate": 0.0, "depth": depth, "table": None},
        ops=OPS,
    )
    return model


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    if model.attrs["table"] is None or model.attrs["table"].stored["rows"].shape[1] != model.get_dim("nI"):
        raise SettingError(
            f"The encoder needs a word-piece table of the width {model.get_dim('nI')}. Set 'table' under "
            "[initialize.components.ilp_coref_encoder] as in configs/bundled.cfg, with the model's table_width."
        )
    for layer in model.layers:
        layer.initialize()


@lru_cache(maxsize=20_000)
def spelling(word: str) -> tuple[int, int]:
    """The rows of a word's last three letters and of its shape."""
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word)
    shape = re.sub(r"(.)\1{2,}", r"\1\1", shape)[:6]
    suffix = word[-3:].lower().encode(errors="replace")
    return crc32(suffix) % SUFFIXES, SUFFIXES + crc32(shape.encode(errors="replace")) % SHAPES


def chunk_lengths(sentences: Array, most: int) -> list[int]:
    """Cut a text into even chunks of at most `most` words, between sentences where possible."""
    total = len(sentences)
    if total <= most:
        return [total] if total else []
    starts = np.flatnonzero(np.diff(sentences)) + 1
    cuts = [0]
    while total - cuts[-1] > most:
        left = total - cuts[-1]
        aim = cuts[-1] + left // -(-left // int(most * 0.9))
        near = starts[starts.searchsorted(cuts[-1] + most // 4) : starts.searchsorted(cuts[-1] + most, "right")]
        cuts.append(int(near[np.abs(near - aim).argmin()]) if len(near) else aim)
    return [end - start for start, end in pairwise([*cuts, total])]


def _forward(model: Model, inputs: EncoderInput, is_train: bool) -> tuple[Encoding, Backprop]:
    texts, schemes = inputs
    project, spell, place = map(model.get_ref, ("project", "spelling", "place"))
    recurrent = [model.get_ref(f"lstm_{number}") for number in range(model.attrs["depth"])]
    context = [model.get_ref("context")] if model.has_ref("context") else []
    table: PieceTable = model.attrs["table"]
    numbers: dict[str, int] = {}
    rows = np.array([numbers.setdefault(text, len(numbers)) for words in texts for text in words.texts])
    static = table.vectors(list(numbers)).astype(project.get_param("W").dtype, copy=False)
    projected, backprop_project = project(masked(static, dropout_mask(model, static, is_train, 0.5)), is_train)
    # Some words lose their vector in training, so that the context and the spelling learn to stand in for it.
    known = dropout_mask(model, projected[:, :1], is_train, 0.15)
    spelt, backprop_spell = spell((masked(projected, known), np.array([spelling(t) for t in numbers]).T), is_train)
    vectors, backprop_place = place((spelt[rows], places(texts, schemes)), is_train)
    backprop_context = []
    for layer in context:
        added, backprop = layer(texts, is_train)
        vectors += added
        backprop_context.append(backprop)

    lengths = np.array([length for words in texts for length in chunk_lengths(words.sentences, CHUNK)])
    ends = np.cumsum(lengths)
    passes = []
    for group in np.array_split(np.arange(len(lengths)), 1 if is_train else -(-len(rows) // _GROUP)):
        packing, part = Packing(lengths[group]), vectors[ends[group[0]] - lengths[group[0]] : ends[group[-1]]]
        for layer in recurrent:
            mask = dropout_mask(model, part, is_train)
            added, backprop = layer((masked(part, mask), packing), is_train)
            if layer is recurrent[0]:  # the bounded output of an LSTM would drown in the raw input
                part *= 0.3
            part += added
            if is_train:
                passes.append((backprop, mask))
    output_mask = dropout_mask(model, vectors, is_train, 0.7)

    def backprop_encoder(d_vectors: Array) -> None:
        d_vectors = masked(d_vectors, output_mask)
        for depth, (backprop, mask) in reversed(list(enumerate(passes))):
            d_vectors = masked(backprop(d_vectors), mask) + d_vectors * (1.0 if depth else 0.3)
        for backprop in backprop_context:
            backprop(d_vectors)
        backprop_project(masked(backprop_spell(scatter(len(numbers), rows, backprop_place(d_vectors))), known))

    return Encoding(masked(vectors, output_mask), lexical_vectors(static)[rows]), backprop_encoder


def places(texts: Sequence[Words], schemes: Sequence[int]) -> Array:
    """Two rows a word: whether it starts or ends a sentence and is quoted, and the annotation scheme."""
    sentences, quoted = join([words.sentences for words in texts]), join([words.quoted for words in texts])
    lengths = [len(words) for words in texts]
    owner = np.repeat(np.arange(len(texts)), lengths)
    boundary = np.concatenate([[True], (sentences[1:] != sentences[:-1]) | (owner[1:] != owner[:-1]), [True]])
    return np.stack([4 * boundary[:-1] + 2 * boundary[1:] + quoted, _PLACES + np.repeat(schemes, lengths)])

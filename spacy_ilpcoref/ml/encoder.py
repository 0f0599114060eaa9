"""The encoder that the neural scorers share: word pieces and shapes under residual BiLSTM layers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from thinc.api import Model

from ..errors import SettingError
from ..scores import Array
from ..text.words import Words
from .layers import OPS, Backprop, dense, dropout_mask, embedding, join, masked, scatter
from .lstm import Packing, bilstm
from .pieces import PieceTable

LEXICAL_WIDTH = 128
MAX_SCHEMES = 8
SUFFIXES, SHAPES, _PLACES = 1024, 128, 8
SPELLING_ROWS, PLACE_ROWS = SUFFIXES + SHAPES, _PLACES + MAX_SCHEMES
CHUNK = 128  # the most words that the LSTM reads in a row
_GROUP = 2048  # the most words in one pass when predicting, which bounds memory and suits the cache


class Encoding(NamedTuple):
    vectors: Array  # (n, width) words in their context
    lexical: Array  # (n, at most LEXICAL_WIDTH) words out of context, of unit length and never trained


def build_encoder(width: int, depth: int, table_width: int, context: Model | None = None) -> Model:
    """From (list of Words, each one's scheme number) to one Encoding of all their words.

    `context` is an optional pretrained layer from a list of Words to (n, width), whose output joins the input.
    """
    if width % 2 or min(width, depth, table_width) < 1:
        raise SettingError(f"The encoder needs an even width and positive sizes, not {width, depth, table_width}.")
    layers = [
        dense(table_width, width, scale=0.7),
        embedding(SPELLING_ROWS, width),
        embedding(PLACE_ROWS, width),
        *(bilstm(width) for _ in range(depth)),
    ]
    model: Model = Model(
        "ilpcoref_encoder",
        _forward,
        init=_init,
        layers=layers if context is None else [*layers, context],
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


def _forward(model: Model, inputs: tuple[Sequence[Words], Sequence[int]], is_train: bool) -> tuple[Encoding, Backprop]:
    texts, schemes = inputs
    project, spell, place, *rest = model.layers
    recurrent, context = rest[: model.attrs["depth"]], rest[model.attrs["depth"] :]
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

    lexical = static[:, :LEXICAL_WIDTH]
    lexical = lexical / (np.linalg.norm(lexical, axis=1, keepdims=True) + 1e-6)
    return Encoding(masked(vectors, output_mask), lexical[rows]), backprop_encoder


def places(texts: Sequence[Words], schemes: Sequence[int]) -> Array:
    """Two rows a word: whether it starts or ends a sentence and is quoted, and the annotation scheme."""
    sentences, quoted = join([words.sentences for words in texts]), join([words.quoted for words in texts])
    lengths = [len(words) for words in texts]
    owner = np.repeat(np.arange(len(texts)), lengths)
    boundary = np.concatenate([[True], (sentences[1:] != sentences[:-1]) | (owner[1:] != owner[:-1]), [True]])
    return np.stack([4 * boundary[:-1] + 2 * boundary[1:] + quoted, _PLACES + np.repeat(schemes, lengths)])

"""Which pairs of mentions are scored, and the neural scorer of pairs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from thinc.api import Model

from ..scores import Array
from ..text.mentions import Kind, Mentions
from .classifier import mention_layer
from .encoding import Encoding
from .features import PAIR_ROWS, Table, mention_table, pair_rows
from .layers import OPS, Backprop, dense, embedding, initialize_layers, named_layers, scatter_into

_FAR = 3  # beyond the window: how many of the latest mentions with the same string, and with the same head
_PRODUCTS, _PRODUCT_WIDTH = 8, 32
_BLOCK_PAIRS, _BLOCK_ANAPHORS = 3000, 96  # a block's hidden layer stays in the cache


class Pairs(NamedTuple):
    """The pairs of a batch, sorted by anaphor. Mention numbers run through all its texts."""

    texts: Sequence[Mentions]
    antecedent: Array
    anaphor: Array


def candidate_pairs(mentions: Mentions, window: int | None) -> tuple[Array, Array]:
    """Each mention with the `window` before it, and a noun phrase also with a few like it from further back."""
    count = len(mentions)
    reach = count if window is None else window
    index = np.arange(count, dtype=np.int32)
    near = np.minimum(index, reach)
    far: list[list[int]] = []
    earlier: dict[object, list[int]] = {}
    if count > reach + 1:
        keys = [(string, mentions.words.lowers[head]) for string, head in zip(mentions.strings, mentions.heads)]
        nominal = (mentions.kinds <= Kind.NAME).tolist()
        for j in range(reach + 1, count):
            if nominal[left := j - reach - 1]:
                for key in keys[left]:
                    earlier.setdefault(key, []).append(left)
            far.append(sorted({i for key in keys[j] for i in earlier.get(key, ())[-_FAR:]}) if nominal[j] else [])
    sizes = near + np.array([0] * (count - len(far)) + [len(found) for found in far], dtype=np.int32)
    anaphor = np.repeat(index, sizes)
    antecedent = np.arange(len(anaphor), dtype=np.int32) - np.repeat(np.cumsum(sizes, dtype=np.int32) - index, sizes)
    if far:
        antecedent[anaphor - antecedent > reach] = [i for found in far for i in found]
    return antecedent, anaphor


def build_pair_scorer(width: int, mention_width: int, hidden_width: int) -> Model:
    """From (Pairs, Encoding) to (pairs, 2): the logits `rank` and `pair`.

    The hidden layer sums a term of each mention, bilinear products of the two, the cosines of their heads and of
    their words out of context, and embedded features.
    """
    side = hidden_width + _PRODUCTS * _PRODUCT_WIDTH
    layers = named_layers(
        mention=mention_layer(width, mention_width),
        antecedent=dense(mention_width, side),
        anaphor=dense(mention_width, side),
        similarity=dense(_PRODUCTS + 2, hidden_width, scale=0.7),
        features=embedding(PAIR_ROWS, hidden_width),
        output=dense(hidden_width, 2, scale=0.5),
    )
    return Model(
        "ilpcoref_pairs",
        _forward,
        init=initialize_layers,
        **layers,
        dims={"nH": hidden_width},
        attrs={"input_width": width},
        ops=OPS,
    )


def _lexical(lexical: Array, table: Table) -> Array:
    """(2, mentions, width): unit vectors of each mention's head, and of its first and last words with the head."""
    heads = lexical[table.head]
    ends = heads + lexical[np.minimum(table.start + 1, table.head)] + lexical[table.end - 1] + lexical[table.start]
    return np.stack([heads, ends / (np.linalg.norm(ends, axis=1, keepdims=True) + 1e-6)])


def _blocks(anaphor: Array) -> list[slice]:
    cuts = [0]
    while cuts[-1] < len(anaphor):
        by_anaphors = int(anaphor.searchsorted(anaphor.dtype.type(anaphor[cuts[-1]] + _BLOCK_ANAPHORS)))
        cuts.append(min(cuts[-1] + _BLOCK_PAIRS, by_anaphors))
    return [slice(start, end) for start, end in pairwise(cuts)]


def _forward(model: Model, inputs: tuple[Pairs, Encoding], is_train: bool) -> tuple[Array, Backprop]:
    pairs, encoding = inputs
    table = mention_table(pairs.texts)
    mentions, backprop_mentions = model.get_ref("mention")((encoding.vectors, table), is_train)
    earlier, backprop_earlier = model.get_ref("antecedent")(mentions, is_train)
    later, backprop_later = model.get_ref("anaphor")(mentions, is_train)
    lexical = _lexical(encoding.lexical, table)
    scores = np.empty((len(pairs.anaphor), 2), dtype=mentions.dtype)
    passes = []
    for block in _blocks(pairs.anaphor):
        i, j = pairs.antecedent[block], pairs.anaphor[block]
        scores[block], backprop = _score_block(model, earlier, later, lexical, pair_rows(table, i, j), i, j, is_train)
        if is_train:
            passes.append((block, backprop))

    def backprop_pairs(d_scores: Array) -> Array:
        d_earlier, d_later = np.zeros_like(earlier), np.zeros_like(later)
        for block, backprop in passes:
            backprop(d_scores[block], d_earlier, d_later)
        return backprop_mentions(backprop_earlier(d_earlier) + backprop_later(d_later))

    return scores, backprop_pairs


def _score_block(
    model: Model, earlier: Array, later: Array, lexical: Array, rows: Array, i: Array, j: Array, is_train: bool
) -> tuple[Array, Backprop]:
    width = model.get_dim("nH")
    (antecedents, column), (anaphors, line) = _distinct(i), _distinct(j)
    cell = line * len(antecedents) + column

    def split(side: Array) -> tuple[Array, Array]:
        factors = side[:, width:].reshape(-1, _PRODUCTS, _PRODUCT_WIDTH).transpose(1, 0, 2)
        return np.ascontiguousarray(side[:, :width]), factors * _PRODUCT_WIDTH**-0.25

    (term_i, factors_i), (term_j, factors_j) = split(earlier[antecedents]), split(later[anaphors])
    products = factors_j @ factors_i.transpose(0, 2, 1)  # (_PRODUCTS, anaphors, antecedents)
    cosines = 3 * lexical[:, anaphors] @ lexical[:, antecedents].transpose(0, 2, 1)
    similarity = np.concatenate([products, cosines]).reshape(_PRODUCTS + 2, -1).take(cell, axis=1).T
    hidden, backprop_similarity = model.get_ref("similarity")(similarity, is_train)
    hidden += term_i.take(column, axis=0)
    hidden += term_j.take(line, axis=0)
    hidden, backprop_embed = model.get_ref("features")((hidden, rows), is_train)
    np.maximum(hidden, 0, out=hidden)
    scores, backprop_out = model.get_ref("output")(hidden, is_train)

    def backprop(d_scores: Array, d_earlier: Array, d_later: Array) -> None:
        d_hidden = backprop_out(d_scores)
        d_hidden *= hidden > 0
        d_products = np.zeros_like(products)
        d_products.reshape(_PRODUCTS, -1)[:, cell] = backprop_similarity(backprop_embed(d_hidden))[:, :_PRODUCTS].T
        d_products *= _PRODUCT_WIDTH**-0.25
        for d_side, members, place, d_factors in (
            (d_earlier, antecedents, column, d_products.transpose(0, 2, 1) @ factors_j),
            (d_later, anaphors, line, d_products @ factors_i),
        ):
            d_term = np.zeros((len(members), width), dtype=d_hidden.dtype)
            scatter_into(d_term, place, d_hidden)
            d_side[members] += np.hstack([d_term, d_factors.transpose(1, 0, 2).reshape(len(members), -1)])

    return scores - 3.0, backprop  # most pairs are wrong, and training starts there


def _distinct(values: Array) -> tuple[Array, Array]:
    """As `np.unique` with its inverse, without the sort."""
    shifted = values - values.min()
    present = np.bincount(shifted) > 0
    return np.flatnonzero(present) + values.min(), (np.cumsum(present, dtype=np.int32) - 1).take(shifted)

"""Words as the windows of word pieces that a transformer reads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..scores import Array
from ..text.words import Words
from .encoder import PLACE_ROWS, SHAPES, SUFFIXES, chunk_lengths, places, spelling

GELU_SLOPE = 1.702  # x · sigmoid(1.702 x) is close to BERT's activation, and the weights are trained with it
HINT_ROWS = SHAPES + PLACE_ROWS + 1


class PieceInput(NamedTuple):
    """The windows of a batch, one after another and with no padding."""

    ids: Array  # (pieces,)
    positions: Array  # (pieces,) the place of each in its window
    hints: Array  # (3, pieces) rows for its word's shape, its place in sentence and quotation, and the scheme
    words: Array  # (pieces,) its word in the batch, or -1 for the marks at both ends of a window
    lengths: Array  # (windows,)


def piece_input(
    texts: Sequence[Words],
    schemes: Sequence[int],
    *,
    split: Callable[[str], list[int]],
    ends: tuple[int, int],
    window: int,
) -> PieceInput:
    """Cut each text, between sentences where possible, into windows of at most `window` pieces that do not overlap.

    The pieces are lowercase, so a word's shape is what tells the model of its capitals.
    """
    splits = [split(text) for words in texts for text in words.texts]
    counts = np.array([len(pieces) for pieces in splits])
    by_text = np.split(counts, np.cumsum([len(words) for words in texts])[:-1])
    lengths = 2 + np.array(
        [
            n
            for words, sizes in zip(texts, by_text)
            for n in chunk_lengths(np.repeat(words.sentences, sizes), window - 2)
        ]
    )
    starts = np.cumsum(lengths) - lengths
    positions = np.arange(lengths.sum()) - np.repeat(starts, lengths)
    ids, owners = np.full((2, len(positions)), -1)
    ids[starts], ids[starts + lengths - 1] = ends
    inside = ids < 0
    ids[inside] = [piece for pieces in splits for piece in pieces]
    owners[inside] = np.repeat(np.arange(len(counts)), counts)
    shapes = [spelling(text)[1] - SUFFIXES for words in texts for text in words.texts]
    hints = np.vstack([shapes, SHAPES + places(texts, schemes)])
    return PieceInput(ids, positions, np.where(inside, hints[:, owners], HINT_ROWS - 1), owners, lengths)

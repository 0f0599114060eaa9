"""The interface between an encoder and the scorers.

An encoder is a thinc model from an `EncoderInput` to one `Encoding` of all its words, whose backward pass takes the
gradient of `vectors`. It is registered as an architecture, and `ilp_coref_encoder` reads these optional parts of it:

- `attrs["table"]` gets the `PieceTable` of [initialize] before the model is initialized, and is saved with it.
- `attrs["batch_words"]` is how many words it wants in one call when predicting, if there are as many.
- `attrs["frozen"]` is true if training changes none of its weights, so that each text needs encoding only once.
- A node with a method `step(optimizer)` updates weights that thinc does not hold.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..scores import Array
from ..text.words import Words
from .layers import join

LEXICAL_WIDTH = 128


class EncoderInput(NamedTuple):
    """A batch of texts, of which some may be empty, but not all."""

    texts: Sequence[Words]
    schemes: Sequence[int]  # the number of each text's annotation scheme


class Encoding(NamedTuple):
    """The n words of one text, or of a batch of texts one after another."""

    vectors: Array  # (n, width) words in their context
    lexical: Array  # (n, at most LEXICAL_WIDTH) words out of context, of unit length and never trained


def join_encodings(encodings: Sequence[Encoding]) -> Encoding:
    """The encoding of a batch, from those of its texts."""
    return Encoding(join([part.vectors for part in encodings]), join([part.lexical for part in encodings]))


def lexical_vectors(static: Array) -> Array:
    """`Encoding.lexical`, from vectors that know no context."""
    lexical = static[:, :LEXICAL_WIDTH]
    return lexical / (np.linalg.norm(lexical, axis=1, keepdims=True) + 1e-6)

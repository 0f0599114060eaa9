"""The forward pass of BERT's layers in numpy, from 8-bit weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ..scores import Array
from .windows import GELU_SLOPE

EPSILON = 1e-12
MATRICES = ("attend", "mix", "expand", "contract")
NORMS = ("first_norm", "second_norm")

# One layer as it is saved. Each of MATRICES has (outputs, inputs) 8-bit "NAME.rows", (outputs, 1) "NAME.scales" and
# "NAME.bias". Each of NORMS has "NAME.weight" and "NAME.bias". "attend" stacks queries, keys and values.
StoredLayer = Mapping[str, Array]


class _Layer(NamedTuple):
    """Matrices whose last column is the bias, with every constant factor of the layer multiplied in."""

    attend: Array
    mix: Array
    expand: Array
    contract: Array
    first_norm: tuple[Array, Array]
    second_norm: tuple[Array, Array]


def _unpack(stored: StoredLayer, heads: int) -> _Layer:
    attend, mix, expand, contract = (
        np.hstack([stored[f"{name}.rows"] * stored[f"{name}.scales"], stored[f"{name}.bias"][:, None]])
        for name in MATRICES
    )
    width = len(mix)
    attend[:width] *= (width // heads) ** -0.5
    # x · sigmoid(s x) is z (1 + tanh z) / s for z = s x / 2.
    expand *= GELU_SLOPE / 2
    contract[:, :-1] /= GELU_SLOPE
    first, second = ((stored[f"{name}.weight"][:, None], stored[f"{name}.bias"][:, None]) for name in NORMS)
    return _Layer(attend, mix, expand, contract, first, second)


def normalize(states: Array, gain: Array, bias: Array) -> None:
    """Layer normalization of each column, in place."""
    states -= states.mean(axis=0)
    states *= (np.einsum("ij,ij->j", states, states) / len(states) + EPSILON) ** -0.5
    states *= gain
    states += bias


def _attend(query: Array, key: Array, value: Array, out: Array) -> None:
    """softmax(Q K) V within one window. Each array is (heads, head width, pieces)."""
    # Centred keys leave the softmax as it is and give each query a score of 0 or more, so its sum cannot vanish.
    key = key - key.mean(axis=2, keepdims=True)
    value = np.concatenate([value, np.ones_like(value[:, :1])], axis=1)  # the last row sums the weights
    step = max(1, 100_000 // query.shape[2] ** 2)  # so many heads' scores stay in the cache
    for first in range(0, len(query), step):
        heads = slice(first, first + step)
        scores = key[heads].transpose(0, 2, 1) @ query[heads]
        if scores.max() > 60:  # exp overflows at 88
            scores -= scores.max(axis=1, keepdims=True)
            np.maximum(scores, -60, out=scores)  # subnormal numbers would slow the product
        seen = value[heads] @ np.exp(scores, out=scores)
        np.divide(seen[:, :-1], seen[:, -1:], out=out[heads])


class NumpyLayers:
    """Runs the layers over windows that lie end to end, so that nothing is padding."""

    def __init__(self, layers: Sequence[StoredLayer], heads: int) -> None:
        self.layers, self.heads = [_unpack(layer, heads) for layer in layers], heads

    def __call__(self, embedded: Array, lengths: Sequence[int]) -> Array:
        """From (pieces, width) to (pieces, width), for windows of the given lengths."""
        count, width = embedded.shape
        # A piece is a column, and a last row of ones meets the biases.
        padded, seen = np.ones((2, width + 1, count), dtype=np.float32)
        hidden = np.ones((len(self.layers[0].expand) + 1, count), dtype=np.float32)
        states, seen_by_head = padded[:-1], seen[:-1].reshape(self.heads, -1, count)
        states[:] = embedded.T
        for layer in self.layers:
            projected = (layer.attend @ padded).reshape(3, self.heads, -1, count)
            for start, end in pairwise([0, *accumulate(lengths)]):
                query, key, value = projected[..., start:end]
                _attend(query, key, value, seen_by_head[..., start:end])
            states += layer.mix @ seen
            normalize(states, *layer.first_norm)
            np.matmul(layer.expand, padded, out=hidden[:-1])
            for block in np.array_split(hidden[:-1], 1 + hidden.size // 60_000):
                gate = np.tanh(block)
                gate += 1
                block *= gate
            states += layer.contract @ hidden
            normalize(states, *layer.second_norm)
        return states.T

"""A bidirectional LSTM over packed sequences. Thinc's own fails a gradient check on the CPU."""

from __future__ import annotations

from typing import Any

import numpy as np
from thinc.api import Model

from ..scores import Array
from .layers import OPS, Backprop, add_gradients, normal, set_weights, weights


class Packing:
    """An order of rows in which each time step of all sequences is one slice."""

    def __init__(self, lengths: Array) -> None:
        longest_first = np.argsort(-lengths, kind="stable")
        starts, lengths = (np.cumsum(lengths) - lengths)[longest_first], lengths[longest_first]
        step, sequence = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        self.rows = np.stack([starts[sequence] + step, starts[sequence] + lengths[sequence] - 1 - step])  # (2, n)
        self.places = np.argsort(self.rows, axis=1)  # the inverse of each direction's order
        sizes = np.bincount(step)
        ends = np.cumsum(sizes)
        self.steps = list(zip((ends - sizes).tolist(), ends.tolist()))
        self.first = len(lengths)  # the number of rows with no step before them
        self.previous = np.arange(self.first, len(step)) - sizes[step[self.first :] - 1]


def bilstm(width: int) -> Model:
    """From (X of the shape (n, width), Packing) to (n, width), half of it from each direction.

    Gates are in the order input, forget, output, candidate. A gate is (1 + tanh z) / 2, so one tanh serves all four.
    """
    params = dict.fromkeys(("W", "U", "b"))
    return Model("bilstm", _forward, init=_init, dims={"nO": width}, params=params, ops=OPS)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    width = model.get_dim("nO")
    half = width // 2
    bias = np.zeros((2, 1, 4 * half))
    bias[:, :, half : 2 * half] = 0.3
    set_weights(
        model,
        W=normal(2, width, 4 * half, scale=0.6 / np.sqrt(width)),
        U=normal(2, half, 4 * half, scale=0.4 / np.sqrt(half)),
        b=bias,
    )


def _forward(model: Model, inputs: tuple[Array, Packing], is_train: bool) -> tuple[Array, Backprop]:
    vectors, packing = inputs
    W, U, bias = weights(model, "W", "U", "b")
    half = U.shape[1]
    packed = vectors[packing.rows]  # (2, n, width)
    gates = packed @ W  # (2, n, 4 * half)
    gates += bias
    cells, hidden = np.empty((2, *gates.shape[:2], half), dtype=gates.dtype)
    enter, keep, show, candidate = np.split(gates, 4, axis=2)
    # Whole rows are far faster to change than slices of them, so the candidate is scaled by 1 and shifted by 0.
    scale = np.repeat(np.array([0.5, 0.5, 0.5, 1.0], dtype=gates.dtype), half)
    shift = 1 - scale
    last = 0
    for start, end in packing.steps:
        now, cell, before = gates[:, start:end], cells[:, start:end], slice(last, last + end - start)
        if start:
            now += hidden[:, before] @ U
        np.tanh(now, out=now)
        now *= scale
        now += shift
        np.multiply(enter[:, start:end], candidate[:, start:end], out=cell)
        if start:
            cell += keep[:, start:end] * cells[:, before]
        np.multiply(show[:, start:end], np.tanh(cell), out=hidden[:, start:end])
        last = start

    def backprop(d_outputs: Array) -> Array:
        d_hidden = np.stack([d_outputs[packing.rows[0], :half], d_outputs[packing.rows[1], half:]])
        squashed = np.tanh(cells)
        through = show * (1 - squashed * squashed)
        # First each gate's derivative by the cell (or, for the output gate, by the hidden state), for all steps.
        d_gates = np.empty_like(gates)
        by_gate = d_gates.reshape(2, -1, 4, half)
        by_gate[:, :, 0] = 2 * enter * (1 - enter) * candidate
        by_gate[:, :, 1] = 2 * keep * (1 - keep)
        by_gate[:, : packing.first, 1] = 0
        by_gate[:, packing.first :, 1] *= cells[:, packing.previous]
        by_gate[:, :, 2] = 2 * show * (1 - show) * squashed
        by_gate[:, :, 3] = enter * (1 - candidate * candidate)
        d_cell = np.zeros((2, packing.first, half), dtype=gates.dtype)
        back = np.ascontiguousarray(U.transpose(0, 2, 1))
        for step in reversed(range(len(packing.steps))):
            start, end = packing.steps[step]
            d_now, d_out = d_cell[:, : end - start], d_hidden[:, start:end]
            d_now += d_out * through[:, start:end]
            d_gates[:, start:end] *= np.concatenate([d_now, d_now, d_out, d_now], axis=2)
            if step:
                d_now *= keep[:, start:end]
                earlier = packing.steps[step - 1][0]
                d_hidden[:, earlier : earlier + end - start] += d_gates[:, start:end] @ back
        add_gradients(
            model,
            W=packed.transpose(0, 2, 1) @ d_gates,
            U=hidden[:, packing.previous].transpose(0, 2, 1) @ d_gates[:, packing.first :],
            b=d_gates.sum(axis=1, keepdims=True),
        )
        d_packed = d_gates @ W.transpose(0, 2, 1)
        return d_packed[0, packing.places[0]] + d_packed[1, packing.places[1]]

    return np.concatenate([hidden[0, packing.places[0]], hidden[1, packing.places[1]]], axis=1), backprop

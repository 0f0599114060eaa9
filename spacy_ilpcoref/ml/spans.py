"""The mention scorer: a score for every span of a sentence, and one for each word as a head."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model

from ..scores import Array
from ..text.words import Words
from .encoding import Encoding
from .layers import (
    OPS,
    Backprop,
    add_gradients,
    dense,
    initialize_layers,
    join,
    named_layers,
    normal,
    scatter_into,
    set_weights,
    weights,
)

IMPOSSIBLE = -30.0
_INSIDE = 0.3  # scales the sum over a span's words
_SLICE = 2048


class SpanScores(NamedTuple):
    """What the mention scorer says about n words."""

    spans: Array  # (n, max_width): log-odds that the span of 1, 2, ... words from each word is a mention
    heads: Array  # (n,): a mention's head is its word with the highest score


def build_span_scorer(width: int, hidden_width: int, max_width: int) -> Model:
    """From (list of Words, Encoding) to SpanScores: out · relu(start + end + sum over the inside + width)."""
    return Model(
        "ilpcoref_spans",
        _forward,
        init=_init,
        **named_layers(project=dense(width, 3 * hidden_width + 1)),
        dims={"nH": hidden_width, "nW": max_width},
        params=dict.fromkeys(("widths", "out", "bias")),
        attrs={"input_width": width},
        ops=OPS,
    )


def build_given_spans() -> Model:
    """A model with no weights, for a mention component that takes its spans from `given` and has no encoder."""
    return Model("ilpcoref_given_spans", _no_scores, attrs={"needs_given": True}, ops=OPS)


def _no_scores(model: Model, texts: Sequence[Words], is_train: bool) -> tuple[SpanScores, Backprop]:
    count = sum(map(len, texts))
    return SpanScores(np.full((count, 1), IMPOSSIBLE), np.zeros(count)), lambda _: None


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    hidden, widest = model.get_dim("nH"), model.get_dim("nW")
    initialize_layers(model)
    prior = -1.5 - 1.3 * np.log(np.arange(1, widest + 1))
    set_weights(model, widths=np.zeros((widest, hidden)), out=normal(hidden, scale=0.5 / np.sqrt(hidden)), bias=prior)


def _forward(model: Model, inputs: tuple[Sequence[Words], Encoding], is_train: bool) -> tuple[SpanScores, Backprop]:
    texts, (vectors, _) = inputs
    widest = model.get_dim("nW")
    room = join([words.sentences.searchsorted(words.sentences, "right") - np.arange(len(words)) for words in texts])
    room = np.minimum(room, widest)
    if is_train:
        return _score(model, vectors, room, True)
    parts = [
        _score(model, vectors[start : start + _SLICE + widest], room[start : start + _SLICE], False)[0]
        for start in range(0, len(room), _SLICE)
    ]
    return SpanScores(join([part.spans for part in parts]), join([part.heads for part in parts])), lambda _: None


def _score(model: Model, vectors: Array, room: Array, is_train: bool) -> tuple[SpanScores, Backprop]:
    """Score the spans that start at the first len(room) words."""
    widths, out, bias = weights(model, "widths", "out", "bias")
    projected, backprop_project = model.get_ref("project")(vectors, is_train)
    first, last, inside = (np.ascontiguousarray(part) for part in np.split(projected[:, :-1], 3, axis=1))
    inside *= _INSIDE
    # With the roomiest starts first, those that allow a width are a prefix.
    starts = np.argsort(-room, kind="stable")
    counts = np.cumsum(np.bincount(room)[::-1])[::-1][1:].tolist()
    running = first[starts]
    scores = np.full((len(room), len(bias)), IMPOSSIBLE, dtype=projected.dtype)
    layers = []
    for extra, count in enumerate(counts):
        ends = starts[:count] + extra
        running[:count] += inside.take(ends, axis=0)
        hidden = last.take(ends, axis=0)
        hidden += running[:count]
        hidden += widths[extra]
        np.maximum(hidden, 0, out=hidden)
        scores[starts[:count], extra] = hidden @ out + bias[extra]
        if is_train:
            layers.append(hidden)

    def backprop(gradient: SpanScores) -> Array:
        d_running, d_last, d_inside = np.zeros((3, *last.shape), dtype=last.dtype)
        d_widths, d_out, d_bias = np.zeros_like(widths), np.zeros_like(out), np.zeros_like(bias)
        for extra, hidden in reversed(list(enumerate(layers))):
            count = len(hidden)
            ends, d_scores = starts[:count] + extra, gradient.spans[starts[:count], extra]
            d_out += d_scores @ hidden
            d_hidden = np.outer(d_scores, out)
            d_hidden *= hidden > 0
            d_bias[extra], d_widths[extra] = d_scores.sum(), d_hidden.sum(axis=0)
            d_running[:count] += d_hidden
            scatter_into(d_last, ends, d_hidden)
            scatter_into(d_inside, ends, d_running[:count])
        add_gradients(model, widths=d_widths, out=d_out, bias=d_bias)
        d_first = d_running[np.argsort(starts)]
        return backprop_project(np.hstack([d_first, d_last, d_inside * _INSIDE, gradient.heads[:, None]]))

    return SpanScores(scores, projected[: len(room), -1].copy()), backprop


def select(logits: Array, threshold: float, chosen: dict[tuple[int, int], float]) -> dict[tuple[int, int], float]:
    """Add to `chosen` the spans over the threshold, best first, unless one crosses a span that is already there."""
    starts, extras = np.nonzero(logits > np.log(threshold / (1 - threshold)))
    ranked = sorted(zip(logits[starts, extras].tolist(), starts.tolist(), (starts + extras + 1).tolist()), reverse=True)
    latest_end, earliest_start = [0] * (len(logits) + 1), [len(logits)] * (len(logits) + 1)
    for logit, start, end in [*((logit, *span) for span, logit in chosen.items()), *ranked]:
        if (
            (start, end) in chosen
            or end - start == 1
            or not (max(latest_end[start + 1 : end]) > end or min(earliest_start[start + 1 : end]) < start)
        ):
            chosen.setdefault((start, end), logit)
            latest_end[start], earliest_start[end] = max(latest_end[start], end), min(earliest_start[end], start)
    return chosen

"""PyTorch twins of the scorers in `ml`, over one encoder."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...ml.attributes import ATTRIBUTE_SIZES
from ...ml.features import MENTION_ROWS, PAIR_ROWS
from ...ml.spans import IMPOSSIBLE
from .batches import MAX_WIDTH, MentionBatch
from .passages import TYPES

_PRODUCTS, _PRODUCT_WIDTH = 8, 32


class MentionLogits(NamedTuple):
    """The scores of m mentions and p pairs."""

    anaphoricity: Tensor  # (m, 2)
    types: Tensor  # (m, types)
    attributes: Tensor  # (m, all values of all attributes)
    rank: Tensor  # (p,)
    pair: Tensor  # (p,)


def _features(rows: int, width: int) -> nn.EmbeddingBag:
    table = nn.EmbeddingBag(rows, width, mode="sum")
    nn.init.normal_(table.weight, std=0.05)
    return table


class SpanScorer(nn.Module):
    """The twin of `ml.spans`."""

    def __init__(self, width: int, hidden_width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * hidden_width + 1)
        self.widths = nn.Parameter(torch.zeros(MAX_WIDTH, hidden_width))
        self.out = nn.Parameter(torch.randn(hidden_width) * 0.5 * hidden_width**-0.5)
        self.bias = nn.Parameter(-1.5 - 1.3 * torch.arange(1.0, MAX_WIDTH + 1).log())

    def forward(self, vectors: Tensor, room: Tensor) -> tuple[Tensor, Tensor]:
        """The (n, MAX_WIDTH) logits of spans, and the (n,) scores of heads."""
        projected = self.project(vectors)
        first, last, inside = projected[:, :-1].chunk(3, dim=1)

        sums = (0.3 * inside).cumsum(0)  # the sum over a span is a difference of two of these
        starts, ends = first + 0.3 * inside - sums, functional.pad(last + sums, (0, 0, 0, MAX_WIDTH - 1))
        if vectors.is_cuda:
            hidden = starts[:, None] + ends.unfold(0, MAX_WIDTH, 1).transpose(1, 2)
            logits = hidden.add_(self.widths).relu_() @ self.out + self.bias
        else:  # one width at a time stays in the cache
            layers = ((starts + ends[k : k + len(starts)]).add_(row).relu_() for k, row in enumerate(self.widths))
            logits = torch.stack([hidden @ self.out for hidden in layers], dim=1) + self.bias
        fits = torch.arange(MAX_WIDTH, device=room.device) < room[:, None]
        return logits.where(fits, IMPOSSIBLE), projected[:, -1]


class MentionLayer(nn.Module):
    """The twin of `ml.classifier.mention_layer`."""

    def __init__(self, width: int, hidden_width: int) -> None:
        super().__init__()
        self.dense, self.features = nn.Linear(3 * width, hidden_width), _features(MENTION_ROWS, hidden_width)

    def forward(self, words: Tensor, rows: Tensor) -> Tensor:
        return functional.dropout((self.dense(words) + self.features(rows)).relu(), 0.1, self.training)


class Classifier(nn.Module):
    """The twin of `ml.classifier`."""

    def __init__(self, width: int, hidden_width: int, classes: int) -> None:
        super().__init__()
        self.mention, self.out = MentionLayer(width, hidden_width), nn.Linear(hidden_width, classes)

    def forward(self, words: Tensor, rows: Tensor) -> Tensor:
        return self.out(self.mention(words, rows))


class PairScorer(nn.Module):
    """The twin of `ml.pairs`."""

    def __init__(self, width: int, mention_width: int, hidden_width: int) -> None:
        super().__init__()
        self.hidden_width, side = hidden_width, hidden_width + _PRODUCTS * _PRODUCT_WIDTH
        self.mention = MentionLayer(width, mention_width)
        self.earlier, self.later = nn.Linear(mention_width, side), nn.Linear(mention_width, side)
        self.similarity, self.features = nn.Linear(_PRODUCTS + 2, hidden_width), _features(PAIR_ROWS, hidden_width)
        self.out = nn.Linear(hidden_width, 2)

    def forward(self, words: Tensor, lexical: Tensor, batch: MentionBatch) -> Tensor:
        """The (p, 2) logits `rank` and `pair`."""
        mentions, width = self.mention(words, batch.rows), self.hidden_width
        earlier, later, i, j = self.earlier(mentions), self.later(mentions), batch.antecedent, batch.anaphor
        factors = [side[:, width:].unflatten(1, (_PRODUCTS, -1)).transpose(0, 1) for side in (later, earlier)]
        first, last, head = batch.words.T
        ends = lexical[head] + lexical[torch.minimum(first + 1, head)] + lexical[last] + lexical[first]
        units = torch.stack([lexical[head], functional.normalize(ends, dim=1)])
        cell = j * len(mentions) + i
        products = (factors[0] @ factors[1].mT).flatten(1).index_select(1, cell) * _PRODUCT_WIDTH**-0.5
        cosines = 3 * (units @ units.mT).flatten(1).index_select(1, cell)
        hidden = self.similarity(torch.cat([products, cosines]).T) + self.features(batch.pair_rows)
        hidden = hidden + earlier[:, :width].index_select(0, i) + later[:, :width].index_select(0, j)
        return self.out(hidden.relu()) - 3.0


class Scorers(nn.Module):
    """An encoder with all the scorers that read it."""

    def __init__(self, encoder: Any, *, span_width: int, mention_width: int, pair_width: int) -> None:
        super().__init__()
        self.encoder, width = encoder, encoder.width
        self.spans, self.pairs = SpanScorer(width, span_width), PairScorer(width, mention_width, pair_width)
        self.anaphoricity, self.types = Classifier(width, 48, 2), Classifier(width, 96, len(TYPES))
        self.attributes = Classifier(width, 48, sum(ATTRIBUTE_SIZES))

    def score_mentions(self, vectors: Tensor, lexical: Tensor, batch: MentionBatch) -> MentionLogits:
        """Score the given mentions, from the encoder's two outputs."""
        words = vectors.index_select(0, batch.words.flatten()).view(len(batch.words), -1)
        classes = (classifier(words, batch.rows) for classifier in (self.anaphoricity, self.types, self.attributes))
        return MentionLogits(*classes, *self.pairs(words, lexical, batch).T)


def on_device(value: Any, device: torch.device) -> Any:
    """Turn the arrays in nested tuples into tensors, with whole numbers as indices."""
    if isinstance(value, tuple | list):
        parts = [on_device(part, device) for part in value]
        return value._make(parts) if hasattr(value, "_make") else tuple(parts)
    if not hasattr(value, "dtype"):
        return value
    tensor = torch.as_tensor(value).to(device, non_blocking=True)
    return tensor if tensor.is_floating_point() or tensor.dtype == torch.bool else tensor.long()

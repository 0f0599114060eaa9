"""The training loss. What the passages do not say adds nothing to it."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ...ml.attributes import ATTRIBUTE_SIZES
from ...ml.spans import IMPOSSIBLE
from .batches import MAX_WIDTH, MentionBatch, Targets
from .passages import DIFFERENT, SAME, UNKNOWN
from .scorers import MentionLogits

_ABSENT = -1e4


class Outputs(NamedTuple):
    """All that one model says of a batch."""

    spans: Tensor
    heads: Tensor
    mentions: MentionLogits


def by_anaphor(values: Tensor, batch: MentionBatch, columns: int, *, absent: float, none: Tensor | float) -> Tensor:
    """Values of pairs as (m, 1 + columns): "no antecedent" first, then each earlier mention of the text."""
    table = values.new_full((len(batch.place), 1 + columns), absent)
    table[:, 0] = none
    cells = batch.anaphor * (1 + columns) + 1 + batch.place[batch.antecedent]
    return table.flatten().scatter(0, cells, values).view_as(table)


def losses(ours: Outputs, batch: MentionBatch, targets: Targets, columns: int) -> dict[str, Tensor]:
    """Each weighted part of the loss, summed over the batch. `columns` is the most mentions in a text."""
    attributes = ours.mentions.attributes.split(ATTRIBUTE_SIZES, dim=1)
    return {
        "spans": _span_loss(ours.spans, targets),
        "heads": 0.3 * _head_loss(ours.heads, batch, targets),
        "types": 0.3 * _class_loss(ours.mentions.types, targets.types),
        "attributes": 0.1 * sum(map(_class_loss, attributes, targets.attributes.T)),
        "pairs": _pair_loss(ours.mentions.pair, batch),
        **_antecedent_losses(ours.mentions, batch, columns),
    }


def _class_loss(logits: Tensor, classes: Tensor) -> Tensor:
    return functional.cross_entropy(logits, classes, ignore_index=-1, reduction="sum")


def _span_loss(logits: Tensor, targets: Targets) -> Tensor:
    weight = (logits != IMPOSSIBLE).float() * targets.spans_known[:, None]
    return functional.binary_cross_entropy_with_logits(logits, targets.spans.float(), weight, reduction="sum")


def _head_loss(scores: Tensor, batch: MentionBatch, targets: Targets) -> Tensor:
    first, last, head = batch.words.T
    words = first[:, None] + torch.arange(MAX_WIDTH, device=first.device)
    logits = scores.index_select(0, words.clamp(max=len(scores) - 1).flatten()).view_as(words)
    known = targets.real & (last - first < MAX_WIDTH)
    return _class_loss(logits.where(words <= last[:, None], _ABSENT), (head - first).where(known, -1))


def _pair_loss(logits: Tensor, batch: MentionBatch) -> Tensor:
    """An anaphor has many pairs and one ranking, so its pairs share a fixed weight."""
    weight = (6 / batch.place[batch.anaphor]).clamp(max=0.25) * (batch.relation != UNKNOWN)
    truth = (batch.relation == SAME).float()
    return functional.binary_cross_entropy_with_logits(logits, truth, weight, reduction="sum")


def _antecedent_losses(ours: MentionLogits, batch: MentionBatch, columns: int) -> dict[str, Tensor]:
    """The known antecedents must beat the known rivals. Unknown pairs take no side."""
    relation = by_anaphor(batch.relation.float(), batch, columns, absent=DIFFERENT, none=DIFFERENT)
    same, unknown = relation == SAME, relation == UNKNOWN
    linked = same.any(1)
    allowed = same.where(linked[:, None], unknown)
    allowed[:, 0] = ~linked
    logits = by_anaphor(ours.rank, batch, columns, absent=_ABSENT, none=0.0)
    rivals = logits.where(~(unknown & linked[:, None]), _ABSENT)
    rank = (rivals.logsumexp(1) - logits.where(allowed, _ABSENT).logsumexp(1)).sum()
    anaphoricity = _class_loss(ours.anaphoricity, linked.long().where(linked | ~unknown.any(1), -1))
    return {"rank": rank, "anaphoricity": 0.2 * anaphoricity}

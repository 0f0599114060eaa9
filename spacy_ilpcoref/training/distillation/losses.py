"""The training loss, from what the passages say and, where they say nothing, from a teacher's scores."""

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

_TEMPERATURE = 1.25  # the teacher is surer than it is right
_ABSENT = -1e4


class Outputs(NamedTuple):
    """All that one model says of a batch."""

    vectors: Tensor
    spans: Tensor
    heads: Tensor
    mentions: MentionLogits


def by_anaphor(values: Tensor, batch: MentionBatch, columns: int, *, absent: float, none: Tensor | float) -> Tensor:
    """Values of pairs as (m, 1 + columns): "no antecedent" first, then each earlier mention of the text."""
    table = values.new_full((len(batch.place), 1 + columns), absent)
    table[:, 0] = none
    cells = batch.anaphor * (1 + columns) + 1 + batch.place[batch.antecedent]
    return table.flatten().scatter(0, cells, values).view_as(table)


def losses(
    ours: Outputs, teacher: Outputs | None, batch: MentionBatch, targets: Targets, columns: int
) -> dict[str, Tensor]:
    """Each weighted part of the loss, summed over the batch. `columns` is the most mentions in a text."""
    attributes = ours.mentions.attributes.split(ATTRIBUTE_SIZES, dim=1)
    return {
        "spans": _span_loss(ours, teacher, targets),
        "heads": 0.3 * _head_loss(ours.heads, batch, targets),
        "types": 0.3 * _type_loss(ours, teacher, targets),
        "attributes": 0.1 * sum(map(_class_loss, attributes, targets.attributes.T)),
        "pairs": _pair_loss(ours, teacher, batch),
        **_antecedent_losses(ours, teacher, batch, targets, columns),
    }


def _class_loss(logits: Tensor, classes: Tensor) -> Tensor:
    return functional.cross_entropy(logits, classes, ignore_index=-1, reduction="sum")


def _span_loss(ours: Outputs, teacher: Outputs | None, targets: Targets) -> Tensor:
    truth, weight = targets.spans.float(), (ours.spans != IMPOSSIBLE).float()
    if teacher is None:
        weight = weight * targets.spans_known[:, None]
    else:
        truth = truth.where(targets.spans_known[:, None], (teacher.spans / _TEMPERATURE).sigmoid())
    return functional.binary_cross_entropy_with_logits(ours.spans, truth, weight, reduction="sum")


def _head_loss(scores: Tensor, batch: MentionBatch, targets: Targets) -> Tensor:
    first, last, head = batch.words.T
    words = first[:, None] + torch.arange(MAX_WIDTH, device=first.device)
    logits = scores.index_select(0, words.clamp(max=len(scores) - 1).flatten()).view_as(words)
    known = targets.real & (last - first < MAX_WIDTH)
    return _class_loss(logits.where(words <= last[:, None], _ABSENT), (head - first).where(known, -1))


def _type_loss(ours: Outputs, teacher: Outputs | None, targets: Targets) -> Tensor:
    loss = _class_loss(ours.mentions.types, targets.types)
    if teacher is None:
        return loss
    soft = (teacher.mentions.types / _TEMPERATURE).softmax(1) * (targets.types < 0)[:, None]
    return loss - (soft * ours.mentions.types.log_softmax(1)).sum()


def _pair_loss(ours: Outputs, teacher: Outputs | None, batch: MentionBatch) -> Tensor:
    """An anaphor has many pairs and one ranking, so its pairs share a fixed weight."""
    known, truth = batch.relation != UNKNOWN, (batch.relation == SAME).float()
    weight = (6 / batch.place[batch.anaphor]).clamp(max=0.25)
    if teacher is None:
        weight = weight * known
    else:
        truth = truth.where(known, (teacher.mentions.pair / _TEMPERATURE).sigmoid())
    return functional.binary_cross_entropy_with_logits(ours.mentions.pair, truth, weight, reduction="sum")


def _antecedent_losses(
    ours: Outputs, teacher: Outputs | None, batch: MentionBatch, targets: Targets, columns: int
) -> dict[str, Tensor]:
    """With no teacher, the known antecedents must beat the known rivals; unknown pairs take no side.

    With one, each entity should get the probability that the teacher gives it among the allowed antecedents. Which
    of its mentions gets it does not matter.
    """
    relation = by_anaphor(batch.relation.float(), batch, columns, absent=DIFFERENT, none=DIFFERENT)
    same, unknown = relation == SAME, relation == UNKNOWN
    linked = same.any(1)
    allowed = same.where(linked[:, None], unknown)
    allowed[:, 0] = ~linked
    logits = by_anaphor(ours.mentions.rank, batch, columns, absent=_ABSENT, none=0.0)
    if teacher is None:
        rivals = logits.where(~(unknown & linked[:, None]), _ABSENT)
        rank = (rivals.logsumexp(1) - logits.where(allowed, _ABSENT).logsumexp(1)).sum()
        anaphoricity = _class_loss(ours.mentions.anaphoricity, linked.long().where(linked | ~unknown.any(1), -1))
        return {"rank": rank, "anaphoricity": 0.2 * anaphoricity}
    theirs = by_anaphor(teacher.mentions.rank / _TEMPERATURE, batch, columns, absent=_ABSENT, none=0.0)
    wanted = theirs.where(allowed, _ABSENT).softmax(1)
    groups = by_anaphor(1 + targets.entity[batch.antecedent], batch, columns, absent=0, none=0)
    goal, given = (torch.zeros_like(logits).scatter_add(1, groups, values) for values in (wanted, logits.softmax(1)))
    anaphoric = torch.stack([wanted[:, 0], 1 - wanted[:, 0]], dim=1)
    return {
        "rank": -(goal * (given + 1e-12).log()).sum(),
        "anaphoricity": -0.2 * (anaphoric * ours.mentions.anaphoricity.log_softmax(1)).sum(),
    }

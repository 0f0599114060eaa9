"""The right answer of a training example, on the tokens of its predicted Doc."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from spacy.attrs import ORTH
from spacy.training import Example

from ..text.words import Words
from .clusters import DEFAULT_PREFIX, Member, read_clusters

GOLD_PREFIX = "coref_gold"  # of the right clusters on a predicted Doc, which only the oracles read


class GoldMention(NamedTuple):
    """What a corpus says of one mention."""

    entity: int
    label: str
    head: int  # -1 if unknown


def gold_clusters(example: Example, prefix: str = DEFAULT_PREFIX) -> list[list[Member]]:
    """A mention that does not fit the predicted tokens gets negative offsets, so that it counts as missed."""
    clusters = read_clusters(example.reference, prefix)
    if np.array_equal(example.predicted.to_array(ORTH), example.reference.to_array(ORTH)):
        return clusters
    forward, backward = example.alignment.y2x, example.alignment.x2y

    def move(member: Member) -> Member:
        first, last = forward[member.start], forward[member.end - 1]
        if len(first) and len(last):
            start, end = int(first[0]), int(last[-1]) + 1
            if backward[start][0] == member.start and backward[end - 1][-1] == member.end - 1:
                heads = [] if member.head is None else forward[member.head]
                return Member(start, end, member.label, int(heads[-1]) if len(heads) else None)
        return Member(-member.end, -member.start, member.label)

    return [[move(member) for member in members] for members in clusters]


def gold_mentions(example: Example, words: Words) -> dict[tuple[int, int], GoldMention]:
    """The gold mentions by their offsets in `words`, which are those of the predicted Doc."""
    rank = np.searchsorted(words.tokens, np.arange(len(example.predicted) + 1)).tolist()
    ends = [0, *(words.last_words(np.arange(len(example.predicted))) + 1).tolist()]
    return {
        (rank[m.start], ends[m.end]): GoldMention(entity, m.label, -1 if m.head is None else rank[m.head])
        for entity, members in enumerate(gold_clusters(example))
        for m in members
        if m.start >= 0 and rank[m.start] < ends[m.end]
    }

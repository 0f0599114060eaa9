"""Passages as the arrays that the PyTorch scorers read. This is all numpy, so that worker processes can do it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...lang import LanguageData
from ...ml.attributes import known_attributes
from ...ml.features import mention_table, pair_rows
from ...ml.pairs import candidate_pairs
from ...scores import Array
from ...text.mentions import Mentions, describe_mentions
from ...text.words import Words
from .passages import DIFFERENT, SAME, TYPES, Coverage, Origin, Passage, entity_numbers, known_relations

MAX_WIDTH = 30  # of a mention, in words
PAIR_WINDOW = 200
Values = Any  # a numpy array, which `on_device` turns into a tensor


class MentionBatch(NamedTuple):
    """The m mentions and p pairs of a batch. Word offsets and mention numbers run through all its texts."""

    words: Values  # (m, 3) the first word, the last word and the head
    rows: Values  # (m, features)
    place: Values  # (m,) its number within its text
    antecedent: Values  # (p,)
    anaphor: Values  # (p,)
    pair_rows: Values  # (p, features)
    relation: Values  # (p,) SAME, DIFFERENT or UNKNOWN


class Targets(NamedTuple):
    """What the passages say. A class of -1 is unknown."""

    spans: Values  # (n, MAX_WIDTH) whether a span is a mention
    spans_known: Values  # (n,) whether that holds for the spans from this word
    real: Values  # (m,) whether a mention is more than doubtful
    types: Values  # (m,)
    attributes: Values  # (m, attributes)


def room(texts: Sequence[Words]) -> Array:
    """For each word, the most words that a mention from there can have."""
    ends = [words.sentences.searchsorted(words.sentences, "right") - np.arange(len(words)) for words in texts]
    return np.minimum(np.concatenate(ends), MAX_WIDTH)


def describe(passage: Passage, words: Words, language: LanguageData) -> Mentions:
    """The passage's mentions, as the scorers read them."""
    rows = [(m.start, m.end, -1 if m.head is None else m.head) for m in passage.document.mentions]
    table = np.array(rows, dtype=np.int32).reshape(-1, 3)
    return describe_mentions(words, table[:, :2], table[:, 2], language)


def mention_batch(passages: Sequence[Passage], texts: Sequence[Mentions], *, trust_found: bool) -> MentionBatch:
    """With `trust_found`, a model's clusters count as known too. There must be at least one mention."""
    table, pairs, shift = mention_table(texts), [], 0
    for passage, mentions in zip(passages, texts):
        i, j = candidate_pairs(mentions, PAIR_WINDOW)
        if trust_found:
            entities = entity_numbers(passage)
            relation = np.where(entities[i] == entities[j], SAME, DIFFERENT)
        else:
            relation = known_relations(passage, mentions, i, j)
        pairs.append(np.stack([i + shift, j + shift, relation]).astype(np.int32))
        shift += len(mentions)
    i, j, relation = np.concatenate(pairs, axis=1)
    return MentionBatch(
        np.stack([table.start, table.end - 1, table.head], axis=1),
        table.rows,
        np.concatenate([np.arange(len(mentions)) for mentions in texts]),
        i,
        j,
        np.ascontiguousarray(pair_rows(table, i, j).T, dtype=np.int16),
        relation.astype(np.int8),
    )


def targets(passages: Sequence[Passage], texts: Sequence[Mentions], *, trust_found: bool) -> Targets:
    """Without `trust_found`, only a complete corpus gives spans and types."""
    parts = []
    for passage, mentions in zip(passages, texts):
        known = trust_found or passage.coverage == Coverage.COMPLETE
        real = np.array(passage.origins, dtype=np.int8) != Origin.DOUBTFUL
        spans = np.zeros((len(mentions.words), MAX_WIDTH), dtype=bool)
        fits = real & (mentions.ends - mentions.starts <= MAX_WIDTH)
        spans[mentions.starts[fits], (mentions.ends - mentions.starts - 1)[fits]] = True
        labels = [m.label if known else "" for m in passage.document.mentions]
        types = np.array([TYPES.index(label) if label in TYPES else -1 for label in labels], dtype=np.int64)
        attributes = known_attributes(mentions.kinds, entity_numbers(passage), labels)
        parts.append(Targets(spans, np.full(len(spans), known), real, types, attributes))
    return Targets(*map(np.concatenate, zip(*parts)))

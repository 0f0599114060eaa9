"""The discrete features of mentions and of pairs, as rows of an embedding table. Trained weights depend on them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..scores import Array
from ..text.mentions import Kind, Mentions
from ..text.properties import Properties
from .layers import join

_EDGES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 23, 40, 80])
_BUCKET = np.searchsorted(_EDGES, np.arange(_EDGES[-1] + 1), "right").astype(np.int32)
_BUCKETS = len(_EDGES) + 1
_KINDS = len(Kind)
_FAMILY = np.array([0, 1, 2, 3, 3, 3, 4, 4, 5, 4, 4, 5], dtype=np.int32)  # of each Kind
_FAMILIES = 6
_MENTION_SIZES = (_KINDS * 2, _BUCKETS, _BUCKETS * 3, _BUCKETS * 3, 4 * _KINDS, _BUCKETS, 4 * _KINDS)
_PAIR_SIZES = (_BUCKETS * _FAMILIES, 8 * 3 * _FAMILIES, _BUCKETS + 4, 256 * 2, _KINDS**2 * 2, 8 * 2 * 2 * 3)
_FILTERS = ("bag", "head_bits", "first_bits", "initial_bits")  # the columns that need 64 bits
MENTION_ROWS, PAIR_ROWS = sum(_MENTION_SIZES), sum(_PAIR_SIZES)


class Table(NamedTuple):
    """The `Properties` that pairs of mentions need, over a batch, and each mention's own features."""

    start: Array
    end: Array
    head: Array
    kind: Array
    sentence: Array
    segment: Array
    quoted: Array
    string: Array
    head_word: Array
    next_string: Array
    order: Array
    bag: Array
    head_bits: Array
    first_bits: Array
    initial_bits: Array
    rows: Array  # (n, features) into a table of MENTION_ROWS


def bucket(distances: Array) -> Array:
    """The number of each distance's range. The ranges widen about logarithmically."""
    return _BUCKET.take(distances, mode="clip")


def mention_table(texts: Sequence[Mentions]) -> Table:
    """The table of a batch, with word offsets that run through all its texts."""
    found = Properties(*join([mentions.properties for mentions in texts]).T)
    shift = np.repeat(np.cumsum([0] + [len(m.words) for m in texts[:-1]]), [len(m) for m in texts])
    name_or_pronoun = np.clip(found.kind - Kind.DEFINITE, 0, 2)
    rows = np.stack(
        [
            found.kind * 2 + found.quoted,
            bucket(found.end - found.start - 1),
            bucket(found.string_gap) * 3 + name_or_pronoun,
            bucket(found.head_gap) * 3 + name_or_pronoun,
            np.minimum(found.head_repeats, 3) * _KINDS + found.kind,
            bucket(found.number),
            (found.nested * 2 + (found.order == 0)) * _KINDS + found.kind,
        ],
        axis=1,
    )
    found = found._replace(start=found.start + shift, end=found.end + shift, head=found.head + shift)
    columns = {
        name: np.ascontiguousarray(column, dtype=np.int64 if name in _FILTERS else np.int32)
        for name, column in found._asdict().items()
        if name in Table._fields
    }
    return Table(**columns, rows=rows + np.cumsum([0, *_MENTION_SIZES[:-1]]))


def pair_rows(table: Table, i: Array, j: Array) -> Array:
    """(features, pairs) rows into a table of PAIR_ROWS, for antecedents i and anaphors j."""
    gap = j - i
    kind_i, kind_j = table.kind.take(i), table.kind.take(j)
    family = _FAMILY.take(kind_j)
    segments = np.minimum(table.segment.take(j) - table.segment.take(i), 7)
    start_j, end_i = table.start.take(j), table.end.take(i)
    nested = _BUCKETS + 2 * (table.start.take(i) == start_j) + (end_i == table.end.take(j))
    missing_i, missing_j = ~table.bag.take(i), ~table.bag.take(j)
    head_i, head_j = table.head_bits.take(i), table.head_bits.take(j)
    matches = np.zeros(len(i), dtype=np.int32)
    for match in (
        table.string.take(i) == table.string.take(j),
        table.head_word.take(i) == table.head_word.take(j),
        head_j & missing_i == 0,
        head_i & missing_j == 0,
        ~missing_j & missing_i == 0,
        ~missing_i & missing_j == 0,
        table.first_bits.take(j) & missing_i == 0,
        (table.initial_bits.take(i) == head_j) | (table.initial_bits.take(j) == head_i),
    ):
        matches += matches + match
    sentences = np.minimum(bucket(table.sentence.take(j) - table.sentence.take(i)), 7)
    speaks = (kind_j == Kind.SPEAKER) + 2 * (kind_j == Kind.ADDRESSEE)
    rows = np.stack(
        [
            bucket(gap) * _FAMILIES + family,
            (sentences * 3 + np.minimum(table.order.take(i), 2)) * _FAMILIES + family,
            np.where(start_j < end_i, nested, bucket(start_j - end_i)),
            np.where(kind_j > Kind.NAME, 0, matches) * 2 + (kind_j == Kind.NAME),
            (kind_i * _KINDS + kind_j) * 2 + (table.next_string.take(i) >= gap),
            ((segments * 2 + table.quoted.take(i)) * 2 + table.quoted.take(j)) * 3 + speaks,
        ],
        dtype=np.int32,
    )
    rows += np.cumsum([0, *_PAIR_SIZES[:-1]], dtype=np.int32)[:, None]
    return rows

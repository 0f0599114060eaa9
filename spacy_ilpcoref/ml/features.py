"""The discrete features of mentions and of pairs, as rows of an embedding table. Trained weights depend on them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from ..scores import Array
from ..text.mentions import Kind, Mentions
from .layers import join

_EDGES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 23, 40, 80])
_BUCKET = np.searchsorted(_EDGES, np.arange(_EDGES[-1] + 1), "right").astype(np.int32)
_BUCKETS = len(_EDGES) + 1
_KINDS = len(Kind)
_FAMILY = np.array([0, 1, 2, 3, 3, 3, 4, 4, 5, 4, 4, 5], dtype=np.int32)  # of each Kind
_FAMILIES = 6
_MENTION_SIZES = (_KINDS * 2, _BUCKETS, _BUCKETS * 3, _BUCKETS * 3, 4 * _KINDS, _BUCKETS, 4 * _KINDS)
_PAIR_SIZES = (_BUCKETS * _FAMILIES, 8 * 3 * _FAMILIES, _BUCKETS + 4, 256 * 2, _KINDS**2 * 2, 8 * 2 * 2 * 3)
MENTION_ROWS, PAIR_ROWS = sum(_MENTION_SIZES), sum(_PAIR_SIZES)


class Table(NamedTuple):
    """One column a property, over the mentions of one text or of a batch."""

    start: Array
    end: Array
    head: Array
    kind: Array
    sentence: Array
    segment: Array
    quoted: Array
    string: Array  # equal for equal strings within a text
    head_word: Array
    next_string: Array  # the number of mentions until the next one with this string
    order: Array  # its place among the mentions that start in its sentence
    bag: Array  # a Bloom filter of its content words
    head_bits: Array  # the same of the head, of the first content word, and of the initials
    first_bits: Array
    initial_bits: Array
    rows: Array  # (n, features) into a table of MENTION_ROWS


def bucket(distances: Array) -> Array:
    return _BUCKET.take(distances, mode="clip")


@lru_cache(maxsize=20_000)
def _bits(word: str) -> int:
    digest = blake2b(word.encode(errors="replace"), digest_size=4).digest()
    return sum({1 << (byte % 63) for byte in digest})


def mention_table(texts: Sequence[Mentions]) -> Table:
    """The table of a batch, with word offsets that run through all its texts."""
    tables = [_cached_table(mentions) for mentions in texts]
    shift = np.repeat(np.cumsum([0] + [len(m.words) for m in texts[:-1]]), [len(m) for m in texts])
    whole = join(tables).T
    columns = [(whole[i] + shift if i < 3 else whole[i]).astype(np.int32) for i in range(10)]
    quoted = join([m.words.quoted[m.starts] for m in texts]).astype(np.int32)
    filters = [np.ascontiguousarray(column) for column in whole[10:14]]
    kind, order = columns[3], columns[9]
    string_gap, head_gap, repeats, index, nesting = whole[14:]
    name_or_pronoun = np.clip(kind - 1, 0, 2)
    rows = np.stack(
        [
            kind * 2 + quoted,
            bucket(columns[1] - columns[0] - 1),
            bucket(string_gap) * 3 + name_or_pronoun,
            bucket(head_gap) * 3 + name_or_pronoun,
            np.minimum(repeats, 3) * _KINDS + kind,
            bucket(index),
            (nesting * 2 + (order == 0)) * _KINDS + kind,
        ],
        axis=1,
    )
    return Table(*columns[:6], quoted, *columns[6:], *filters, rows + np.cumsum([0, *_MENTION_SIZES[:-1]]))  # type: ignore[call-arg]


def _cached_table(mentions: Mentions) -> Array:
    cached = mentions.words.shared.get("table")
    if cached is None or cached[0] is not mentions.starts:
        cached = mentions.words.shared["table"] = (mentions.starts, _table(mentions))
    return cached[1]


def _table(mentions: Mentions) -> Array:
    words, skipped = mentions.words, mentions.language.function_words
    lowers = words.lowers
    by_string: dict[tuple[str, ...], list[int]] = {}
    by_head: dict[str, list[int]] = {}
    lines: list[list[int]] = []
    reach, order, last_sentence = 0, 0, -1
    columns = (
        mentions.starts, mentions.ends, mentions.heads, mentions.kinds,
        words.sentences[mentions.starts], words.segments[mentions.starts],
    )  # fmt: skip
    for index, (start, end, head, kind, sentence, segment) in enumerate(zip(*(c.tolist() for c in columns))):
        same_string, same_head = by_string.setdefault(mentions.strings[index], []), by_head.setdefault(lowers[head], [])
        string_gap, head_gap = (index - same[-1] if same else 0 for same in (same_string, same_head))
        if same_string:
            lines[same_string[-1]][8] = string_gap
        same_string.append(index)
        same_head.append(index)
        content = [i for i in range(start, min(end, start + 12)) if lowers[i] not in skipped and lowers[i][0].isalnum()]
        bag = head_bits = _bits(lowers[head])
        for i in content:
            bag |= _bits(lowers[i])
        initials = "".join(lowers[i][0] for i in content if words.texts[i][0].isupper())
        order, last_sentence = order + 1 if sentence == last_sentence else 0, sentence
        lines.append([
            start, end, head, kind, sentence, segment, same_string[0], same_head[0], 2**30, order,
            bag, head_bits, _bits(lowers[content[0]]) if content else head_bits,
            _bits(initials) if len(initials) > 1 else 0,
            string_gap, head_gap, len(same_head) - 1, index, reach >= end,
        ])  # fmt: skip
        reach = max(reach, end)
    return np.array(lines, dtype=np.int64).reshape(-1, 19)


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

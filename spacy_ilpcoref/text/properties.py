"""What the scorers' features are made of: numbers for each mention. Trained weights depend on them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from ..scores import Array
from .words import Words

_NEVER = 2**30
_CONTENT_REACH = 12  # content words are sought this far into a mention


class Properties(NamedTuple):
    """The numbers of one mention, or an array of each for many. Offsets count words, and gaps count mentions."""

    start: Any
    end: Any
    head: Any
    kind: Any
    sentence: Any
    segment: Any
    quoted: Any
    number: Any  # its own, within its text
    order: Any  # its place among the mentions that start in its sentence
    nested: Any  # whether an earlier mention holds it
    string: Any  # equal for equal strings within a text
    head_word: Any  # equal for equal head words
    string_gap: Any  # back to the last mention with this string, or 0
    head_gap: Any  # back to the last mention with this head word, or 0
    next_string: Any  # on to the next mention with this string
    head_repeats: Any  # how many earlier mentions have this head word
    bag: Any  # a Bloom filter of its content words
    head_bits: Any  # the same of its head
    first_bits: Any  # of its first content word
    initial_bits: Any  # of its initials


def measure(
    words: Words, places: Sequence[Array], strings: Sequence[tuple[str, ...]], function_words: Collection[str]
) -> Array:
    """(mentions, fields of Properties). `places` are the mentions' starts, ends, heads and kinds."""
    lowers, next_string = words.lowers, np.full(len(strings), _NEVER)
    by_string: dict[tuple[str, ...], list[int]] = {}
    by_head: dict[str, list[int]] = {}
    rows: list[Properties] = []
    reach = 0
    columns = (*places, *(values[places[0]] for values in (words.sentences, words.segments, words.quoted)))
    for number, (start, end, head, kind, sentence, segment, quoted) in enumerate(zip(*(c.tolist() for c in columns))):
        same_string, same_head = by_string.setdefault(strings[number], []), by_head.setdefault(lowers[head], [])
        string_gap, head_gap = (number - same[-1] if same else 0 for same in (same_string, same_head))
        if same_string:
            next_string[same_string[-1]] = string_gap
        same_string.append(number)
        same_head.append(number)
        near = range(start, min(end, start + _CONTENT_REACH))
        content = [i for i in near if lowers[i] not in function_words and lowers[i][0].isalnum()]
        bag = head_bits = _bits(lowers[head])
        for i in content:
            bag |= _bits(lowers[i])
        initials = "".join(lowers[i][0] for i in content if words.texts[i][0].isupper())
        rows.append(
            Properties(
                start,
                end,
                head,
                kind,
                sentence,
                segment,
                quoted,
                number,
                order=rows[-1].order + 1 if rows and rows[-1].sentence == sentence else 0,
                nested=reach >= end,
                string=same_string[0],
                head_word=same_head[0],
                string_gap=string_gap,
                head_gap=head_gap,
                next_string=_NEVER,
                head_repeats=len(same_head) - 1,
                bag=bag,
                head_bits=head_bits,
                first_bits=_bits(lowers[content[0]]) if content else head_bits,
                initial_bits=_bits(initials) if len(initials) > 1 else 0,
            )
        )
        reach = max(reach, end)
    table = np.array(rows, dtype=np.int64).reshape(-1, len(Properties._fields))
    Properties(*table.T).next_string[:] = next_string
    return table


@lru_cache(maxsize=20_000)
def _bits(word: str) -> int:
    digest = blake2b(word.encode(errors="replace"), digest_size=4).digest()
    return sum({1 << (byte % 63) for byte in digest})

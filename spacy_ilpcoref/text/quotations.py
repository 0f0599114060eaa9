"""Where quotations begin and end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..scores import Array

_OPENING, _CLOSING = ("“", "„", "«", "‘", "``", "`"), ("”", "»", "’", "''")
_LONGEST_QUOTATION = 400  # in words; an unmatched mark must not turn the rest of a text inside out


class Quotation(NamedTuple):
    """A quotation in word offsets, with its marks."""

    start: int
    end: int


def find_quotations(
    raw: Sequence[str], texts: Sequence[str], spaced: Sequence[bool], paragraph: Sequence[bool]
) -> Iterator[Quotation]:
    """The outermost quotations, in order. One that is left open ends with its paragraph, or where the next opens.

    For each word, `raw` is its token as typed, `texts` its plain spelling, `spaced` whether white space precedes it
    (with one more value for the end of the text), and `paragraph` whether it starts one.
    """
    mark, opened = "", 0
    for index, text in enumerate(texts):
        if mark and (paragraph[index] or index - opened > _LONGEST_QUOTATION):
            yield Quotation(opened, index)
            mark = ""
        if text not in ('"', "'") or mark not in ("", text):
            continue
        if spaced[index] != spaced[index + 1]:
            opens = spaced[index]
        elif raw[index] in _OPENING + _CLOSING:
            opens = raw[index] in _OPENING
        else:
            opens = not mark and text == '"'
        if opens:
            if mark:
                yield Quotation(opened, index)
            mark, opened = text, index
        # An apostrophe that follows a word far into a quotation is likelier a possessive.
        elif mark and (text == '"' or index - opened < 8 or not texts[index - 1].isalnum()):
            yield Quotation(opened, index + 1)
            mark = ""
    if mark:
        yield Quotation(opened, len(texts))


def mark_words(quotations: Sequence[Quotation], count: int) -> tuple[Array, Array]:
    """For each of `count` words: whether it is quoted, and how many starts and ends of quotations precede it."""
    starts, ends = (
        np.cumsum(np.bincount(side, minlength=count + 1)[:count], dtype=np.int32)
        for side in np.array(quotations, dtype=np.int64).reshape(-1, 2).T
    )
    return starts > ends, starts + ends

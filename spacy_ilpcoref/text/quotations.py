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
        opens = _opens(raw, spaced, index, otherwise=not mark and text == '"')
        if opens and text == "'" and _is_apostrophe(raw, texts, spaced, paragraph, index, is_quoted=bool(mark)):
            continue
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


def _opens(raw: Sequence[str], spaced: Sequence[bool], index: int, *, otherwise: bool) -> bool:
    """Whether a mark has the place or the shape of an opening one."""
    if spaced[index] != spaced[index + 1]:
        return spaced[index]
    return raw[index] in _OPENING if raw[index] in _OPENING + _CLOSING else otherwise


def _is_apostrophe(
    raw: Sequence[str],
    texts: Sequence[str],
    spaced: Sequence[bool],
    paragraph: Sequence[bool],
    index: int,
    *,
    is_quoted: bool,
) -> bool:
    """Whether a single mark before a word only shortens it, as in "'90s" and "'til". No mark closes such a one."""

    def is_before_capital(place: int) -> bool:
        return place + 1 < len(texts) and texts[place + 1][0].isupper()

    if raw[index] in _CLOSING or (is_quoted and not is_before_capital(index) and raw[index] not in _OPENING):
        return True
    for later in range(index + 1, min(index + _LONGEST_QUOTATION, len(texts))):
        if paragraph[later]:  # a speech of several paragraphs opens each, and closes only the last
            return texts[later] != "'"
        if texts[later] != "'":
            continue
        if _opens(raw, spaced, later, otherwise=False):
            if raw[later] in _OPENING or (is_before_capital(later) and not is_before_capital(index)):
                return not (raw[index] in _OPENING and is_before_capital(index))
            continue
        # After a word it may be the apostrophe of "dogs'" or "goin'".
        may_close = later == index + 2 or is_before_capital(index) or not texts[later - 1].endswith(("s", "in"))
        if not texts[later - 1].isalnum() or (later - index < 8 and may_close):
            return False
    return not (raw[index] in _OPENING and is_before_capital(index))


def mark_words(quotations: Sequence[Quotation], count: int) -> tuple[Array, Array]:
    """For each of `count` words: whether it is quoted, and how many starts and ends of quotations precede it."""
    starts, ends = (
        np.cumsum(np.bincount(side, minlength=count + 1)[:count], dtype=np.int32)
        for side in np.array(quotations, dtype=np.int64).reshape(-1, 2).T
    )
    return starts > ends, starts + ends

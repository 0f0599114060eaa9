"""Which line breaks end a sentence: those of lists, headings and transcripts, and not those of wrapped prose."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ..lang import LanguageData
from .labels import has_time, label_at
from .markup.mask import HIDDEN, QUOTED_BLOCK, TAIL

# Signs that only keep offsets, and marks of emphasis at the edge of a word.
_UNSEEN = re.compile(rf"[{HIDDEN}{TAIL}\ufeff]+|(?<![\w*])[*_]{{1,3}}(?=[^\s*_])|(?<=[^\s*_])[*_]{{1,3}}(?![\w*])")
_LINE = re.compile(r"(?P<quoted>(?: {0,3}>)*) ?(?P<text>[^\r\n\f\u2028\u2029]*)(?P<end>\r\n|[\r\n\f\u2028\u2029]|\Z)")
_ITEM = re.compile(
    r"\s*(?:[-*+•◦▪‣●·–☐☑✓]\s|[•◦▪‣●]|\(?(?:\d\d?|[a-z]|[ivx]{2,4})[.)]\s|\d\d?(?:\.\d\d?)+\.?\s+[A-Z]|\[[ xX]\]\s)"
)
_ALONE = re.compile(r"\s*(?:#{1,6}\s|\||[-=_*~]{3,}|[♪♫])")  # a heading, a row of a table, a rule, or a song
_FINISHED = re.compile(r"[.!?…。！？][\"'”’)\]]*$")
_FULL = 0.7  # a wrapped line, with the next word, is at least this share of the longest in its paragraph
_NARROWEST, _WIDEST = 30, 140  # the columns between which people wrap their text


class Line(NamedTuple):
    """A line in the offsets of `Layout.text`, without the marks of a quoted reply."""

    start: int
    end: int
    text: str
    depth: int  # how many times it is quoted
    paragraph: int
    is_new: bool = True  # whether it starts a sentence, whatever the line before ends with
    is_marked: bool = False  # whether a label or a list mark says so


class Layout:
    """A text's lines. `text` is the source without marks of emphasis and without the signs of hidden markup."""

    def __init__(self, source: str, language: LanguageData) -> None:
        self.text, self._gaps, self._removed = _UNSEEN.sub("", source), [], [0]
        for found in _UNSEEN.finditer(source):
            self._gaps.append(found.start() - self._removed[-1])
            self._removed.append(self._removed[-1] + len(found[0]))
        paragraphs = groupby(_lines(self.text), lambda line: line.paragraph)
        self.lines = [line for _, lines in paragraphs for line in _judged(list(lines), language)]

    def in_source(self, offset: int) -> int:
        """The offset in the source of a character of `text`."""
        return offset + self._removed[bisect_right(self._gaps, offset)]


def _lines(text: str) -> Iterator[Line]:
    """The lines that hold more than white space."""
    paragraph, last_depth, block_depth = 0, 0, 0
    for found in _LINE.finditer(text):
        depth, line = found["quoted"].count(">") + block_depth, found["text"].rstrip()
        paragraph += not line or depth != last_depth
        if line:
            yield Line(found.start("text"), found.start("text") + len(line), line, depth, paragraph)
        if found["end"] in (QUOTED_BLOCK, "\u2029"):
            paragraph, block_depth = paragraph + 1, int(found["end"] == QUOTED_BLOCK)
        last_depth = depth


def _judged(lines: Sequence[Line], language: LanguageData) -> Iterator[Line]:
    """The lines of one paragraph, each with whether it is new."""
    yield lines[0]
    width = max(len(line.text) for line in lines)
    is_wrapped = width <= _WIDEST and (width >= _NARROWEST or len(lines) > 3)
    is_prose = any(_FINISHED.search(line.text) or ". " in line.text for line in lines)
    is_list = not is_prose and (width < _NARROWEST or not any(line.text.lstrip()[0].islower() for line in lines))
    marks = [_mark(line.text) for line in lines]
    known = {marks[0]}
    for (before, line), mark, following in zip(pairwise(lines), marks[1:], [*marks[2:], ""]):
        first, last = line.text.split(maxsplit=1)[0], before.text.rsplit(maxsplit=1)[-1]
        is_full = is_wrapped and not is_list and len(before.text) + 1 + len(first) >= _FULL * width
        is_open = last in language.function_words and last not in language.prepositions - {"of"}
        # In wrapped prose, a dash, a number or a name with a colon may come to stand first by chance.
        is_chance = (is_full or is_open) and last[-1].isalnum() and first[0] not in "*•"
        if is_marked := bool(mark) and (mark in known or mark == following or not is_chance):
            known.add(mark)
        runs_on = is_full or is_open or (first[0].islower() and not (is_list and len(lines) > 2))
        is_marked = is_marked or bool(_ALONE.match(before.text) or _ALONE.match(line.text))
        yield line._replace(is_new=is_marked or not runs_on, is_marked=is_marked)


def _mark(line: str) -> str:
    """What a line opens with: "item", "time", "label" or nothing."""
    if _ITEM.match(line) or has_time(line):
        return "time" if has_time(line) else "item"
    label = label_at(line, 0, len(line))
    return "label" if label and (label.is_capitalised or len(label.name.split()) <= 2) else ""

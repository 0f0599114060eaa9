"""A Doc as the scorers read it: words without white space, in sentences and quotations."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from spacy.attrs import IDX, LENGTH, ORTH, SENT_START, SPACY, TAG
from spacy.tokens import Doc

from ..lang import LanguageData, packaged_language
from ..lang.spelling import BLANK_LINE, plain, split_trailer
from ..scores import Array
from .lines import Layout
from .markup.mask import CODE, visible
from .quotations import Quotation, find_quotations, mark_words
from .sentences import sentence_starts

MAX_WORD_LENGTH = 64  # the scorers read no further into a word
_UNIT = re.compile(r"\w+|\W")
_LINE_END = re.compile(r"[\r\n\f\u2028\u2029]")
_END = np.array([0, 1])


@dataclass(eq=False)
class Words:
    """The wrapping of lines and the style of quotation marks leave no trace here, so neither changes a result."""

    texts: list[str]
    lowers: list[str]
    tokens: Array  # (n,) the token of each word; a merged token has several
    sentences: Array  # (n,) the number of its sentence
    quotations: list[Quotation]
    quoted: Array  # (n,) whether it is in a quotation
    segments: Array  # (n,) the number of its stretch of text, which rises where a quotation starts or ends
    tags: Array  # (n,) the hash of the host's part-of-speech tag, or 0
    # (n,) each word's own index, or for the words of a trailer (see `split_trailer`) that of the word that they trail.
    # It is None if the text has no trailer. A mention never ends on one, though its last token holds it.
    trailed: Array | None = None
    paragraphs: Array | None = None  # (n,) the number of its paragraph, turn or list item, if the text has a layout

    def __len__(self) -> int:
        return len(self.texts)

    def from_tokens(self, spans: Array) -> Array:
        """Token offsets (n, 2) as word offsets."""
        found = np.searchsorted(self.tokens, spans)
        if self.trailed is not None:
            found[:, 1] = np.append(0, self.trailed + 1)[found[:, 1]]
        return found

    def last_words(self, tokens: Array) -> Array:
        """The last word of each token, not counting a trailer."""
        return self.from_tokens(np.stack([tokens, tokens + 1], axis=1))[:, 1] - 1

    def to_tokens(self, spans: Array) -> Array:
        """Word offsets (n, 2) as token offsets."""
        return self.tokens.take(spans - _END) + _END


@lru_cache(maxsize=20_000)
def _split(token: str) -> tuple[str, ...]:
    """A merged token is several words, and white space is none."""
    parts = token.replace(CODE, "X").split()  # code is read as a name would be
    return tuple(word for part in parts if (word := plain(part)[:MAX_WORD_LENGTH]))


@lru_cache(maxsize=20_000)
def _split_with_trailer(token: str) -> tuple[tuple[str, ...], int]:
    """A token's words, and how many of them are its trailer."""
    word, trailer = split_trailer(token)
    units = _UNIT.findall(trailer)
    return (*_split(word), *map(plain, units)), len(units)


def read_words(doc: Doc, *, split_trailers: bool = True) -> Words:
    """The words of a Doc, in its own sentences if it has any."""
    strings, table = doc.vocab.strings, doc.to_array([ORTH, SPACY, SENT_START, TAG])
    texts: list[str] = []
    raw, tokens, spaced, paragraph, starts = [], [], [], [], []
    space, gap, start, trailers = True, "", False, []
    for index, (orth, space_after, sentence_start, _) in enumerate(table.tolist()):
        text = strings[orth]
        start = start or sentence_start == 1
        is_cached = split_trailers and len(text) <= MAX_WORD_LENGTH  # longer tokens stay out of the cache
        parts, trailing = _split_with_trailer(text) if is_cached else (_split.__wrapped__(text), 0)
        if trailing:
            trailers.append((len(texts) + len(parts) - trailing, len(texts) + len(parts)))
        for word in parts:
            raw.append(text)
            texts.append(word)
            tokens.append(index)
            spaced.append(space)
            paragraph.append(bool(gap and BLANK_LINE.search(gap)))
            starts.append(start)
            space, gap, start = True, "", False
        if parts:
            space = bool(space_after)
        else:
            space, gap = space or bool(space_after or visible(text)), gap[-MAX_WORD_LENGTH:] + visible(text)
    trailed = np.arange(len(texts)) if trailers else None
    for first, end in trailers:
        trailed[first:end], spaced[first:end] = first - 1, [False] * (end - first)  # type: ignore[index]
    is_new, is_marked = _line_starts(doc, tokens)
    paragraph = (is_marked | np.array(paragraph, dtype=bool)).tolist()
    quotations = list(find_quotations(raw, texts, [*spaced, True], paragraph))
    quoted, segments = mark_words(quotations, len(texts))
    if not table[1:, 2].any():
        starts = sentence_starts(texts, segments.tolist(), paragraph)
    starts = (is_new | np.array(starts, dtype=bool)).tolist()
    return Words(
        texts,
        [text.lower() for text in texts],
        np.array(tokens, dtype=np.int32),
        np.cumsum([False, *starts[1:]][: len(texts)], dtype=np.int32),
        quotations,
        quoted,
        segments,
        table[tokens, 3],
        trailed,
        np.cumsum(is_new | np.array(paragraph, dtype=bool), dtype=np.int32),
    )


def _line_starts(doc: Doc, tokens: Sequence[int]) -> Array:
    """(2, words): whether each word opens a line that `is_new`, and one that `is_marked`."""
    flags, text = np.zeros((2, len(tokens) + 1), dtype=bool), doc.text
    if "\n" in text or "\r" in text or "\u2028" in text:
        layout, ends = Layout(text, language_of(doc)), doc.to_array([IDX, LENGTH]).sum(axis=1)[tokens]
        for row, field in zip(flags, ("is_new", "is_marked")):
            breaks = [layout.in_source(a.end - 1) + 1 for a, b in pairwise(layout.lines) if getattr(b, field)]
            row[ends.searchsorted([_line_end(text, offset) for offset in breaks], "right")] = True
    return flags[:, :-1]


def _line_end(text: str, offset: int) -> int:
    found = _LINE_END.search(text, offset)
    return found.start() if found else offset


def language_of(doc: Doc) -> LanguageData:
    """The package's word lists for a Doc. One on a bare Vocab has no language, and is taken for English."""
    return packaged_language(doc.lang_ or "en") or LanguageData({})


def words_of(tokens: Sequence[str], spaces: Sequence[bool], starts: Sequence[bool] | None) -> Words:
    """The words of a corpus document, with no Doc between. Without the sentences' `starts`, they are found here."""
    texts, paragraph = ["".join(_split(token)) or token for token in tokens], [False] * len(tokens)
    quotations = list(find_quotations(tokens, texts, [True, *spaces[:-1], True], paragraph))
    quoted, segments = mark_words(quotations, len(texts))
    starts = sentence_starts(texts, segments.tolist(), paragraph) if starts is None else starts
    sentences, places = (
        np.cumsum([False, *starts[1:]][: len(texts)], dtype=np.int32),
        np.arange(len(texts), dtype=np.int32),
    )
    return Words(texts, [text.lower() for text in texts], places, sentences, quotations, quoted, segments, np.zeros(0))

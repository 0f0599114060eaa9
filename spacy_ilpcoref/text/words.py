"""A Doc as the scorers read it: words without white space, in sentences and quotations."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from spacy.attrs import ORTH, SENT_START, SPACY, TAG
from spacy.tokens import Doc

from ..lang.spelling import plain
from ..scores import Array
from .quotations import Quotation, find_quotations, mark_words
from .sentences import sentence_starts

MAX_WORD_LENGTH = 64  # the scorers read no further into a word
_BLANK_LINE = re.compile(r"\n[^\n]*\n|\r[ \t]*\r|[\f\u2029]")
_END = np.array([0, 1])


@dataclass(eq=False)
class Words:
    """Line breaks and the style of quotation marks leave no trace here, so neither changes a result."""

    texts: list[str]
    lowers: list[str]
    tokens: Array  # (n,) the token of each word; a merged token has several
    sentences: Array  # (n,) the number of its sentence
    quotations: list[Quotation]
    quoted: Array  # (n,) whether it is in a quotation
    segments: Array  # (n,) the number of its stretch of text, which rises where a quotation starts or ends
    tags: Array  # (n,) the hash of the host's part-of-speech tag, or 0

    def __len__(self) -> int:
        return len(self.texts)

    def from_tokens(self, spans: Array) -> Array:
        """Token offsets (n, 2) as word offsets."""
        return np.searchsorted(self.tokens, spans)

    def to_tokens(self, spans: Array) -> Array:
        """Word offsets (n, 2) as token offsets."""
        return self.tokens.take(spans - _END) + _END


@lru_cache(maxsize=20_000)
def _split(token: str) -> tuple[str, ...]:
    """A merged token is several words, and white space is none."""
    return tuple(word for part in token.split() if (word := plain(part)[:MAX_WORD_LENGTH]))


def read_words(doc: Doc) -> Words:
    """The words of a Doc, in its own sentences if it has any."""
    strings, table = doc.vocab.strings, doc.to_array([ORTH, SPACY, SENT_START, TAG])
    raw, texts, tokens, spaced, paragraph, starts = [], [], [], [], [], []
    space, gap, start = True, "", False
    for index, (orth, space_after, sentence_start, _) in enumerate(table.tolist()):
        text = strings[orth]
        start = start or sentence_start == 1
        parts = _split(text) if len(text) <= MAX_WORD_LENGTH else _split.__wrapped__(text)
        for word in parts:
            raw.append(text)
            texts.append(word)
            tokens.append(index)
            spaced.append(space)
            paragraph.append(bool(gap and _BLANK_LINE.search(gap)))
            starts.append(start)
            space, gap, start = True, "", False
        space, gap = (bool(space_after), "") if parts else (True, gap[-MAX_WORD_LENGTH:] + text)
    quotations = list(find_quotations(raw, texts, [*spaced, True], paragraph))
    quoted, segments = mark_words(quotations, len(texts))
    if not table[1:, 2].any():
        starts = sentence_starts(texts, segments.tolist(), paragraph)
    return Words(
        texts,
        [text.lower() for text in texts],
        np.array(tokens, dtype=np.int32),
        np.cumsum([False, *starts[1:]][: len(texts)], dtype=np.int32),
        quotations,
        quoted,
        segments,
        table[tokens, 3],
    )


def words_of(tokens: Sequence[str], spaces: Sequence[bool], starts: Sequence[bool] | None) -> Words:
    """The words of a corpus document, with no Doc between. Without the sentences' `starts`, they are found here."""
    texts, paragraph = ["".join(_split(token)) or token for token in tokens], [False] * len(tokens)
    quotations = list(find_quotations(tokens, texts, [True, *spaces[:-1], True], paragraph))
    quoted, segments = mark_words(quotations, len(texts))
    starts = sentence_starts(texts, segments.tolist(), paragraph) if starts is None else starts
    sentences, places = np.cumsum([False, *starts[1:]], dtype=np.int32), np.arange(len(texts), dtype=np.int32)
    return Words(texts, [text.lower() for text in texts], places, sentences, quotations, quoted, segments, np.zeros(0))

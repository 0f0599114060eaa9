"""A Doc's tokens as plain lists, which naming and rewriting read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from spacy.attrs import IDX, LEMMA, MORPH, ORTH, POS, SENT_START, SPACY, TAG
from spacy.tokens import Doc

from .spelling import BLANK_LINE, plain, split_trailer

_EMPHASIS = "*_`~"
_OPENING_MARKS = frozenset("([{#>-•|")
_LONGEST_CACHED = 64


class Spelling(NamedTuple):
    """One token's text, which is `before + typed + after`."""

    before: str  # emphasis marks
    typed: str  # the word as it stands in the text
    after: str  # emphasis marks, and a full stop or footnote that the tokenizer left on the word
    word: str  # in plain spelling, and empty for white space and for emphasis marks
    lower: str


@lru_cache(maxsize=20_000)
def _spelling(text: str) -> Spelling:
    body, trailer = split_trailer(text)
    lead = len(body) - len(body.lstrip(_EMPHASIS + "\ufeff"))
    typed = body[lead:].rstrip(_EMPHASIS)
    word = plain(typed)
    return Spelling(body[:lead], typed, body[lead + len(typed) :] + trailer, word, word.lower())


class Tokens:
    """Each list has one item a token. It holds no Doc, so it can be kept in the Doc's memo."""

    def __init__(self, doc: Doc) -> None:
        strings = doc.vocab.strings
        columns = doc.to_array([ORTH, SPACY, IDX, SENT_START, POS, TAG, LEMMA, MORPH]).reshape(-1, 8).T
        orths, self.spaces, self.characters, self._starts = columns[:4].tolist()
        self.texts = [strings[orth] for orth in orths]
        self.spellings = [(_spelling if len(t) <= _LONGEST_CACHED else _spelling.__wrapped__)(t) for t in self.texts]
        self.words = [spelling.word for spelling in self.spellings]
        self.lowers = [spelling.lower for spelling in self.spellings]
        # The host's annotation, which is empty where it has none.
        self.pos, self.tags, self.lemmas, self.features = (
            [strings[value] for value in column.tolist()] if column.any() else [""] * len(doc) for column in columns[4:]
        )

    def __len__(self) -> int:
        return len(self.texts)

    def text(self, start: int, end: int) -> str:
        """The text of a range of tokens as it was typed, without the space after the last."""
        spaced = "".join(self.texts[index] + " " * self.spaces[index] for index in range(start, end - 1))
        return spaced + self.texts[end - 1] if start < end else ""

    def word_range(self, index: int) -> tuple[int, int]:
        """The character offsets of a token's word, without the marks around it."""
        start = self.characters[index] + len(self.spellings[index].before)
        return start, start + len(self.spellings[index].typed)

    def filled(self, start: int, end: int) -> list[int]:
        """The tokens of a range that are words or punctuation."""
        return [index for index in range(start, end) if self.words[index]]

    def onward(self, index: int, step: int = 1) -> Iterator[int]:
        """Such tokens from this one on, in the direction of `step`."""
        return (i for i in range(index, len(self) if step > 0 else -1, step) if self.words[i])

    def lower(self, index: int, step: int = 1) -> str:
        """The first such token in lowercase, or nothing at the edge of the text."""
        return next((self.lowers[i] for i in self.onward(index, step)), "")

    def is_attached(self, index: int) -> bool:
        """Whether a token follows a word or a mark with no white space between them."""
        return 0 < index < len(self) and not self.spaces[index - 1] and bool(self.words[index - 1])

    def starts_sentence(self, index: int) -> bool:
        """Whether a capital at this token may be owed to its place alone."""
        is_marked = False
        while index and self._starts[index] != 1:
            text = self.texts[index - 1]
            if self.words[index - 1] and self.words[index - 1] not in _OPENING_MARKS:
                return plain(text).rstrip(_EMPHASIS)[-1:] in tuple('.!?:"]')
            is_marked = is_marked or not text.isspace()
            if BLANK_LINE.search(text) or (is_marked and "\n" in text):
                return True
            index -= 1
        return True

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words of the text, in their own letter case."""
        return frozenset(self.words)

    @cached_property
    def capitalised(self) -> frozenset[str]:
        """The words that have a capital somewhere in the middle of a sentence."""
        return frozenset(w for i, w in enumerate(self.words) if w[:1].isupper() and not self.starts_sentence(i))

    @cached_property
    def capitalised_pairs(self) -> frozenset[tuple[str, ...]]:
        """The two capitalised words in a row that follow a lowercase word somewhere."""
        triples = zip(self.words, self.words[1:], self.words[2:])
        return frozenset((b, c) for a, b, c in triples if b.istitle() and c.istitle() and a.islower())

    @cached_property
    def apostrophe(self) -> str:
        """The kind that the text has."""
        return "’" if any("’" in text for text in self.texts) else "'"

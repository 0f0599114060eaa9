"""What can be told about mentions from their words alone."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..lang import LanguageData, Pronoun
from ..lang.clauses import Clauses
from ..lang.phrases import guess_head, pronoun_of
from ..lang.titles import name_key
from ..scores import Array
from .properties import measure
from .words import Words


class Kind(IntEnum):
    """Trained weights depend on these numbers."""

    INDEFINITE = 0
    DEFINITE = 1
    NAME = 2
    SPEAKER = 3
    SPEAKERS = 4
    ADDRESSEE = 5
    MASCULINE = 6
    FEMININE = 7
    NEUTER = 8
    PLURAL = 9
    THIRD_PERSON = 10
    DEMONSTRATIVE = 11


@dataclass(frozen=True, eq=False)
class Mentions:
    """The mentions of one text, in text order and in word offsets."""

    words: Words
    language: LanguageData
    starts: Array
    ends: Array
    heads: Array
    kinds: Array
    strings: list[tuple[str, ...]]  # the words in lowercase, without a leading determiner

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def pronouns(self) -> dict[int, Pronoun]:
        """The features of each mention that is a pronoun."""
        found = np.flatnonzero(self.kinds > Kind.NAME)
        lowers, known = self.words.lowers, self.language.pronouns
        return {index: known[lowers[start]] for index, start in zip(found.tolist(), self.starts[found].tolist())}

    @cached_property
    def names(self) -> dict[int, str]:
        """The `name_key` of each mention that is a proper name."""
        found = np.flatnonzero(self.kinds == Kind.NAME).tolist()
        return {index: name_key(self.strings[index], self.language) for index in found}

    @cached_property
    def properties(self) -> Array:
        """A row of `Properties` for each mention."""
        places = (self.starts, self.ends, self.heads, self.kinds)
        return measure(self.words, places, self.strings, self.language.function_words)

    @cached_property
    def clauses(self) -> Clauses:
        """The grammatical roles of the mentions."""
        places = (self.starts.tolist(), self.ends.tolist(), self.heads.tolist())
        return Clauses(self.language, self.words.lowers, self.words.sentences, *places, self.pronouns)


def describe_mentions(words: Words, spans: Array, heads: Array | None, language: LanguageData) -> Mentions:
    """A head that is missing or outside its mention is guessed."""
    kinds, strings, found = [], [], []
    for (start, end), head in zip(spans.tolist(), [-1] * len(spans) if heads is None else heads.tolist()):
        if not start <= head < end:
            head = guess_head(words.lowers, start, end, language)
        first = words.lowers[start]
        if end - start == 1 and (pronoun := pronoun_of(words.texts[start], language)):
            kinds.append(_pronoun_kind(pronoun))
        elif words.texts[head][0].isupper() and first not in language.indefinite:
            kinds.append(Kind.NAME)
        else:
            kinds.append(Kind.DEFINITE if first in language.definite else Kind.INDEFINITE)
        skip = end - start > 1 and (first in language.indefinite or first in language.definite)
        trim = end - start - skip > 1 and words.lowers[end - 1] in language.possessive_markers
        strings.append(tuple(words.lowers[start + skip : end - trim]))
        found.append(head)
    starts, ends = spans.T.astype(np.int32)
    return Mentions(words, language, starts, ends, np.array(found, np.int32), np.array(kinds, np.int32), strings)


def _pronoun_kind(pronoun: Pronoun) -> Kind:
    if pronoun.person == "1":
        return Kind.SPEAKERS if pronoun.number == "plural" else Kind.SPEAKER
    if pronoun.person == "2":
        return Kind.ADDRESSEE
    if not pronoun.person:
        return Kind.DEMONSTRATIVE
    if pronoun.gender:
        return Kind[pronoun.gender.upper()]
    return Kind.PLURAL if pronoun.number == "plural" else Kind.THIRD_PERSON

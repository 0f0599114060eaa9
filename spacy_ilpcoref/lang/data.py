"""The word lists of one language. No other module holds words of any language."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ..errors import SettingError
from .rewriting import RewritingData

FOLDER = Path(__file__).parent
PRONOUN_VALUES = {
    "person": ("1", "2", "3"),
    "number": ("singular", "plural"),
    "gender": ("masculine", "feminine", "neuter"),
    "roles": ("subject", "object", "determiner", "independent", "reflexive", "demonstrative"),
}


@dataclass(frozen=True)
class Pronoun:
    """A pronoun's features. An empty value is unknown."""

    person: str
    number: str
    gender: str
    roles: frozenset[str]


class LanguageData:
    """The contents of a language file, which docs/training.md describes."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.pronouns = {word: _pronoun(word, features) for word, features in data.get("pronouns", {}).items()}
        self.definite = self._words("definite")
        self.indefinite = self._words("indefinite")
        self.prepositions = self._words("prepositions")
        self.relatives = self._words("relatives")
        self.conjunctions = self._words("conjunctions")
        self.coordinators = self._words("coordinators")
        self.possessive_markers = self._words("possessive_markers")
        self.titles = self._words("titles")
        self.title_features = {word: features.split() for word, features in data.get("title_features", {}).items()}
        self.title_spellings: dict[str, str] = data.get("title_spellings", {})
        self.auxiliaries = self._words("auxiliaries")
        self.copulas = self._words("copulas")
        self.adverbs = self._words("adverbs")
        self._adverbials, self._preverbs = (
            {tuple(phrase.split()) for phrase in data.get(key, "").split(",")} - {()}
            for key in ("adverbials", "preverbs")
        )
        self.never_names = self._words("never_names")
        self._common, self._participles = self._words("common_words"), self._words("participles")
        self._not_adverbs = self._words("not_adverbs")
        self._endings = {
            name: re.compile(data.get(f"{name}_ending", "(?!)"))
            for name in ("adverb", "participle", "progressive", "common")
        }
        self.after_head = self.prepositions | self.relatives | self.conjunctions | self.coordinators
        self.function_words = self.definite | self.indefinite | self.after_head | self.possessive_markers

    @cached_property
    def rewriting(self) -> RewritingData:
        """What resolved text needs."""
        return RewritingData(self.data.get("rewriting", {}))

    def _words(self, key: str) -> frozenset[str]:
        return frozenset(self.data.get(key, "").split())

    def is_adverb(self, word: str) -> bool:
        """Whether a lowercase word is listed as an adverb, or ends like one."""
        return word in self.adverbs or (word not in self._not_adverbs and bool(self._endings["adverb"].search(word)))

    def adverbial_length(self, lowers: Sequence[str], end: int) -> int:
        """How many words the listed adverb or adverbial has that ends before `end`, or 0 if there is none."""
        return _phrase_length(self._adverbials, lowers, end) or int(lowers[end - 1] in self.adverbs)

    def preverb_length(self, lowers: Sequence[str], end: int) -> int:
        """The same for what else may part a subject from its verb, such as "both" and "tried to"."""
        return _phrase_length(self._preverbs, lowers, end)

    def is_progressive(self, word: str) -> bool:
        """Whether a lowercase word ends like a present participle."""
        return bool(self._endings["progressive"].search(word))

    def is_participle(self, word: str) -> bool:
        """Whether a lowercase word is listed as a past participle, or ends like one."""
        return word in self._participles or bool(self._endings["participle"].search(word))

    def is_common(self, word: str) -> bool:
        """Whether a word is surely no name."""
        return word in self._common or bool(self._endings["common"].search(word))

    def may_follow_determiner(self, word: str) -> bool:
        """Whether a word is of an open class, as far as the lists tell."""
        closed = (self.function_words, self.auxiliaries, self.copulas, self.adverbs, self.pronouns)
        return word[:1].isalnum() and not any(word in words for words in closed)


def _phrase_length(phrases: set[tuple[str, ...]], lowers: Sequence[str], end: int) -> int:
    return next((count for count in (4, 3, 2, 1) if count <= end and tuple(lowers[end - count : end]) in phrases), 0)


def _pronoun(word: str, features: str) -> Pronoun:
    values = set(features.split())
    if unknown := values.difference(*PRONOUN_VALUES.values()):
        raise SettingError(f"The language file gives {word!r} the features {sorted(unknown)}. Use {PRONOUN_VALUES}.")
    person, number, gender = (
        next((value for value in PRONOUN_VALUES[name] if value in values), "")
        for name in ("person", "number", "gender")
    )
    return Pronoun(person, number, gender, frozenset(values.intersection(PRONOUN_VALUES["roles"])))


def read_language(path: Path) -> LanguageData:
    """Load a language file."""
    try:
        return LanguageData(json.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, AttributeError) as error:
        raise SettingError(f"Cannot read the language file {path}: {error}. See {FOLDER / 'nl.json'}.") from error


@cache
def packaged_language(code: str) -> LanguageData | None:
    """The package's own file for a language code, if it has one."""
    path = FOLDER / f"{code}.json"
    return read_language(path) if path.is_file() else None

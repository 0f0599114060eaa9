"""The names of people, taken apart into titles and the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .data import LanguageData


class PersonalName(NamedTuple):
    """What a name's words tell. An empty value is unknown."""

    words: tuple[str, ...]  # without the titles at its start
    gender: str
    status: str  # "married" or "unmarried"

    def contradicts(self, other: PersonalName) -> bool:
        """Whether the titles are of two people, as "Mr" and "Mrs" are, but "Mr" and "President" are not."""
        return any(a and b and a != b for a, b in ((self.gender, other.gender), (self.status, other.status)))


def name_key(lowers: Sequence[str], language: LanguageData) -> str:
    """One string for the spellings of a name that differ in full stops, or in how its title is written."""
    words = [bare for word in lowers if (bare := word.replace(".", ""))]
    if len(words) > 1:
        words[0] = language.title_spellings.get(words[0], words[0])
    return " ".join(words)


def read_name(key: str, language: LanguageData) -> PersonalName:
    """Take a `name_key` apart. The title of "Mr and Mrs Holt" or of "Mr Holt's Mother" says nothing of the whole."""
    words, count = key.split(), 0
    while count < len(words) and (words[count] in language.titles or words[count] in language.title_features):
        count += 1
    is_one_name = len(words) > 1 and language.function_words.isdisjoint(words) and "&" not in words
    features = language.title_features.get(words[0], ()) if is_one_name else ()
    gender, status = (
        next((value for value in values if value in features), "")
        for values in (("masculine", "feminine"), ("married", "unmarried"))
    )
    # A surname may itself be a title, as in "Mrs King".
    return PersonalName(tuple(words[min(count, len(words) - 1) if len(words) > 1 else count :]), gender, status)

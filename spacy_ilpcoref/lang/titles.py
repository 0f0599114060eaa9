"""The names of people, taken apart into titles and the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .data import LanguageData

_BREAKS = frozenset((",", "(", "--", ":", ";"))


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


def titled_name(lowers: Sequence[str], texts: Sequence[str], head: int, language: LanguageData) -> PersonalName | None:
    """The name in a mention, without the words around it, as in "old Mr Holt of Bonn". `head` counts in the mention."""
    end = next((i for i, word in enumerate(lowers) if word in language.after_head or word in _BREAKS), len(lowers))
    if not language.coordinators.isdisjoint(lowers) or "&" in lowers:
        return None
    start = next((i for i in range(end) if texts[i][0].isupper() and lowers[i] not in language.function_words), 0)
    # "Poor Mrs Holt" has a title, and "Carole King Holt" has none.
    start = next((i for i in range(start, end) if is_abbreviated_title(lowers[i], language)), start)
    end -= end > 0 and lowers[end - 1] in language.possessive_markers
    return read_name(name_key(lowers[start:end], language), language) if head <= end else None


def is_abbreviated_title(lower: str, language: LanguageData) -> bool:
    """Whether a word is a title with a gender that is never a name itself, as "Mrs" is."""
    bare = lower.rstrip(".")
    return bare in language.title_features and f"{bare}." in language.titles


def is_couple(lowers: Sequence[str], language: LanguageData) -> bool:
    """Whether a mention starts like "Mr and Mrs Holt"."""
    words = name_key(lowers[:6], language).split()
    has_titles = len(words) > 3 and words[0] in language.title_features and words[2] in language.title_features
    return has_titles and words[1] in language.coordinators | {"&"}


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

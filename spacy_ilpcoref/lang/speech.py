"""The words by which a language tells who speaks: the section "speech" of its file."""

from __future__ import annotations

import re
from functools import lru_cache

from .data import LanguageData

_NOTHING = "(?!)"


class Speech:
    """Each list may be missing, and then what rests on it is not found."""

    def __init__(self, language: LanguageData) -> None:
        data = language.data.get("speech", {})
        self.verbs = frozenset(data.get("verbs", "").split())  # that report speech
        self.roles = frozenset(data.get("roles", "").split())  # labels of speakers that are no names
        self.crowds = frozenset(data.get("crowds", "").split())  # labels of no one speaker
        self.headings = frozenset(data.get("headings", "").split())  # what stands before a colon, and is no speaker
        self.particles = frozenset(data.get("particles", "").split())  # lowercase words inside a name
        self.openers = frozenset(data.get("openers", "").split())  # they may precede a name that is called
        self.subordinators = frozenset(data.get("subordinators", "").split())  # prepositions that also open a clause
        self.plural = frozenset(data.get("plural", "").split())  # "you two"
        self.several = frozenset(data.get("several", "").split())  # "each of you"
        self.partitive = data.get("partitive", "")  # the "of" there
        self.groups = self.plural | set(data.get("unnamed", "").split())  # after a greeting, they name nobody
        self.fields = {word: field for field, words in data.get("header", {}).items() for word in words.split()}
        self.source = data.get("source", "").split()  # the words before whom a quotation is from
        self.reply, self.wrote, self.dated, self.greeting, self.closing = (
            re.compile(data.get(key, _NOTHING), re.IGNORECASE)
            for key in ("reply", "wrote", "dated", "greeting", "closing")
        )


@lru_cache(maxsize=8)
def speech_of(language: LanguageData) -> Speech:
    """The lists of a language, which are read once."""
    return Speech(language)

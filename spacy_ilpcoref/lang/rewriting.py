"""The `rewriting` part of a language file: the words and patterns that naming and inflection need."""

from __future__ import annotations

import re
from typing import Any


class RewritingData:
    """en.json shows each key. A language that lacks one goes without that step."""

    def __init__(self, data: dict[str, Any]) -> None:
        def words(key: str) -> frozenset[str]:
            return frozenset(data.get(key, "").split())

        def pattern(key: str) -> re.Pattern[str]:
            return re.compile(data.get(key, "(?!)"))

        # Names.
        self.possessive: dict[str, str] = data.get("possessive", {})
        self.article: str = data.get("article", "")
        self.made_definite: dict[str, str] = data.get("made_definite", {})
        self.conjunction: str = data.get("conjunction", "")
        self.quantifiers, self.numerals, self.amounts = words("quantifiers"), words("numerals"), words("amounts")
        self.partitive, self.pro_forms = words("partitive"), words("pro_forms")
        self.plural_ending, self.plurals = pattern("plural_ending"), words("plurals")
        self.singulars, self.either_number = words("singulars"), words("either_number")
        self.singular_words = words("singular_words")
        self.offices, self.name_particles = words("offices"), words("name_particles")
        self.focus_words, self.named_places = words("focus_words"), words("named_places")
        self.distributives = words("distributives")
        # Verbs.
        self.finite_verbs = words("finite_verbs")  # that are never nouns
        self.contractions: dict[str, list[str]] = data.get("contractions", {})
        self.always_perfect, self.perfect_lemma = words("always_perfect"), data.get("perfect_lemma", "")
        self.singular_verbs: dict[str, str] = data.get("singular_verbs", {})
        self.singular_endings: list[list[str]] = data.get("singular_endings", [])
        self.modals, self.pasts, self.past_ending = words("modals"), words("pasts"), pattern("past_ending")
        self.present_or_past, self.present_or_participle = words("present_or_past"), words("present_or_participle")
        self.not_present, self.also_verbs = pattern("not_present"), words("also_verbs")
        self.linking_verbs, self.present_participle = words("linking_verbs"), pattern("present_participle")
        self.own_verbs = words("own_verbs")  # those that a coordinated subject never has
        self.negations, self.semi_modals = words("negations"), words("semi_modals")
        self.takes_infinitive, self.infinitives = words("takes_infinitive"), words("infinitives")
        self.takes_adjective, self.adjectives = words("takes_adjective"), words("adjectives")
        self.double_object_verbs, self.dative = words("double_object_verbs"), words("dative")
        # Pronouns.
        self.dual, self.pro_nouns = words("dual"), words("pro_nouns")
        self.capitalised_pronouns = words("capitalised_pronouns")
        self.idioms = re.compile("|".join(f"(?: {idiom} )" for idiom in data.get("idioms", ())) or "(?!)")

    def is_past(self, word: str) -> bool:
        """Whether a lowercase word is listed as a past tense, or ends like one."""
        return word in self.pasts or bool(self.past_ending.search(word))

    def is_numeral(self, word: str) -> bool:
        """Whether a lowercase word is a whole number, in letters or digits."""
        return word in self.numerals or word.replace(",", "").isdecimal()

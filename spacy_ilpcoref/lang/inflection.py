"""The forms that a name takes in place of a pronoun: its possessive and its capital."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from .data import LanguageData, Pronoun
from .tokens import Tokens


class Inflector:
    """Answers for the mentions of one Doc. Offsets count its tokens."""

    def __init__(self, tokens: Tokens, language: LanguageData) -> None:
        self.tokens, self.language, self.rules = tokens, language, language.rewriting

    def possessive(self, text: str, *, plural: bool, is_upper: bool = False) -> str:
        """The possessive of a name, with the kind of apostrophe that the text has. `is_upper` tells of capitals."""
        forms = self.rules.possessive
        form = forms.get(f"plural in {text[-1]}" if plural else "") or forms.get("other", "{}")
        if text.endswith(tuple(form.format("").replace("'", mark) for mark in "'’")) and form != "{}":  # "McDonald's"
            return text
        return (form.upper() if is_upper and text.isupper() else form).replace("'", self.tokens.apostrophe).format(text)

    def capitalised(self, text: str, index: int, pronoun: Pronoun | None) -> str:
        """A name with a capital, if the mention at this token owes one to its place. "eBay" stays as it is."""
        tokens = self.tokens
        is_telling = pronoun is not None and tokens.lowers[index] not in self.rules.capitalised_pronouns
        opens = tokens.words[index][0].isupper() and (is_telling or tokens.starts_sentence(index))
        first = text.split()[0]
        return text[0].upper() + text[1:] if opens and first == first.lower() else text

    def is_determiner(self, index: int, *, scored: bool | None, corefers: Callable[[int], int | None]) -> bool:
        """Whether a pronoun that may be either is a determiner, as in "her hat", and not an object.

        `scored` is what the mentions around it tell. `corefers` gives the start of the mention of the pronoun's
        entity that ends at a token, if there is one.
        """
        tokens, language = self.tokens, self.language
        following = [*(tokens.lowers[i] for i in islice(tokens.onward(index + 1), 4)), "", ""]
        if following[0] in self.rules.pro_nouns:
            return False
        if language.may_follow_determiner(following[0]) and self._is_bound(index, corefers):
            return True
        if self._has_complement(tokens.lower(index - 1, -1), following):
            return False
        if scored is not None:
            return scored
        if tokens.lower(index - 1, -1) in self.rules.double_object_verbs:  # where taggers often err
            return language.may_follow_determiner(following[0]) and not self.rules.dative.isdisjoint(following[1:])
        if tokens.tags[index] or tokens.features[index]:
            return tokens.tags[index].endswith("$") or "Poss=Yes" in tokens.features[index]
        if following[0] == '"' and tokens.spaces[index] and not tokens.spaces[index + 1]:
            return True
        if language.is_adverb(following[0]):  # "thanked her warmly" and "her lovely hat"
            return language.may_follow_determiner(following[1])
        return language.may_follow_determiner(following[0])

    def _has_complement(self, verb: str, following: list[str]) -> bool:
        """Whether the next word tells what an object does or is, as in "let her go" and "made her happy"."""
        rules = self.rules
        if following[1] == "-":
            return False
        if verb in rules.takes_infinitive and following[0] in rules.infinitives:
            return True
        is_last = not self.language.may_follow_determiner(following[1])
        return verb in rules.takes_adjective and following[0] in rules.adjectives and is_last

    def _is_bound(self, index: int, corefers: Callable[[int], int | None]) -> bool:
        """Whether the verb's subject is the pronoun's own entity. As its object, the pronoun would be a reflexive."""
        tokens, language = self.tokens, self.language
        places = list(islice(tokens.onward(index - 1, -1), 5))
        if not places or not language.may_follow_determiner(tokens.lowers[places[0]]):
            return False
        for place in places[1:]:
            if (start := corefers(place)) is not None:
                return tokens.lower(start - 1, -1) not in language.prepositions
            if tokens.lowers[place] not in language.auxiliaries and not language.is_adverb(tokens.lowers[place]):
                break
        return False

"""Which mentions of a cluster can name it, which does so best, and which of its words to use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from ..document import Member
from ..scores import PERSON_TYPES
from .data import LanguageData, Pronoun
from .noun_phrases import apposed_name, is_clause, is_plural, is_quantified, personal_name, short_end
from .phrases import guess_head, pronoun_of
from .speech import speech_of
from .tokens import Tokens

_TOO_LONG = 10
_EDGE_MARKS = frozenset(",;:.-–•#>[]|") | {"--"}
_MARKUP = re.compile(r"[<>\[\]{}|\\]|://|\n\s*(\n|[-*+•#>]\s|\d+[.)]\s)")


class Name(NamedTuple):
    """A mention as the name of its cluster."""

    member: Member
    start: int  # the tokens to use
    end: int
    head: int
    proper: bool
    plural: bool | None  # None where the words do not tell, as for "the Beatles" and "Siemens"
    merit: tuple[bool, ...] = ()  # the greater, the better a name it is


class Namer:
    """Finds names among the mentions of one Doc. Offsets count its tokens."""

    def __init__(self, tokens: Tokens, language: LanguageData) -> None:
        self.tokens, self.language, self.rules = tokens, language, language.rewriting

    def pronoun(self, member: Member) -> Pronoun | None:
        """The features of a mention that is a pronoun."""
        places = self.tokens.filled(member.start, min(member.end, member.start + 6))
        return pronoun_of(self.tokens.words[places[0]], self.language) if len(places) == 1 else None

    def head(self, member: Member) -> int:
        """The token of a mention's head, which is guessed if the scorers gave none."""
        places = self.tokens.filled(member.start, member.end) or [member.start]
        if member.head in places and self.tokens.lowers[member.head] not in self.language.possessive_markers:
            return member.head
        return places[guess_head([self.tokens.lowers[place] for place in places], 0, len(places), self.language)]

    def heads(self, member: Member) -> set[int]:
        """A mention's head, and that of a proper name which it is in apposition to, as in "the city of Leeds"."""
        tokens, head = self.tokens, self.head(member)
        places = tokens.filled(head, min(member.end, head + _TOO_LONG))
        words = [tokens.words[place] for place in places]
        if len(words) < 3:
            return {head}
        if words[0].lower() in self.rules.named_places and words[1] == speech_of(self.language).partitive:
            return {head, places[-1]} if all(word[0].isupper() for word in words[2:]) else {head}
        apposed = apposed_name(words, 0, short_end([word.lower() for word in words], 0, self.language), self.language)
        return {head, places[apposed[1] - 1]} if apposed and member.label in PERSON_TYPES else {head}

    def rank(self, members: Sequence[Member]) -> list[Name]:
        """The mentions that can take a pronoun's place, the best first.

        A proper name goes before a description. Among proper names, a common last word counts and then a full name.
        Among descriptions, the number of the cluster's pronouns counts. After that, the earlier mention wins.
        """
        words, ends = self.tokens.words, {member.end for member in members}
        pronouns = [self.pronoun(member) for member in members]
        found = (self.name(member) for member, pronoun in zip(members, pronouns) if pronoun is None)
        names = [name for name in found if name and (name.proper or not self._is_predicate(name.member, ends))]
        usual = {self.key(name) for name in names if not words[name.head].isupper()}  # "Acme" goes before "ACME"
        names = [name for name in names if not words[name.head].isupper() or self.key(name) not in usual]
        lasts = Counter(words[name.end - 1].lower() for name in names)
        numbers = Counter(pronoun.number for pronoun in pronouns if pronoun and pronoun.person)
        commonest = max(lasts.values(), default=0)

        def merit(name: Name) -> tuple[bool, ...]:
            if not name.proper:
                fits = numbers["plural" if name.plural else "singular"] * 2 >= numbers["singular"] + numbers["plural"]
                return False, fits or name.plural is None, False
            used = [word for word in words[name.start : name.end] if word]
            is_full = 2 <= len(used) <= 4 and all(word[0].isupper() for word in used)
            return True, lasts[used[-1].lower()] * 4 >= commonest, is_full

        return sorted((name._replace(merit=merit(name)) for name in names), key=lambda name: name.merit, reverse=True)

    def best(self, names: Sequence[Name]) -> Name:
        """The first of some ranked names, or its shortest mention if it recurs: "Acme" goes before "Acme's"."""
        alike = (name for name in names if self.key(name) == self.key(names[0]))
        return min(alike, key=lambda name: name.member.end - name.member.start)

    def key(self, name: Name) -> tuple[str, ...]:
        """What is equal for two mentions that give the same name."""
        return tuple(word for word in self.tokens.lowers[name.start : name.end] if word)

    def stand_in(self, members: Sequence[Member]) -> Member:
        """The main mention of a cluster that has no name: the first that is no pronoun, or else the first."""
        return next((member for member in members if self.pronoun(member) is None), members[0])

    def _is_predicate(self, member: Member, ends: set[int]) -> bool:
        """A description after a copula, or tied to its own entity by a preposition, only says what that entity is."""
        before = next(self.tokens.onward(member.start - 1, -1), None)
        word = "" if before is None else self.tokens.lowers[before]
        if word in self.language.prepositions:  # "chose it as the venue"
            return before in ends
        subject = "" if before is None else self.tokens.lower(before - 1, -1)
        is_linking = word in self.language.copulas or word in self.rules.linking_verbs
        return is_linking and subject not in self.language.never_names  # but "there was a king"

    def name(self, member: Member) -> Name | None:
        """The name that a mention gives, or None for a clause, a quantified phrase, markup and the like."""
        tokens, language = self.tokens, self.language
        places = tokens.filled(member.start, member.end)
        while places and tokens.words[places[0]] in _EDGE_MARKS:
            del places[0]
        if len(places) > 1 and tokens.lowers[places[0]] in self.rules.focus_words and self._owes_no_capital(places[0]):
            del places[0]
        words, lowers = [tokens.words[i] for i in places], [tokens.lowers[i] for i in places]
        if not any(word[0].isalnum() for word in words):
            return None
        head = self.head(member)
        head = places.index(head) if head in places else guess_head(lowers, 0, len(lowers), language)
        end = short_end(lowers, head, language)
        if member.label in PERSON_TYPES and (apposed := apposed_name(words, head, end, language)):
            first, last = places[apposed[0]], places[apposed[1] - 1]
            inner = self.name(member._replace(start=first, end=last + 1, head=last))
            return inner and inner._replace(member=member)
        while end > 1 and (lowers[end - 1] in language.possessive_markers or lowers[end - 1] in _EDGE_MARKS):
            end -= 1
        head = min(head, end - 1)
        proper = words[head][0].isupper() and not self.is_common_word(places[head])
        proper = proper and lowers[0] not in self.rules.made_definite
        is_title = proper and words[0][0].isupper() and len(words) > 1 and not tokens.starts_sentence(places[0])
        is_title = is_title and lowers[0] not in self.rules.distributives  # as a contract writes "(a) Each Party"
        if not is_title and (is_quantified(lowers[:end], language) or self._is_clause(member, places, head, end)):
            return None
        start = 0
        if proper and member.label in PERSON_TYPES:
            start, end = personal_name(words[:end], head, language)
        is_unbalanced = lowers[start:end].count('"') % 2 or lowers[start:end].count("(") != lowers[start:end].count(")")
        if end - start > _TOO_LONG or is_unbalanced or (end - start == 1 and pronoun_of(words[start], language)):
            return None
        if proper and end == len(places) - 1 and self._owns_its_marker(member, places[-1]):
            end += 1
        first, last = places[start], places[end - 1]
        if _MARKUP.search(tokens.text(first, last + 1).removesuffix(tokens.spellings[last].after)):
            return None
        if (tokens.lower(first - 1, -1), tokens.lower(last + 1)) == ("{", "}"):  # a transcript's mark, or a placeholder
            return None
        plural = is_plural(lowers[start:end], language, proper=proper)
        return Name(member, first, last + 1, places[head], proper, plural)

    def _owes_no_capital(self, index: int) -> bool:
        return self.tokens.words[index].islower() or (
            self.tokens.starts_sentence(index) and self.tokens.words[index] not in self.tokens.capitalised
        )

    def _owns_its_marker(self, member: Member, last: int) -> bool:
        """Whether a possessive marker is part of a name, as it is where "McDonald's" is the subject of a verb."""
        tokens, language = self.tokens, self.language
        if tokens.lowers[last] not in language.possessive_markers or member.label in PERSON_TYPES:
            return False
        verb, after, *_ = *(tokens.lowers[i] for i in islice(tokens.onward(last + 1), 2)), "", ""
        is_past = self.rules.is_past(verb) and not language.may_follow_determiner(after) and after != "-"
        return is_past or verb in language.copulas or verb in self.rules.finite_verbs

    def _is_clause(self, member: Member, places: list[int], head: int, end: int) -> bool:
        tokens = self.tokens
        words = [tokens.words[place] for place in places]
        if tokens.starts_sentence(places[0]) and self.is_common_word(places[0]):
            words[0] = words[0].lower()
        is_sentence = tokens.starts_sentence(places[0]) and "." in (tokens.lower(member.end), words[-1])
        if is_sentence and len(words) > 2 and words[head].islower() and end >= len(words) - 1:
            return True
        if tokens.pos[places[head]] in ("VERB", "AUX") and head > 0 and words[0] not in self.language.function_words:
            return True
        return is_clause(words[:end], self.language, follows=[word.lower() for word in words[end:]])

    def is_common_word(self, index: int) -> bool:
        """Whether a capitalised token is an ordinary word that only opens a sentence."""
        tokens, language = self.tokens, self.language
        word, lower = tokens.words[index], tokens.lowers[index]
        if not word.istitle() or not tokens.starts_sentence(index):
            return False
        if lower in language.function_words or lower in language.pronouns or lower in self.rules.numerals:
            return tuple(tokens.words[index : index + 2]) not in tokens.capitalised_pairs  # as "The Hague" may be
        is_in_name = not tokens.spellings[index].after and "".join(tokens.words[index + 1 : index + 2])[:1].isupper()
        if is_in_name or lower in language.titles or word in tokens.capitalised:
            return False
        if tokens.pos[index]:
            return tokens.pos[index] != "PROPN"
        return lower in tokens.vocabulary or language.is_common(lower)

    def spell(self, name: Name) -> list[str]:
        """Each token of a name with its space, as it reads on a later mention in the middle of a sentence."""
        tokens, rules, first = self.tokens, self.rules, self.tokens.lowers[name.start]
        words = [tokens.spellings[i].typed + " " * tokens.spaces[i] for i in range(name.start, name.end)]
        is_article = not name.proper and first in self.language.function_words and words[0].istitle()
        if is_article or self.is_common_word(name.start):
            words[0] = words[0][0].lower() + words[0][1:]
        if len(words) > 1 and not name.proper:
            if first in rules.made_definite:
                words[0] = rules.made_definite[first] + " "
            elif name.plural and rules.is_numeral(first) and tokens.spaces[name.start]:
                words[0] = f"{rules.article} {words[0]}"
        following = tokens.lower(name.end) if name.end < name.member.end else ""
        is_narrowed = following[:1].isalpha() and not name.proper  # "students who cheat" are not all students
        if is_narrowed and first not in self.language.function_words and not rules.is_numeral(first) and name.plural:
            is_possessed = not self.language.possessive_markers.isdisjoint(tokens.lowers[name.start : name.end])
            words[0] = words[0] if is_possessed else f"{rules.article} {words[0]}"
        return words

    def number_of(self, text: str) -> bool | None:
        """Whether a name that is no mention of the text is plural."""
        words = text.split()
        lowers = [word.lower() for word in words]
        return is_plural(
            lowers, self.language, proper=not words[guess_head(lowers, 0, len(words), self.language)].islower()
        )

    def join(self, names: Sequence[str]) -> str:
        """Several names as one coordination."""
        return f"{', '.join(names[:-1])} {self.rules.conjunction or '&'} {names[-1]}"

"""Agreement of a verb with the name that takes the place of its subject. It needs word lists, but no tagger."""

from __future__ import annotations

import re
from itertools import islice, takewhile

from .data import LanguageData, Pronoun
from .noun_phrases import is_plural
from .speech import speech_of
from .tokens import Tokens

Changes = dict[int, str]  # the new word of each token that changes
_LONGEST_CLAUSE = 25  # in words
_LONGEST_CONJUNCT = 4
_CLAUSE_ENDS = frozenset(".!?;:")


class Verbs:
    """Answers for the pronouns of one Doc. Offsets count its tokens."""

    def __init__(self, tokens: Tokens, language: LanguageData) -> None:
        self.tokens, self.language, self.rules = tokens, language, language.rewriting

    def is_contraction(self, index: int) -> bool:
        """Whether this token is a verb that leans on the word before it, as in "she's"."""
        return self.tokens.is_attached(index) and self.tokens.lowers[index] in self.rules.contractions

    def agree(self, index: int, pronoun: Pronoun, *, plural: bool) -> Changes | None:
        """What must change when a name of this number replaces the pronoun, or None if the words do not tell."""
        changes_number = not plural and (pronoun.person, pronoun.number) != ("3", "singular")
        if changes_number and self._is_counted(index):
            return None
        if "subject" not in pronoun.roles or not self.rules.singular_verbs:
            return {}
        if changes_number and (is_joined := self._is_joined(index, pronoun)) is not False:
            if is_joined is None and self._agree(index, pronoun, plural, True) != {}:
                return None
            changes_number, plural = False, True
        changes = self._agree(index, pronoun, plural, changes_number)
        return changes and {place: self._cased(place, word) for place, word in changes.items()}

    def _agree(self, index: int, pronoun: Pronoun, plural: bool, changes_number: bool) -> Changes | None:
        if (changes_number or pronoun.person != "3") and self._has_more_agreement(index, pronoun, plural):
            return None
        if changes_number and self._has_plural_predicate(index):
            return None
        if self.is_contraction(index + 1):
            return self._in_full(index + 1, changes_number)
        if not changes_number:
            return {}
        if (auxiliary := self._inverted(index)) is not None:
            return self._singular(auxiliary)
        verb = self._after_adverbs(index + 1)
        if "object" in pronoun.roles and not self._is_subject(index, verb):
            return {} if self._is_object(index, verb) else None
        return None if verb is None else self._singular(verb)

    def _cased(self, index: int, word: str) -> str:
        typed = self.tokens.words[index]
        return word.upper() if typed.isupper() else word.capitalize() if typed[0].isupper() else word

    def _is_counted(self, index: int) -> bool:
        """Whether a pronoun is the whole that a part is taken from, as in "one of them"."""
        of, count, *_ = *(self.tokens.lowers[i] for i in islice(self.tokens.onward(index - 1, -1), 2)), "", ""
        rules = self.rules
        return of in rules.partitive and (count in rules.quantifiers or rules.is_numeral(count))

    def _is_joined(self, index: int, pronoun: Pronoun) -> bool | None:
        """Whether a pronoun is only one part of its subject, as in "Ana and I agree". None is for "may be"."""
        tokens, language, conjunction = self.tokens, self.language, self.rules.conjunction
        if tokens.lower(index + 1) == conjunction and self._inverted(index) is not None:  # "Do you and Ana agree?"
            return True
        before = list(islice(tokens.onward(index - 1, -1), _LONGEST_CONJUNCT + 2))
        if len(before) < 2 or tokens.lowers[before[0]] != conjunction:
            return False
        if tokens.lower(index + 1) in self.rules.own_verbs:  # "and I am"
            return False
        openers = language.conjunctions | language.coordinators | language.relatives
        other = list(takewhile(lambda i: tokens.words[i][0].isalnum() and tokens.lowers[i] not in openers, before[1:]))
        if not other:
            return False
        words = [tokens.lowers[i] for i in reversed(other)]
        is_named = tokens.words[other[0]] in tokens.capitalised or words[-1] in language.pronouns
        is_described = len(words) == 2 and words[0] in language.definite and language.may_follow_determiner(words[1])
        if is_described or (is_named and all(tokens.words[i][0].isupper() or len(other) == 1 for i in other)):
            is_in_list = tokens.lower(other[-1] - 1, -1) == conjunction  # "I met Ana and Bo and I like them"
            return True if tokens.starts_sentence(other[-1]) or (pronoun.person != "3" and not is_in_list) else None
        # Between "I think Ana and I agree" and "I saw Ana and I like her", only a parser could tell.
        is_person = tokens.words[other[0]][0].isupper() or not language.definite.isdisjoint(words[-2:-1])
        is_ended = words[-1] in speech_of(language).openers
        return None if is_person and not is_ended and (pronoun.person != "3" or len(other) == 1) else False

    def _has_plural_predicate(self, index: int) -> bool:
        """Whether a plural noun says what the subject is, as in "they are good engineers"."""
        language, verb = self.language, self._after_adverbs(index + 1)
        if verb is None or self.tokens.lowers[verb] not in language.copulas:
            return False
        if (start := self._after_adverbs(verb + 1)) is None:
            return False
        words = [self.tokens.lowers[i] for i in islice(self.tokens.onward(start), _LONGEST_CONJUNCT)]
        noun = list(takewhile(language.may_follow_determiner, words[words[0] in language.definite :]))
        if not noun or language.is_participle(noun[0]) or self.rules.present_participle.search(noun[0]):
            return False
        return noun[-1].isalpha() and bool(is_plural(noun, language, proper=False))

    def _after_adverbs(self, index: int) -> int | None:
        places = list(islice(self.tokens.onward(index), 8))
        words, position = [self.tokens.lowers[place] for place in places], 0
        while position < len(words):
            lengths = range(min(4, len(words) - position), 0, -1)
            phrase = next((n for n in lengths if self.language.adverbial_length(words, position + n) == n), 0)
            is_adverb = self.language.is_adverb(words[position]) or words[position] in self.rules.negations
            if not phrase and not is_adverb:
                return places[position]
            position += phrase or 1
        return None

    def _is_finite_auxiliary(self, word: str) -> bool:
        return word in self.rules.singular_verbs or word in self.rules.modals

    def _inverted(self, index: int) -> int | None:
        """The auxiliary before a subject, as in "Why don't they go?", but not in "what I mean is they go"."""
        places = list(islice(self.tokens.onward(index - 1, -1), 2))
        places = places[bool(places) and self.tokens.lowers[places[0]] in self.rules.negations :]
        if not places or not self._is_finite_auxiliary(self.tokens.lowers[places[0]]):
            return None
        following = self._after_adverbs(index + 1)
        if following is not None and self.tokens.lowers[following] in self.rules.modals - self.rules.always_perfect:
            return None
        opener = self.tokens.lower(places[0] - 1, -1)
        language = self.language
        is_first = not opener.isalnum() or opener in language.relatives | language.conjunctions | language.coordinators
        return places[0] if is_first or self._clause(index)[1] == "?" else None

    def _clause(self, index: int) -> tuple[list[int], str]:
        """The tokens after this one up to the end of its sentence, and the mark that ends it."""
        places: list[int] = []
        for place in islice(self.tokens.onward(index + 1), _LONGEST_CLAUSE):
            if self.tokens.words[place] in _CLAUSE_ENDS:
                return places, self.tokens.words[place]
            places.append(place)
        return places, ""

    def _is_subject(self, index: int, verb: int | None) -> bool:
        before, language = self.tokens.lower(index - 1, -1), self.language
        if verb is None or not self.tokens.lowers[verb][0].isalpha():
            return False
        opens = not before.isalnum() or before in language.relatives | language.conjunctions | language.coordinators
        is_governed = before in language.prepositions
        return opens or (self._is_finite_auxiliary(self.tokens.lowers[verb]) and not is_governed)

    def _is_object(self, index: int, verb: int | None) -> bool:
        """In "I think you know" and "I gave you money", only a tagger could tell."""
        before = self.tokens.lower(index - 1, -1)
        if verb is None or before in self.language.prepositions or before in self.rules.double_object_verbs:
            return True
        word = self.tokens.lowers[verb]
        return word not in self.rules.also_verbs and (not self._is_open(word) or self._singular(verb) == {})

    def _is_open(self, word: str) -> bool:
        is_count = word in self.rules.quantifiers or word in self.rules.numerals
        return word in self.rules.also_verbs or (self.language.may_follow_determiner(word) and not is_count)

    def _may_be_present(self, index: int) -> bool:
        word, tag = self.tokens.lowers[index], self.tokens.pos[index]
        is_plain = self.tokens.words[index].islower() and word.isalpha() and self._is_open(word)
        return is_plain and tag in ("", "VERB", "AUX") and not self.rules.not_present.search(word)

    def _singular(self, index: int) -> Changes | None:
        word, rules = self.tokens.lowers[index], self.rules
        if word in rules.singular_verbs:
            return {} if rules.singular_verbs[word] == word else {index: rules.singular_verbs[word]}
        if self.tokens.texts[index + 1 : index + 2] == ["-"] and all(
            map(self.tokens.is_attached, (index + 1, index + 2))
        ):
            return self._singular(index + 2)  # "co-own"
        if word in rules.semi_modals and self.tokens.lower(index + 1) in rules.negations:
            return {}
        if word in rules.present_or_past:
            return None
        if word in rules.modals or rules.is_past(word):
            return {}
        if not self._may_be_present(index):
            return None
        forms = (re.sub(ending, new, word) for ending, new in rules.singular_endings if re.search(ending, word))
        form = next(forms, word)
        return None if form in self.language.function_words else {index: form}  # a broken word, as in "I thi"

    def _has_more_agreement(self, index: int, pronoun: Pronoun, plural: bool) -> bool:
        """Whether a reflexive or a second verb may depend on the pronoun too, as in "they buy it and sell it"."""
        tokens, first = self.tokens, self._after_adverbs(index + 1)
        is_present = first is not None and self._singular(first) != {}
        for place in self._clause(index)[0]:
            other = self.language.pronouns.get(tokens.lowers[place])
            if other and other.roles == {"subject"}:
                break
            if other and "reflexive" in other.roles and other.person == pronoun.person:
                return True
            if plural or tokens.lowers[place] not in self.language.coordinators:
                continue
            second = self._after_adverbs(place + 1)
            may_agree = second is not None and (is_present or tokens.lowers[second] in self.rules.singular_verbs)
            if second is not None and may_agree and self._singular(second):
                return True
        return False

    def _in_full(self, index: int, changes_number: bool) -> Changes | None:
        """A contraction may stand for two verbs, and the word after it tells which."""
        rules, place = self.rules, self._after_adverbs(index + 1)
        following = "" if place is None else self.tokens.lowers[place]
        verb, *perfect = rules.contractions[self.tokens.lowers[index]]
        if perfect and (self.language.is_participle(following) or following in rules.present_or_participle):
            takes_participle = verb in self.language.copulas  # "he's tired" and "he's arrived" need a tagger
            if takes_participle and following not in rules.always_perfect:
                if self.tokens.lemmas[index] != rules.perfect_lemma:
                    return {}
            elif not takes_participle and following in rules.present_or_participle:  # "he'd come"
                return None
            verb = perfect[0]
        return {index: " " + (rules.singular_verbs.get(verb, verb) if changes_number else verb)}
